"""EO."""

from checkers.story import Story, killed, parked


def charged(scenario="linear/kill-during-call", applied=True):
    return Story(scenario).run("prepare").enter("charge").call("charge", applied).kill("charge")


def test_two_requests_with_one_key_pass():
    assert charged().recover().run("charge notify").finish().judged("EO") == "pass"


def test_a_new_key_doubles_the_effect():
    assert charged().recover().run("prepare charge notify").finish().judged("EO") == {
        "effect-doubled": (
            "after a crash, charge ran again with a new key: 2 charges",
            "start effect charge, start kill charge, recover effect charge",
        )
    }


def test_every_effect_is_counted_and_the_first_two_are_shown():
    story = Story("linear/clean").run("prepare charge notify").set(token="b").run("notify")
    assert story.set(token="c").run("notify").finish().judged("EO") == {
        "effect-doubled": (
            "notify ran again with a new key: 3 effects",
            "start effect notify, start effect notify",
        )
    }


def test_a_finished_call_is_not_requested_again():
    assert killed().recover().run("charge notify").finish().judged("EO") == {
        "call-repeated": (
            "after a crash, the finished charge was requested again; only its key stopped a repeat",
            "start enter notify, start kill notify, recover request charge",
        )
    }


def test_a_doubled_effect_is_not_reported_as_a_repeated_call_too():
    story = killed().recover().run("prepare charge notify").finish()
    assert list(story.judged("EO")) == ["effect-doubled"]


def test_a_violation_fails_even_if_the_run_is_then_refused():
    story = killed().recover().run("charge").refuse()
    assert list(story.judged("EO")) == ["call-repeated"]


def test_the_call_of_an_open_question_may_be_requested_again():
    story = parked("approval/call-before-question").reply().run("question send").finish()
    assert story.judged("EO") == "pass"


def test_with_a_lagging_store_only_effects_are_judged():
    story = Story("linear/lagging-store").add("write").run("prepare charge").enter("notify")
    story.kill("notify", settled=False).recover().run("charge notify").finish()
    assert story.judged("EO") == "pass"


def test_a_missing_effect_fails_only_if_the_run_claims_success():
    def lost():
        return charged("linear/request-lost", applied=False).recover()

    assert lost().run("charge notify").finish().judged("EO") == "pass"
    assert lost().run("notify").finish().judged("EO") == {
        "effect-missing": (
            "after a crash, the run claimed success, but charge never took effect",
            "start kill charge, recover end",
        )
    }
    assert lost().stay_failed().judged("EO") == (
        "unknown: there was nothing to judge, since the run failed (Failed: on record)"
    )


def test_the_route_is_that_of_the_answer_that_steps_saw_if_there_is_no_result():
    story = parked("switch/reply").reply().run("send notify").outcome("finished").end()
    assert story.judged("EO") == "pass"


def test_the_route_is_that_of_the_results_answer():
    story = parked("switch/reply").reply("no").run("refund notify").set(approve_answer="yes")
    message, _ = story.finish().judged("EO")["effect-missing"]
    assert message == "after a pause, the run claimed success, but send never took effect"


def test_each_round_needs_its_own_effect():
    story = Story("loop/reply").run("draft charge question").park().reply("yes in round 1")
    story.run("send question").park().reply("yes in round 2").run("send notify").finish()
    assert list(story.judged("EO")) == ["effect-missing"]
