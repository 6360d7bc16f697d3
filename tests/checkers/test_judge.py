"""Whole histories: which properties are judged, unharmed runs, sweeps, notes and the clean run."""

import pytest
from checkers.story import Story, killed, parked

from resume_conformance.harness.checkers.clean import wrong_clean_run
from resume_conformance.harness.checkers.judge import judge, needs_unharmed_run
from resume_conformance.harness.checkers.notes import delivery, notes
from resume_conformance.harness.checkers.trace import traces
from resume_conformance.scenarios.faults import Fault


def test_liveness_is_judged_beside_the_scenarios_own_properties():
    assert list(judge(killed().recover().refuse().history)) == ["PC", "EO", "LV"]


def test_a_sweep_is_as_bad_as_its_worst_run_and_keeps_the_first_finding_of_a_kind():
    def sweep(*recoveries):
        story = Story("linear/kill-after-writes")
        for number, steps in enumerate(recoveries):
            (story.again() if number else story).run("prepare charge notify").kill().recover()
            story.run(steps).finish() if steps else story.refuse()
        return story.judged("PC")

    assert sweep("notify", "notify") == "pass"
    assert sweep("notify", "", "notify").startswith("unknown: there was nothing to judge")
    message, _ = sweep("", "charge notify", "prepare charge notify")["step-repeated"]
    assert message == "after a crash, charge ran again, though already finished"


def test_what_goes_wrong_in_the_twin_is_no_finding():
    story = killed("linear/missing-store").harm("erase").recover().refuse()
    assert story.unharmed().hang().judged("LV") == "pass"


def stray_answer():
    return parked("approval/reply-to-missing-run").harm("erase").fault("a stray").send("reply")


@pytest.mark.parametrize(
    ("story", "needed"),
    [
        (killed("linear/damaged-checkpoint").harm("cut").recover().refuse(), True),
        (killed("linear/damaged-checkpoint").harm("cut").recover().run("notify").finish(), False),
        (stray_answer().run("draft").refuse(), True),
        (killed("values/set", judges=("CV", "FD")).recover().run("notify").finish(), False),
        (killed(judges=("CV",)).recover().refuse(), False),
        (parked("approval/reply", Fault("kill-on-entry", "send", then="copy")).end(), False),
    ],
    ids=[
        "refused",
        "recovered",
        "only CO in doubt",
        "only FD in doubt",
        "no harm",
        "CV not judged",
    ],
)
def test_a_twin_is_run_only_if_a_verdict_waits_for_it(story, needed):
    assert needs_unharmed_run(story.scenario, story.history) is needed


def run_of(story):
    return traces(story.history)[0]


@pytest.mark.parametrize("name", ["request-lost", "kill-during-call", "kill-after-call"])
def test_the_delivery_is_what_became_of_the_call_in_doubt(name):
    def recovered():
        story = Story(f"linear/{name}").run("prepare").enter("charge").call("charge")
        return story.kill("charge").recover()

    assert delivery(run_of(recovered().run("charge").refuse())) == "at least once"
    assert delivery(run_of(recovered().run("notify").finish())) == "at most once"
    assert delivery(run_of(recovered().stay_failed())) == "at most once"
    assert delivery(run_of(recovered().refuse())) == ""


def test_a_kill_outside_a_call_shows_no_delivery_and_needs_no_note():
    run = run_of(killed().recover().run("notify").finish())
    assert (delivery(run), notes(run)) == ("", ())


def duplicate():
    story = parked("approval/duplicate-reply").reply().run("send").done()
    return story.fault("a duplicate").send("duplicate")


def two_open(*first):
    story = Story("parallel-questions/reply-reversed").run("draft ask_left ask_right")
    return story.park(*first).end()


@pytest.mark.parametrize(
    ("story", "note"),
    [
        (
            parked("approval/call-before-question").reply().run("question send").finish(),
            "question was requested 2 times with one key, so the service must honour that key.",
        ),
        (killed().recover().run("prepare charge notify").finish(), ""),
        (
            duplicate()
            .outcome("hung", error="all asleep")
            .send("duplicate")
            .outcome("hung", error="too")
            .end("reply"),
            "The process duplicate hung, though the run came to an end without it.",
        ),
        (killed().recover().hang(), ""),
        (
            duplicate().run("draft question").park().end("reply"),
            "A duplicate or racing reply started the run anew.",
        ),
        (duplicate().run("question").finish(), ""),
        (
            killed("linear/sigterm").call("notify").leave("notify").finish(),
            "The run finished in spite of the signal, so nothing was recovered.",
        ),
        (killed("linear/sigterm").recover().run("notify").finish(), ""),
        (killed("linear/sigterm").hang(), ""),
        (
            two_open("left"),
            "Only one question was open at a time, so their order was the framework's.",
        ),
        (two_open("left", "right").park("left"), ""),
    ],
)
def test_notes(story, note):
    assert notes(run_of(story)) == ((note,) if note else ())


def clean(steps=""):
    return Story("linear/clean").run(steps)


@pytest.mark.parametrize(
    ("story", "mistake"),
    [
        (clean("prepare charge notify").finish(), ""),
        (
            clean().refuse(),
            "a run with no fault was refused (NotFound: no run). "
            "Run linear/clean with -v to see why.",
        ),
        (
            clean().refuse("TypeError: 'coroutine' object is not a mapping"),
            "a run with no fault was refused (TypeError: 'coroutine' object is not a mapping). "
            "An `await` is missing. In a node that is a plain `def`, call run.step.",
        ),
        (
            clean().finish(),
            "a run with no fault never called the body of prepare. "
            "Make each node call run.step(step, state), or await run.astep(step, state).",
        ),
        (
            clean("prepare").finish(),
            "a run with no fault never called the body of charge. "
            "Wire each link of run.links() to its `next`, and run the workflow to its end.",
        ),
        (
            clean("prepare notify charge").finish(),
            "a run with no fault ran prepare, notify, charge instead of prepare, charge, notify. "
            "Wire each node once, in the order of run.links().",
        ),
        (
            clean("prepare").lose().run("charge notify").finish(),
            "in a run with no fault, charge did not see the token that prepare had written. "
            "Merge what run.step returns into the state, and pass that state to the next step.",
        ),
        (
            clean("prepare charge notify").lose("token").finish(),
            "a run with no fault gave an incomplete result. "
            "Return Finished(the whole final state).",
        ),
    ],
)
def test_a_wrong_clean_run_names_its_fix(story, mistake):
    assert wrong_clean_run(story.history) == mistake


def test_a_copy_is_made_from_the_run_that_was_copied():
    def copied(story):
        story.run("prepare charge").crash("notify").snapshot().recover()
        return story.run("notify").finish().rewind().recover().run("notify").finish()

    story = copied(copied(Story("linear/cloned-recovery")).again())
    starts = [run.events[0].seq for run in traces(story.history)]
    assert starts[0] == starts[1] < starts[2] == starts[3]
