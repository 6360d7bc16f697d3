"""An agent's fork, invalid arguments and later message, each with its correct twin."""

from checkers.story import ODD, Story

ORDER = "send|0|t"


def turn(story, name, **results):
    return story.add("enter", name, state=results).add("return", name, update={"token": "t"})


def tool(story, name, token="t"):
    story.add("enter", name, state={"token": token}).add("request", name, key=name, token=token)
    return story.add("effect", name, key=name).add("return", name, update={})


def answer(story, yes):
    story.outcome("parked", prompts=[ORDER]).add("kill", settled=True, cause="a pause")
    return story.spawn("reply", prompt=ORDER, answer="yes", decisions={ORDER: yes})


def last_words(story, name, **results):
    return turn(story, name, **results).outcome("finished").end()


def forked():
    story = tool(answer(turn(Story("agent/fork"), "turn1"), True), "send")
    return last_words(story, "turn2", send="succeeded").fault("a fork").spawn("fork")


def test_after_a_forks_no_the_tool_neither_runs_nor_keeps_its_result():
    assert last_words(answer(forked(), False), "turn2", send="did not run").judged("FD") == "pass"
    ran = last_words(tool(answer(forked(), False), "send"), "turn2")
    kept = last_words(answer(forked(), False), "turn2", send="succeeded")
    assert list(ran.judged("FD")) == list(kept.judged("FD")) == ["fork-answer-ignored"]


def test_a_fork_that_does_nothing_is_no_pass():
    assert list(forked().outcome("finished").end().judged("FD")) == ["fork-answer-ignored"]
    assert forked().refuse().judged("FD").startswith("unknown")


def rest_of_a_run(story):
    story = tool(turn(tool(turn(story, "turn1"), "charge"), "turn2"), "notify")
    return last_words(story, "turn3")


def test_arguments_of_the_wrong_type_never_reach_a_tool():
    def spoiled():
        story = Story("agent/invalid-arguments").add("enter", "turn1", state={})
        return story.strike("turn1", "a bad value")

    assert rest_of_a_run(spoiled()).judged("CV") == "pass"
    assert list(rest_of_a_run(tool(spoiled(), "charge", ODD)).judged("CV")) == ["invalid-seen"]


def test_a_message_after_the_end_may_not_be_refused():
    def written_again():
        story = turn(tool(turn(Story("agent/message-after-yes"), "turn1"), "charge"), "turn2")
        story = last_words(tool(answer(story, True), "send"), "turn3")
        return story.fault("a new message").spawn("message")

    taken = last_words(written_again(), "turn3")
    assert (taken.judged("EO"), taken.judged("LV")) == ("pass", "pass")
    assert list(written_again().refuse().judged("LV")) == ["refused"]
