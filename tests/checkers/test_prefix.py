"""PC, and which steps count as finished."""

import pytest
from checkers.story import ODD, Story, killed, parked

from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.workflow import Loop, Nested, Parallel, Step, Workflow

UNSETTLED = "unknown: a worker was not settled, so its store may lawfully lack finished steps"


def repeated(cause, steps, events):
    return {"step-repeated": (f"after {cause}, {steps} ran again, though already finished", events)}


def test_only_the_step_in_doubt_may_run_again():
    assert killed().recover().run("notify").finish().judged("PC") == "pass"
    assert killed().recover().run("charge notify").finish().judged("PC") == repeated(
        "a crash", "charge", "start enter notify, start kill notify, recover enter charge"
    )


def test_every_repeated_step_is_named_once():
    story = Story("linear/kill-twice", Fault("kill-on-entry", "notify"))
    story.run("prepare charge ship").crash("notify")
    assert story.recover().run("prepare charge charge ship notify").finish().judged(
        "PC"
    ) == repeated(
        "a crash",
        "prepare, charge and ship",
        "start enter charge, start kill notify, recover enter prepare",
    )


def test_what_a_recovery_finished_counts_too():
    story = Story("linear/kill-twice").run("prepare").crash("charge")
    story.recover().run("charge ship").crash("notify").recover().run("ship notify").finish()
    assert story.judged("PC") == repeated(
        "a crash", "ship", "recover enter notify, recover kill notify, recover-2 enter ship"
    )


def test_a_step_finished_since_the_last_stop_is_not_yet_promised():
    story = Story("linear/kill-before-call").run("prepare").crash("charge").recover()
    assert story.run("charge").enter("notify").run("charge notify").finish().judged("PC") == "pass"


def test_a_step_whose_result_was_being_saved_is_in_doubt():
    story = Story("linear/kill-before-writes").run("prepare charge").kill()
    assert story.recover().run("charge notify").finish().judged("PC") == "pass"


def test_a_pause_promises_what_came_before_but_the_question_may_be_entered_again():
    assert parked("approval/reply").reply().run("question send").finish().judged("PC") == "pass"
    story = parked("approval/reply").reply().run("draft question send").finish()
    assert story.judged("PC") == repeated(
        "a pause", "draft", "start enter question, start kill, reply enter draft"
    )


def test_a_finished_question_may_be_entered_again():
    story = parked("approval/kill-after-reply").reply().crash("send")
    assert story.recover().run("question send").finish().judged("PC") == "pass"


def test_the_end_finishes_the_last_step():
    story = Story("linear/recover-finished").run("prepare charge notify").finish()
    story.fault("a recovery").recover().run("notify").finish()
    assert story.judged("PC") == repeated(
        "a recovery", "notify", "start outcome, fault, recover enter notify"
    )


def test_a_pause_finishes_a_branch_that_has_returned():
    story = Story("parallel-questions/call-beside-question").run("draft charge question").park()
    assert story.reply().run("charge send").finish().judged("PC") == repeated(
        "a pause", "charge", "start outcome, start kill, reply enter charge"
    )


def test_a_settled_kill_finishes_a_branch_that_has_returned():
    story = Story("fan-out/kill-sibling").run("prepare charge").crash("ship")
    assert story.recover().run("charge ship notify").finish().judged("PC") == repeated(
        "a crash", "charge", "start kill ship, recover enter charge"
    )


def test_a_retry_in_the_same_process_may_repeat_only_the_step_that_raised():
    def thrown():
        return Story("linear/exception").run("prepare").throw("charge")

    assert thrown().run("charge notify").finish().judged("PC") == "pass"
    assert thrown().run("prepare charge notify").finish().judged("PC") == repeated(
        "an exception", "prepare", "start enter charge, start fault charge, start enter prepare"
    )


def test_a_route_that_was_not_taken_is_not_finished_by_its_merge():
    story = parked("switch/kill-on-route", Fault("kill-on-entry", "notify"))
    story.reply("no").run("refund").crash("notify").recover().run("send notify").finish()
    assert story.judged("PC") == "pass"


def test_each_round_of_a_loop_is_a_step_of_its_own():
    story = Story("loop/reply").run("draft charge question").park().reply("yes in round 1")
    story.run("send charge question").park().reply("yes in round 2").run("send notify").finish()
    assert story.judged("PC") == "pass"


