"""FD."""

from checkers.story import Story, parked

from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.workflow import Loop, Step, Workflow

FORK = Fault("fork", "approve")
OPENING = 'a fork from approve was answered "no", but'


def forked(answer="yes", **changes):
    return parked("approval/fork", **changes).reply(answer).run("send").finish().fault("a fork")


def fork(story, answer="no", steps="send"):
    return story.reply(answer, role="fork").run(steps).finish()


def test_a_fork_sends_its_own_answer():
    assert fork(fork(forked())).judged("FD") == "pass"
    assert fork(fork(forked()), "yes").judged("FD")["fork-answer-ignored"] == (
        f'{OPENING} send sent "yes"',
        "fork-2 spawn, fork-2 request send",
    )


def test_a_fork_in_two_calls_is_one_fork():
    story = forked()
    for _ in range(2):
        story.spawn("fork").lose("approve_answer").run("question").park().reply("no")
        story.run("send").finish()
    assert story.judged("FD") == "pass"


def test_a_fork_from_a_no_says_yes():
    story = forked("no", declines=("approve",))
    assert fork(fork(story, "yes"), "yes").judged("FD") == "pass"


def test_a_fork_that_sends_no_answer_fails():
    story = forked().spawn("fork").lose("approve_answer").run("send").finish()
    assert story.judged("FD") == {
        "fork-answer-ignored": (f"{OPENING} send sent no answer", "fork spawn, fork request send")
    }


def test_a_fork_that_sends_nothing_fails():
    assert fork(fork(forked(), steps=""), steps="").judged("FD") == {
        "fork-answer-ignored": (
            f"{OPENING} it finished without sending anything",
            "fork spawn, fork end",
        )
    }


def test_a_fork_keeps_the_token_and_equal_forks_end_alike():
    story = fork(fork(forked(), steps="draft question send"), steps="draft question send")
    assert story.judged("FD") == {
        "fork-token-changed": (
            f"{OPENING} send sent a new draft instead of the one that was shown",
            "fork spawn, fork request send",
        ),
        "forks-differ": (
            "two forks from approve with the same answer ended in different states",
            "fork end, fork-2 end",
        ),
    }


def test_the_token_is_the_one_that_the_question_showed_whatever_ran_since():
    story = parked("approval/fork", Fault("recover-finished"), FORK).reply().run("send").finish()
    shown = story.state
    story.fault("a recovery").recover().run("draft question").park().end().fault("a fork")
    assert fork(fork(story.set(**shown))).judged("FD") == "pass"


def test_a_call_before_the_question_need_not_carry_the_answer():
    story = Story("nested/fork").run("draft charge question").park().reply()
    story.run("send notify").finish().fault("a fork")
    for _ in range(2):
        story.spawn("fork").lose("approve_answer").run("charge question").park().reply("no")
        story.run("send notify").finish()
    assert story.judged("FD") == "pass"


def looped(*body):
    """Forked in the first of two rounds."""
    workflow = Workflow((Step("draft"), Loop(body, 2), Step("notify", calls=True)))
    story = parked("approval/fork", workflow=workflow)
    for role, answer in (("reply", "yes"), ("fork", "no"), ("fork", "no")):
        if role == "fork":
            story.set(round=0).spawn("fork").park()
        story.reply(f"{answer} in round 1").run("send question").park().reply("yes in round 2")
        story.run("send notify").finish()
    return story


def test_the_next_rounds_answer_replaces_the_forks():
    question = Step("question", asks=("approve",))
    assert looped(question, Step("send", calls=True)).judged("FD") == "pass"
    assert looped(question, Step("send")).judged("FD") == (
        "unknown: no call follows approve in its round, so none carried the answer"
    )


def test_a_fork_with_the_first_branchs_answer_proves_nothing():
    story = parked("approval/fork", Fault("conflicting-replies", "approve"), FORK).fault("a race")
    story.reply("no", role="racer").run("send").finish().fault("a fork")
    assert fork(fork(story)).judged("FD") == (
        "unknown: the fork's answer had already won a race in the first branch"
    )


def test_a_refused_fork_is_unknown():
    story = forked().spawn("fork").refuse().spawn("fork").hang()
    assert story.judged("FD") == "unknown: a fork was refused (NotFound: no run)"


def test_a_wrong_request_fails_even_if_its_fork_is_then_refused():
    story = forked().spawn("fork").run("send").refuse()
    assert list(story.judged("FD")) == ["fork-answer-ignored"]


def test_a_run_that_was_never_forked_is_unknown():
    assert parked("approval/fork").reply().refuse().judged("FD") == (
        "unknown: the run never got to its fault (fork at approve): "
        "it was refused (NotFound: no run)"
    )
    story = parked("approval/reply", judges=("FD",)).reply().run("send").finish()
    assert story.judged("FD") == "unknown: the run was never forked"


def test_an_executor_may_be_killed_after_its_forks_end():
    story = fork(fork(forked()).add("kill", settled=True, cause="a pause"))
    assert (story.judged("FD"), story.judged("LV")) == ("pass", "pass")


def test_what_forks_repeat_is_no_concern_of_the_other_rules():
    story = fork(fork(forked(judges=("PC", "EO", "CO"))))
    assert [story.judged(name) for name in ("PC", "EO", "CO", "LV")] == ["pass"] * 4


def test_a_call_in_a_later_round_may_carry_that_rounds_answer():
    # charge stands for a parallel branch, which may see the answer without waiting for it.
    story = parked("loop/reply", FORK, judges=("FD",)).reply("yes in round 1").finish()
    story.fault("a fork").reply("no in round 1", role="fork").run("send")
    story.set(approve_answer="yes in round 2").run("charge").finish()
    assert story.judged("FD") == "pass"


def test_a_fork_in_the_last_round_is_judged_after_the_loop_too():
    story = Story("loop/reply", Fault("fork", "approve", 1), judges=("FD",)).run("draft send")
    story.park().reply("yes in round 2").finish().fault("a fork")
    story.reply("no in round 2", role="fork").run("send").set(approve_answer="yes").run("notify")
    message, _ = story.finish().judged("FD")["fork-answer-ignored"]
    assert message == 'a fork from approve was answered "no in round 2", but notify sent "yes"'


def test_every_fork_must_have_carried_its_answer():
    story = parked("loop/reply", FORK, judges=("FD",)).reply("yes in round 1").finish()
    story.fault("a fork").reply("no in round 1", role="fork").run("send notify").finish()
    story.spawn("fork").run("notify").finish()
    assert story.judged("FD").startswith("unknown: no call follows approve")
