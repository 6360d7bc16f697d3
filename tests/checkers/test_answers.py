"""CO."""

from checkers.story import ODD, Story, parked

from resume_conformance.scenarios.catalog.workflows import LOOP
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.workflow import Step, Switch, Workflow

NOT_GATED = "unknown: no step after a question was entered"


def test_a_gated_step_needs_an_answer():
    def recovered():
        return parked("approval/recover-parked").fault("a recovery").recover()

    assert recovered().park().reply().run("send").finish().judged("CO") == "pass"
    assert recovered().run("send").finish().judged("CO") == {
        "unanswered-entry": (
            "after a recovery, send ran with no answer to approve",
            "fault, recover enter send",
        )
    }


def test_a_join_needs_the_answer_of_its_asking_branch():
    story = Story("parallel-questions/call-beside-question").run("draft charge question send")
    assert story.finish().judged("CO") == {
        "unanswered-entry": ("send ran with no answer to approve", "start enter send")
    }


def test_a_merge_is_gated_only_by_the_route_that_was_taken():
    switch = Switch("approve", (Step("send"),), (Step("appeal", asks=("why",)),))
    workflow = Workflow((Step("draft"), Step("question", asks=("approve",)), switch, Step("last")))

    def sent():
        return parked("approval/reply", workflow=workflow).reply().run("send")

    assert sent().run("last").finish().judged("CO") == "pass"
    assert sent().enter("appeal").run("last").finish().judged("CO") == "pass"
    # Without its answer the state points to the other route, which never asked.
    story = sent().lose("approve_answer").run("last").outcome("finished").end()
    assert story.judged("CO") == "pass"


def test_an_answer_does_not_stray_to_another_question():
    story = Story("two-questions-one-step/duplicate-reply").run("draft question").park("first")
    story.reply("yes to first", "first").park("second").fault("a duplicate")
    story.send("duplicate", "yes to first", "first").set(second_answer="yes to first")
    assert story.run("send").finish().judged("CO") == {
        "answer-strayed": (
            'after a duplicate, "yes to first" was taken as the answer to second, '
            "and send ran on it",
            "fault, duplicate enter send",
        )
    }


def second_round(*faults, **changes):
    story = Story("loop/reply", *faults, **changes).run("draft charge question").park()
    return story.reply("yes in round 1").run("send charge question").park()


def test_an_answer_does_not_stray_to_another_round():
    story = second_round().reply("yes in round 2").run("send notify").finish()
    assert story.judged("CO") == "pass"
    assert second_round().recover().run("send notify").finish().judged("CO") == {
        "answer-strayed": (
            'after a pause, "yes in round 1" was taken as the answer to approve in round 2, '
            "and send ran on it",
            "reply kill, recover enter send",
        )
    }


def test_an_answer_of_another_type_is_shown_as_it_was():
    story = parked("approval/reply").reply().set(approve_answer=ODD).run("send").finish()
    message, _ = story.judged("CO")["answer-strayed"]
    assert message == (
        "after a pause, ['not', 'text'] was taken as the answer to approve, and send ran on it"
    )


def test_an_answer_is_for_the_draft_that_was_shown():
    assert parked("approval/reply").reply().run("draft send").finish().judged("CO") == {
        "draft-swapped": (
            "after a pause, send acted on a draft other than the one that approve had shown",
            "start kill, reply spawn, reply enter send",
        )
    }


def test_a_token_that_was_lost_before_the_question_is_no_swap():
    story = Story("approval/reply").run("draft").lose("token").run("question").park()
    assert story.reply().run("send").finish().judged("CO") == "pass"


def test_a_duplicate_does_not_enter_the_gated_step():
    def duplicate():
        story = parked("approval/duplicate-reply").reply().run("send").done()
        return story.fault("a duplicate").send("duplicate")

    assert duplicate().raises().end("reply").judged("CO") == "pass"
    assert duplicate().run("question").finish().judged("CO") == "pass"
    assert duplicate().run("send").finish().judged("CO") == {
        "consumed-twice": (
            "after a duplicate, one question let send run 2 times",
            "reply enter send, fault, duplicate enter send",
        )
    }