def test_a_duplicate_is_judged_here_only_for_the_steps_before_its_question():
    def duplicate():
        story = parked("approval/duplicate-reply", judges=("PC",)).reply().run("send").done()
        return story.fault("a duplicate").send("duplicate")

    assert duplicate().run("send").finish().judged("PC") == "pass"
    assert duplicate().run("question send").finish().judged("PC") == "pass"
    assert list(duplicate().run("draft send").finish().judged("PC")) == ["step-repeated"]
    assert duplicate().lose().enter("send").finish().judged("PC") == "pass"
    assert duplicate().run("draft question").park().end("reply").judged("PC") == repeated(
        "a duplicate", "draft", "start enter question, fault, duplicate enter draft"
    )


@pytest.mark.parametrize(
    ("field", "writer"), [("charge_mark", "charge"), ("token", "prepare")], ids=["near", "far"]
)
def test_a_later_step_must_see_what_finished_steps_wrote(field, writer):
    assert killed().recover().lose(field).run("notify").finish().judged("PC") == {
        "state-lost": (
            f"after a crash, notify did not see the {field} that {writer} had written",
            f"start return {writer}, start kill notify, recover enter notify",
        )
    }


def test_a_stale_value_from_an_earlier_round_is_lost_state():
    story = Story("loop/reply").run("draft charge question").park().reply("yes in round 1")
    stale = story.state["charge_mark"]
    story.run("send charge").set(charge_mark=stale).run("question").park().end()
    assert story.judged("PC") == {
        "state-lost": (
            "after a pause, question did not see the charge_mark that charge had written",
            "start kill, reply return charge, reply enter question",
        )
    }


def test_a_branch_in_a_loop_may_see_what_its_sibling_wrote_in_this_round():
    branches = Parallel(((Step("left"),), (Step("right"),)))
    inner = Nested("inner", Workflow((Step("split"), branches, Step("join"))))
    workflow = Workflow((Step("first"), Loop((inner, Step("count")), 3), Step("last")))
    story = Story("linear/clean", workflow=workflow, judges=("PC",))
    story.run("first " + "split left right join count " * 3 + "last").finish()
    assert story.judged("PC") == "pass"


@pytest.mark.parametrize("update", [{"value": True}, {"extra": "old"}, {"prepare_mark": ODD}])
def test_what_checkpoint_validity_judges_may_be_missing(update):
    story = Story("linear/kill-before-call").enter("prepare").leave("prepare", **update)
    story.lose(*update).crash("charge").recover().run("charge notify").finish()
    assert story.judged("PC") == "pass"


def test_an_unsettled_kill_proves_nothing_either_way():
    for steps in ("notify", "charge notify"):
        story = Story("linear/kill-between-steps").run("prepare charge").enter("notify")
        story.kill("notify", settled=False).recover().run(steps).finish()
        assert story.judged("PC") == UNSETTLED


def test_nothing_more_is_promised_after_a_failed_write():
    story = Story("linear/store-write-fails", judges=("PC",)).run("prepare")
    story.strike("", "a failed write").crash("charge").recover().run("prepare charge notify")
    assert story.finish().judged("PC") == UNSETTLED


def test_an_unsettled_kill_does_not_undo_an_earlier_promise():
    story = Story("linear/kill-twice").run("prepare").crash("charge").recover().run("charge ship")
    story.enter("notify").kill("notify", settled=False).recover().run("prepare charge ship notify")
    assert story.finish().judged("PC") == repeated(
        "a crash", "prepare", "start enter charge, recover kill notify, recover-2 enter prepare"
    )


def test_a_duplicate_that_only_repeats_a_later_step_is_judged_here():
    story = parked("switch/reply", Fault("duplicate-reply", "approve")).reply().run("send notify")
    story.done().fault("a duplicate").send("duplicate").run("notify").finish()
    assert story.judged("CO") == "pass"
    assert story.judged("PC") == repeated(
        "a duplicate", "notify", "reply outcome, fault, duplicate enter notify"
    )


def test_a_refusal_is_a_better_reason_than_an_unsettled_kill():
    story = Story("linear/kill-first-step", judges=("PC",)).enter("prepare")
    story.kill("prepare", settled=False).recover().refuse()
    assert story.judged("PC").startswith("unknown: there was nothing to judge")
