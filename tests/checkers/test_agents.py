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
    assert list(ran.judged("FD")) == ["fork-answer-ignored"]
    assert list(kept.judged("FD")) == ["fork-not-taken-back"]


def test_a_fork_that_does_nothing_is_no_pass():
    assert list(forked().outcome("finished").end().judged("FD")) == ["fork-not-taken-back"]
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


def at_send(scenario, yes=True):
    return answer(turn(tool(turn(Story(scenario), "turn1"), "charge"), "turn2"), yes)


def test_the_model_is_not_told_that_a_rejected_call_succeeded():
    honest = last_words(at_send("agent/reject", False), "turn3", send="did not run")
    false = last_words(at_send("agent/reject", False), "turn3", send="succeeded")
    assert (honest.judged("CO"), list(false.judged("CO"))) == ("pass", ["answer-replaced"])


def test_one_yes_runs_its_tool_once_when_nothing_has_gone_wrong():
    once = last_words(tool(at_send("agent/approve"), "send"), "turn3")
    twice = last_words(tool(tool(at_send("agent/approve"), "send"), "send"), "turn3")
    assert (once.judged("CO"), list(twice.judged("CO"))) == ("pass", ["consumed-twice"])


def test_a_new_message_must_reach_the_model_and_needs_new_approvals():
    def written():
        story = last_words(tool(at_send("agent/message-after-yes"), "send"), "turn3")
        return story.fault("a new message").spawn("message")

    taken = last_words(written(), "turn3")
    assert [taken.judged(name) for name in ("PC", "CO", "LV")] == ["pass"] * 3
    unseen = written().add("enter", "turn3", state={}, missed_message=True)
    for story in (written(), unseen):
        assert list(story.outcome("finished").end().judged("LV")) == ["false-finish"]
    unasked = last_words(tool(written(), "send", "another"), "turn3")
    assert "draft-swapped" in unasked.judged("CO")