def test_a_late_reply_is_named_though_its_fault_is_recorded_afterwards():
    story = parked("approval/late-reply").reply().enter("send").send("duplicate").run("send").done()
    assert story.fault("a late reply").end().judged("CO") == {
        "consumed-twice": (
            "after a late reply, one question let send run 2 times",
            "reply enter send, duplicate enter send, fault",
        )
    }


def test_a_late_reply_is_not_blamed_for_an_earlier_race():
    faults = Fault("racing-replies", "first", count=2), Fault("late-reply", "second")
    story = Story("two-questions/reply", *faults).run("draft ask_first").park("first")
    story.fault("a race").reply("yes to first", "first", "racer").run("reserve ask_second")
    story.park("second").run("reserve").reply("yes to second", "second").enter("send")
    story.send("duplicate", "yes to second", "second").raises().within("reply").call("send")
    message, _ = (
        story.leave("send").done().fault("a late reply").end().judged("CO")["consumed-twice"]
    )
    assert message == "after a race, one question let reserve run 2 times"


def raced(count, scenario="approval/racing-replies-2"):
    story = parked(scenario).fault("a race")
    for _ in range(count):
        story.reply(role="racer")
    return story


def test_one_racer_wins():
    story = raced(2).run("send").done().within("racer").park().end("racer-2")
    assert story.judged("CO") == "pass"
    story = raced(3).enter("send").within("racer").enter("send").within("racer-2").run("send")
    assert story.finish().judged("CO") == {
        "consumed-twice": (
            "after a race, one question let send run 3 times",
            "fault, racer-3 enter send, racer enter send, racer-2 enter send",
        )
    }


def test_a_duplicate_does_not_add_a_round_to_a_loop():
    story = second_round(Fault("duplicate-reply", "approve", 1)).reply("yes in round 2")
    story.run("send notify").done().fault("a duplicate").send("duplicate", "yes in round 2")
    assert list(story.run("send").finish().judged("CO")) == ["consumed-twice"]
    assert story.history[-5].round == LOOP.loop.rounds


def test_a_gated_step_that_asks_may_be_entered_again():
    steps = Step("question", asks=("approve",)), Step("confirm", asks=("sure",)), Step("send")
    story = parked("approval/duplicate-reply", workflow=Workflow((Step("draft"), *steps)))
    story.reply().run("confirm").park("sure").fault("a duplicate").send("duplicate").run("confirm")
    assert story.park("sure").reply("yes", "sure").run("send").finish().judged("CO") == "pass"


def test_a_gated_step_in_doubt_may_be_entered_again_by_a_recovery():
    story = parked("approval/kill-after-reply").reply().crash("send").recover().run("send")
    assert story.finish().judged("CO") == "pass"


def test_a_racer_may_take_up_a_gated_step_only_if_a_fault_left_it_in_doubt():
    def judged(before, after):
        faults = Fault("kill-on-entry", "send_left"), Fault("racing-replies", "right", count=2)
        story = Story("parallel-questions/reply", *faults).run("draft ask_left ask_right")
        before(story.park("left", "right").reply("yes to left", "left"))
        story.park("right").fault("a race").reply("yes to right", "right", "racer")
        return story.run(f"{after} send_right notify").finish().judged("CO")

    def cut_short(story):
        return story.crash("send_left").recover()

    assert judged(cut_short, "send_left") == "pass"
    for before, after in [
        (cut_short, "send_left send_left"),
        (lambda story: cut_short(story).run("send_left"), "send_left"),
        (lambda story: story.run("send_left").crash("ask_right").recover(), "send_left"),
    ]:
        assert list(judged(before, after)) == ["consumed-twice"]


def after_reply():
    return parked("approval/kill-after-reply").reply().crash("send").recover()


def test_an_answer_that_was_seen_is_not_asked_for_again():
    lost = "after a crash, approve was asked again, though send had its answer"
    assert after_reply().park().end().judged("CO") == {
        "answer-lost": (lost, "reply enter send, reply kill send, recover outcome")
    }
    assert list(after_reply().park().reply().run("send").finish().judged("CO")) == ["answer-lost"]


