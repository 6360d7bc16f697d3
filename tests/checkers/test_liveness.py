"""LV, and the ends that leave the other properties unknown."""

import pytest
from checkers.story import Story, killed, parked

from resume_conformance.harness.checkers.judge import needs_unharmed_run
from resume_conformance.scenarios.faults import Fault

REFUSED = "the run could not go on: NotFound: no run"


def test_a_refusal_needs_a_cause():
    assert killed().recover().run("notify").finish().judged("LV") == "pass"
    assert killed().recover().refuse().judged("LV") == {
        "refused": (f"after a crash, {REFUSED}", "start kill notify, recover outcome, recover end")
    }
    assert Story("linear/clean").refuse().judged("LV") == {
        "refused": (REFUSED, "start outcome, start end")
    }


def test_a_hang_is_never_lawful():
    story = killed("linear/damaged-checkpoint").harm("cut").recover().hang()
    assert story.judged("LV") == {
        "hung": (
            "after harm to the store, the run hung: all asleep",
            "fault, recover outcome, recover end",
        )
    }


def test_a_run_with_no_outcome_has_hung():
    story = killed().add("end", status="killed")
    assert story.judged("LV") == {
        "hung": ("after a crash, the run hung: it gave no outcome", "start kill notify, start end")
    }
    assert story.judged("PC") == "unknown: there was nothing to judge, since the run was cut off"


def test_a_run_may_not_wait_for_an_answer_that_it_has_had():
    story = parked("approval/kill-after-reply").reply().crash("send").recover()
    assert story.waits("approve").park().end().judged("LV") == {
        "still-waiting": (
            "after a crash, the run still waits for approve, which has been answered",
            "reply kill send, recover outcome, recover end",
        )
    }


def test_the_first_of_several_open_questions_is_named():
    story = Story("parallel-questions/reply").run("draft ask_left ask_right").park("left", "right")
    message, _ = story.end().judged("LV")["still-waiting"]
    assert message == "the run still waits for left, which has been answered"


def test_a_run_may_not_wait_for_nothing():
    message, _ = killed().recover().outcome("parked").end().judged("LV")["still-waiting"]
    assert message == "after a crash, the run says that it waits, but shows no question"


def test_a_fault_on_a_parked_run_is_named_before_the_pauses_that_follow_it():
    story = parked("approval/recover-parked").fault("a recovery").recover().park()
    assert story.spawn("executor").park().reply().refuse().judged("LV") == {
        "refused": (f"after a recovery, {REFUSED}", "fault, reply outcome, reply end")
    }


def test_a_pause_is_named_before_an_earlier_crash():
    story = Story("approval/reply", Fault("kill-on-entry", "question")).run("draft")
    story.crash("question").recover().run("question").park().reply().refuse()
    message, _ = story.judged("LV")["refused"]
    assert message == f"after a pause, {REFUSED}"


@pytest.mark.parametrize(
    ("story", "shortfall"),
    [
        (Story("linear/clean").run("prepare"), "charge never ran"),
        (
            Story("linear/clean").run("prepare").enter("charge").enter("notify"),
            "charge never took effect",
        ),
        (Story("linear/clean").run("prepare charge notify").lose(), "its result lacks token"),
        (
            Story("linear/clean").run("prepare charge notify").lose("notify_mark"),
            "its result lacks notify_mark",
        ),
    ],
)
def test_a_claim_of_success_must_be_true(story, shortfall):
    assert story.finish().judged("LV") == {
        "false-finish": (f"the run claimed success, but {shortfall}", "start end")
    }


def test_a_step_that_is_missing_only_from_a_later_round_is_named_with_it():
    def first_round():
        story = Story("loop/reply").run("draft charge question").park()
        return story.reply("yes in round 1").run("send")

    claim = "after a pause, the run claimed success, but charge never"
    assert first_round().finish().judged("LV")["false-finish"][0] == f"{claim} ran in round 2"
    message, _ = first_round().finish().judged("EO")["effect-missing"]
    assert message == f"{claim} took effect in round 2"


def test_a_framework_need_not_return_the_state():
    story = Story("linear/clean").run("prepare charge notify").outcome("finished").end()
    assert story.judged("LV") == "pass"


def test_only_one_route_of_a_switch_may_run():
    def recovered():
        return parked("switch/kill-on-route").reply("no").crash("refund").recover()

    assert recovered().run("refund notify").finish().judged("LV") == "pass"
    assert recovered().run("send refund notify").finish().judged("LV") == {
        "false-finish": (
            "after a crash, the run claimed success, but send also ran, off the route",
            "reply kill refund, recover end",
        )
    }
    # These fail PC and CO instead.
    assert recovered().run("draft send refund notify").finish().judged("LV") == "pass"
    story = parked("switch/reply", Fault("conflicting-replies", "approve")).fault("a race")
    story.reply("no", role="racer").run("refund").reply(role="racer").run("send notify")
    assert story.finish().judged("LV") == "pass"


@pytest.mark.parametrize("how", ["erase", "cut", "empty", "stateless"])
def test_a_harmed_store_may_be_refused(how):
    story = killed("linear/missing-store", Fault("kill-on-entry", "notify", then=how))
    assert story.harm(how).recover().refuse().judged("LV") == "pass"


def test_a_missing_store_must_be_refused():
    def erased():
        return killed("linear/missing-store").harm("erase").recover()

    for story in (erased().run("notify").finish(), erased().outcome("parked").end()):
        assert story.judged("LV") == {
            "no-refusal": (
                "after harm to the store, the framework went on, "
                "instead of saying that there is no such run",
                "fault, recover end",
            )
        }
    assert list(erased().hang().judged("LV")) == ["hung"]


def test_a_value_may_be_refused_when_saved_but_not_when_loaded():
    assert Story("values/set").refuse().judged("LV") == "pass"
    assert list(killed("values/set").recover().refuse().judged("LV")) == ["refused"]
    assert list(killed("values/set").recover().run("notify").refuse().judged("LV")) == ["refused"]
    assert list(Story("values/set").hang().judged("LV")) == ["hung"]


def thrown(*faults):
    return Story("linear/exception", *faults).run("prepare").throw("charge").raises("Planned: once")


def test_a_run_may_stay_failed_after_an_exception():
    story = thrown().recover().stay_failed()
    assert [story.judged(name) for name in ("PC", "EO", "LV")] == ["pass"] * 3


def test_a_refusal_after_an_exception_is_lawful_but_shows_nothing_else():
    story = thrown().recover().refuse()
    assert story.judged("LV") == "pass"
    assert story.judged("PC") == (
        "unknown: there was nothing to judge, since the run was refused (NotFound: no run)"
    )


def test_a_later_round_may_be_refused_only_if_the_first_is_too():
    def refused_in_second_round():
        story = Story("loop/exception-second-round").run("draft charge send")
        return story.throw("charge").raises("Planned: once").recover().refuse()

    def twin():
        story = refused_in_second_round().unharmed().run("draft")
        return story.throw("charge").raises("Planned: once").recover()

    story = refused_in_second_round()
    assert needs_unharmed_run(story.scenario, story.history)
    assert list(twin().run("charge send charge send notify").finish().judged("LV")) == ["refused"]
    assert twin().refuse().judged("LV") == "pass"
    assert twin().stay_failed().judged("LV") == "pass"


def test_an_exception_is_no_excuse_once_its_step_has_returned():
    assert list(thrown().recover().run("charge").refuse().judged("LV")) == ["refused"]


def test_an_exception_is_still_an_excuse_after_a_kill_in_another_branch():
    faults = Fault("exception", "charge"), Fault("kill-on-entry", "ship")
    story = Story("fan-out/kill-sibling", *faults).run("prepare").throw("charge").crash("ship")
    assert story.recover().run("ship").stay_failed().judged("LV") == "pass"


def test_a_run_that_stays_failed_has_not_passed_the_faults_that_it_never_met():
    story = thrown(Fault("exception", "charge"), Fault("kill-on-entry", "notify")).recover()
    assert story.stay_failed().judged("LV") == "pass"
    assert story.judged("PC") == (
        "unknown: the run never got to its fault (kill-on-entry at notify): "
        "it failed (Failed: on record)"
    )


def test_a_run_may_stop_at_a_bad_value():
    story = Story("linear/invalid-state").run("prepare").spoil("charge").raises().recover()
    assert story.refuse().judged("LV") == "pass"


def test_a_run_may_stop_at_a_failed_write_but_not_at_a_later_kill():
    def failed():
        return Story("linear/store-write-fails").run("prepare").strike("", "a failed write")

    story = failed().raises().recover().stay_failed()
    assert (story.judged("EO"), story.judged("LV")) == ("pass", "pass")
    assert list(failed().crash("charge").recover().refuse().judged("LV")) == ["refused"]


def test_a_finished_run_may_be_refused_but_not_reopened():
    def recovered():
        story = parked("approval/reply", Fault("recover-finished")).reply().run("send").finish()
        return story.fault("a recovery").recover()

    assert recovered().finish().judged("LV") == "pass"
    assert recovered().refuse().judged("LV") == "pass"
    assert list(recovered().hang().judged("LV")) == ["hung"]
    assert list(recovered().park().end().judged("LV")) == ["still-waiting"]


def test_a_fork_must_finish():
    story = parked("approval/fork").reply().run("send").finish().fault("a fork").spawn("fork")
    assert story.refuse().judged("LV") == {"refused": (f"after a fork, {REFUSED}", "fork end")}


def test_the_outcome_that_is_shown_is_that_of_the_process_that_speaks_for_the_run():
    story = parked("approval/racing-replies-2").fault("a race").send("racer").send("racer")
    story.raises().within("racer").raises().end("racer-2")
    assert story.judged("LV") == {
        "refused": (f"after a race, {REFUSED}", "fault, racer-2 outcome, racer-2 end")
    }


def test_the_last_fault_is_the_cause():
    faults = Fault("kill-on-entry", "question"), Fault("recover-parked", "approve")
    story = Story("approval/reply", *faults).run("draft").crash("question").recover()
    story.run("question").park().fault("a recovery").recover().park().reply().refuse()
    assert story.judged("LV")["refused"][0] == f"after a recovery, {REFUSED}"