def test_a_race_may_not_leave_its_own_question_open():
    assert raced(2).enter("send").park().end().judged("CO") == {
        "answer-lost": (
            "after a race, approve was asked again, though send had its answer",
            "fault, racer-2 enter send, racer-2 end",
        )
    }


def test_an_executor_may_wait_until_it_has_read_its_messages():
    assert after_reply().waits("approve").run("send").finish().judged("CO") == "pass"


def test_an_answer_that_no_step_saw_may_be_asked_for_again():
    story = parked("approval/kill-before-writes").reply().kill().recover().park()
    assert story.reply().run("send").finish().judged("CO") == "pass"


def test_an_answer_that_was_seen_is_not_replaced():
    def won():
        story = parked("approval/conflicting-replies").fault("a race").send("racer", "no")
        return story.reply(role="racer").run("send")

    assert won().finish().judged("CO") == "pass"
    replaced = 'after a race, send acted on "yes", which then became "no"'
    assert won().set(approve_answer="no").finish().judged("CO") == {
        "answer-replaced": (replaced, "fault, racer-2 enter send, racer-2 end")
    }
    story = won().within("racer").set(approve_answer="no").run("send").set(approve_answer="yes")
    assert story.finish().judged("CO")["answer-replaced"] == (
        replaced,
        "fault, racer-2 enter send, racer enter send",
    )
    message, _ = won().lose("approve_answer").finish().judged("CO")["answer-replaced"]
    assert message == 'after a race, send acted on "yes", which then went missing'


def test_a_first_entry_with_no_answer_has_nothing_to_be_replaced():
    story = parked("approval/reply").enter("send").reply().run("send").finish()
    assert list(story.judged("CO")) == ["unanswered-entry"]


def test_an_answer_to_a_missing_run_sets_nothing_going():
    def stray():
        story = parked("approval/reply-to-missing-run").harm("erase")
        return story.fault("a stray answer").send("reply").lose()

    def unharmed():
        return stray().refuse().unharmed().run("draft question").park().reply()

    unknown = "unknown: an answer fails even with the store in place"
    assert unharmed().run("send").finish().judged("CO") == "pass"
    assert unharmed().refuse().judged("CO") == unknown
    assert stray().refuse().judged("CO") == unknown
    assert stray().run("draft question").park().end().judged("CO") == "pass"
    assert stray().finish().judged("CO") == "pass"
    assert stray().hang().judged("CO") == (
        "unknown: there was nothing to judge, since the run hung (all asleep)"
    )
    story = stray().set(approve_answer="yes").run("draft question send").finish()
    assert list(story.judged("CO")) == ["draft-swapped"]


def test_a_run_that_never_acts_on_an_answer_is_unknown():
    assert parked("approval/reply").reply().finish().judged("CO") == NOT_GATED
    assert parked("approval/reply").reply().park().end().judged("CO") == (
        "unknown: there was nothing to judge, since the run stayed parked"
    )


def test_a_late_reply_that_was_never_sent_is_unknown():
    assert parked("approval/late-reply").reply().run("send").finish().judged("CO") == (
        "unknown: the run never got to its fault (late-reply at approve): it finished"
    )


def test_a_gated_step_needs_an_answer_even_if_its_question_never_ran():
    assert list(Story("approval/reply").run("draft send").finish().judged("CO")) == [
        "unanswered-entry"
    ]


def test_a_fault_between_processes_leaves_no_step_in_doubt():
    story = parked("approval/duplicate-reply").reply().enter("send").raises().fault("a duplicate")
    assert list(story.send("duplicate").run("send").finish().judged("CO")) == ["consumed-twice"]


def test_the_death_of_one_racer_does_not_excuse_another():
    faults = Fault("racing-replies", "approve", count=2), Fault("kill-on-entry", "send")
    story = parked("approval/reply", *faults).fault("a race").send("racer").reply(role="racer")
    story.crash("send").within("racer").run("send").finish()
    assert list(story.judged("CO")) == ["consumed-twice"]
