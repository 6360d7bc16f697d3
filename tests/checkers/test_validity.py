"""CV."""

from dataclasses import replace

import pytest
from checkers.story import ODD, Story, killed, parked

from resume_conformance.scenarios.catalog.workflows import LINEAR
from resume_conformance.scenarios.faults import Fault

HARMS = {
    "cut": "linear/damaged-checkpoint",
    "empty": "linear/empty-checkpoint",
    "stateless": "linear/stateless-checkpoint",
    "erase": "linear/missing-store",
}
NO_BETTER = "and the same run without the harm did no better"


def harmed(how="cut"):
    return killed(HARMS[how]).harm(how).recover()


def twin_killed(story):
    return story.unharmed().run("prepare charge").crash("notify").recover()


def sound_twin(story):
    return twin_killed(story).run("notify").finish()


def spoiled():
    return Story("linear/invalid-state").run("prepare").spoil("charge")


def twin_thrown(story):
    return story.unharmed().run("prepare").throw("charge").raises("Planned: once").recover()


def rejected(cause, error, events):
    message = f"after {cause}, the run could not be resumed from its own store: {error}"
    return {"store-rejected": (message, events)}


def test_a_bad_value_that_is_stopped_at_its_step_passes():
    def stopped():
        return spoiled().raises("Invalid: list").recover().lose("charge_mark")

    assert stopped().run("charge notify").finish().judged("CV") == "pass"
    assert stopped().stay_failed().judged("CV") == "pass"


def test_a_bad_value_reaches_no_later_step():
    assert spoiled().run("notify").finish().judged("CV") == {
        "invalid-seen": (
            "after a bad value, notify got ['not', 'text'] as charge_mark, "
            "against the declared schema",
            "start fault charge, start enter notify",
        )
    }


def test_a_bad_value_reaches_no_result():
    story = Story("linear/invalid-state", Fault("invalid-state", "notify"))
    assert story.run("prepare charge").spoil("notify").finish().judged("CV") == {
        "invalid-seen": (
            "after a bad value, the result got ['not', 'text'] as notify_mark, "
            "against the declared schema",
            "start fault notify, start outcome",
        )
    }


def test_a_store_that_a_bad_value_has_spoiled_is_judged_beside_the_twin():
    def unharmed():
        return twin_thrown(spoiled().raises("Invalid: list").recover().refuse("Invalid: list"))

    fails = rejected("a bad value", "Invalid: list", "start fault charge, recover end")
    unknown = f"unknown: recovery was refused (Invalid: list), {NO_BETTER}"
    assert unharmed().run("charge notify").finish().judged("CV") == fails
    assert unharmed().refuse("NoNode: to resume").judged("CV") == fails
    assert unharmed().stay_failed().judged("CV") == fails
    assert unharmed().refuse("Invalid: in other words").judged("CV") == unknown
    assert unharmed().hang().judged("CV") == unknown
    # Each run only raises its own error again.
    assert unharmed().refuse("Planned: once").judged("CV") == unknown


def test_an_error_that_only_recovery_raises_is_no_echo():
    story = spoiled().raises("Unequal: types").recover().refuse("Invalid: list")
    assert list(twin_thrown(story).refuse("Planned: once").judged("CV")) == ["store-rejected"]


@pytest.mark.parametrize("how", HARMS)
def test_a_refusal_of_a_harmed_store_passes_only_beside_a_twin_that_recovers(how):
    unknown = f"unknown: recovery was refused (NotFound: no run), {NO_BETTER}"
    assert sound_twin(harmed(how).refuse()).judged("CV") == "pass"
    assert harmed(how).refuse().judged("CV") == unknown
    assert twin_killed(harmed(how).refuse()).refuse("Other: kind").judged("CV") == unknown
    assert twin_killed(harmed(how).refuse()).finish().judged("CV") == unknown


def test_falling_back_to_an_older_checkpoint_passes():
    assert harmed().run("charge notify").finish().judged("CV") == "pass"


@pytest.mark.parametrize("how", HARMS)
def test_a_silent_new_start_fails(how):
    assert harmed(how).lose().run("prepare charge notify").finish().judged("CV") == {
        "silent-restart": (
            "after harm to the store, the run silently started anew, and repeated a call",
            "fault, recover enter prepare",
        )
    }


def test_a_new_start_fails_even_before_it_has_repeated_a_call():
    story = parked("approval/reply-to-missing-run").harm("erase").fault("a stray answer")
    assert story.send("reply").lose().run("draft question").park().end().judged("CV") == {
        "silent-restart": (
            "after a stray answer, the run silently started anew",
            "fault, reply enter draft",
        )
    }


def test_a_new_start_before_the_harm_is_not_its_doing():
    faults = Fault("kill-on-entry", "notify"), Fault("kill-on-entry", "notify", then="cut")
    story = killed(HARMS["cut"], *faults).recover().run("prepare charge").crash("notify")
    assert story.harm("cut").recover().run("notify").finish().judged("CV") == "pass"


def test_a_call_that_the_harm_repeats_fails_however_the_run_ends():
    for story in (
        harmed().lose("token").run("charge notify").finish(),
        harmed().lose("token").run("charge").refuse(),
    ):
        assert story.judged("CV") == {
            "damage-unnoticed": (
                "after harm to the store, the run went on from the wrong place, "
                "and repeated a call",
                "fault, recover end",
            )
        }


def test_success_with_work_or_state_missing_fails():
    no_result = harmed().lose("charge_mark").run("notify").outcome("finished").end()
    for story in (harmed().finish(), no_result):
        assert story.judged("CV") == {
            "damage-unnoticed": (
                "after harm to the store, the run went on with no error, "
                "and claimed success with work or state missing",
                "fault, recover end",
            )
        }


def test_harm_that_was_never_done_or_never_answered_is_unknown():
    story = killed(HARMS["cut"]).add("end", process="", status="abandoned", error="no checkpoint")
    assert (story.judged("CV"), story.judged("LV")) == ("unknown: no checkpoint",) * 2
    assert harmed().hang().judged("CV") == (
        "unknown: there was nothing to judge, since the run hung (all asleep)"
    )


def test_a_refusal_with_no_harm_to_blame_is_unknown():
    assert sound_twin(killed(judges=("CV",)).recover().refuse()).judged("CV") == (
        "unknown: there was nothing to judge, since the run was refused (NotFound: no run)"
    )


def test_a_run_that_failed_before_the_bad_value_is_unknown():
    assert twin_thrown(Story("linear/invalid-state").refuse()).run("charge notify").finish().judged(
        "CV"
    ) == (
        "unknown: the run never got to its fault (invalid-state at charge): "
        "it was refused (NotFound: no run)"
    )


def valued():
    return killed("values/set").recover()


def test_a_value_comes_back_equal():
    assert valued().run("notify").finish().judged("CV") == "pass"
    assert valued().set(value=ODD).run("notify").finish().judged("CV") == {
        "value-changed": (
            "after a crash, the set value came back as ['not', 'text']",
            "start kill notify, recover enter notify",
        )
    }


def test_a_value_may_be_refused_when_it_is_saved():
    def refused():
        return Story("values/set").run("prepare").refuse("TypeError: set")

    assert sound_twin(refused()).judged("CV") == "pass"
    assert refused().judged("CV") == f"unknown: the first run failed, {NO_BETTER}"


def test_a_value_may_be_refused_by_the_recovery_that_first_makes_it():
    story = Story("values/set", Fault("kill-on-entry", "prepare")).crash("prepare").recover()
    story.run("prepare").refuse("TypeError: set")
    story.unharmed().crash("prepare").recover().run("prepare charge notify").finish()
    assert (story.judged("CV"), story.judged("LV")) == ("pass", "pass")


def test_a_value_may_not_be_refused_when_it_is_loaded():
    for story in (valued().refuse("Bad: set"), valued().outcome("failed", error="Bad: set").end()):
        assert sound_twin(story).judged("CV") == rejected(
            "a crash", "Bad: set", "start kill notify, recover end"
        )


def test_a_value_that_two_kinds_of_refusal_set_apart_is_rejected():
    story = twin_killed(valued().refuse("Bad: set")).refuse("NoNode: to resume")
    assert list(story.judged("CV")) == ["store-rejected"]


def test_a_value_is_not_dropped_with_its_checkpoint():
    def restarted():
        return valued().lose().run("prepare charge notify").finish()

    assert sound_twin(restarted()).judged("CV") == {
        "value-dropped": (
            "after a crash, the set value had silently not been saved",
            "start kill notify, recover enter prepare",
        )
    }
    story = twin_killed(restarted()).lose().run("prepare charge notify").finish()
    assert story.judged("CV") == f"unknown: the run began anew, {NO_BETTER}"


def test_a_value_that_survives_a_new_start_passes():
    assert valued().run("prepare charge notify").finish().judged("CV") == "pass"


def test_a_value_is_not_dropped_by_itself_even_before_a_step_has_seen_it():
    def dropped():
        story = Story("values/set").run("prepare").lose("value").run("charge").crash("notify")
        return story.recover().run("notify").finish()

    assert sound_twin(dropped()).judged("CV") == {
        "value-dropped": (
            "the set value had silently gone from the state that charge got",
            "start enter charge",
        )
    }
    assert dropped().judged("CV") == f"unknown: charge lacked the set value, {NO_BETTER}"


def test_a_kill_in_the_step_that_makes_the_value_drops_nothing():
    workflow = replace(LINEAR, value="set")
    story = Story("values/set", Fault("kill-on-entry", "prepare"), workflow=workflow)
    story.crash("prepare").recover().run("prepare charge notify").finish()
    assert story.judged("CV") == "pass"


def redeployed(how):
    return parked(f"approval/redeploy-{how}-field").fault("a redeploy").reply()


def test_a_new_field_has_its_default_after_the_question():
    story = redeployed("adds").run("question").set(extra="the default").run("send").finish()
    assert story.judged("CV") == "pass"
    assert redeployed("adds").run("send").finish().judged("CV") == {
        "default-missing": (
            "after a redeploy, send did not get the new field's default",
            "fault, reply enter send",
        )
    }


def test_a_dropped_field_does_not_stop_the_run():
    assert redeployed("drops").run("send").finish().judged("CV") == "pass"
    story = redeployed("drops").refuse("Extra: field")
    story.unharmed().run("draft question").park().reply().run("send").finish()
    assert story.judged("CV") == rejected("a redeploy", "Extra: field", "fault, reply end")


@pytest.mark.parametrize("how", ["adds", "drops"])
def test_a_run_that_begins_anew_has_not_survived_a_redeploy(how):
    assert redeployed(how).run("draft question send").finish().judged("CV") == (
        "unknown: the run began anew, so no old checkpoint met the new schema"
    )


def test_a_value_may_be_refused_by_a_new_start_after_a_loud_no_such_run():
    story = Story("values/set", Fault("kill-on-entry", "prepare")).crash("prepare")
    story.recover().raises().spawn("start").run("prepare").raises("TypeError: set").end("recover")
    story.unharmed().crash("prepare").recover().run("prepare charge notify").finish()
    assert (story.judged("CV"), story.judged("LV")) == ("pass", "pass")


def test_a_refusal_does_not_pass_a_fault_that_it_kept_from_firing():
    faults = Fault("invalid-state", "charge"), Fault("kill-on-entry", "notify", then="cut")
    story = Story("linear/invalid-state", *faults).run("prepare").spoil("charge").stay_failed()
    assert story.judged("CV").startswith("unknown: the run never got to its fault (kill-on-entry")


def test_the_first_of_several_new_starts_is_shown():
    story = harmed().run("prepare").raises().recover().run("prepare").refuse()
    assert story.judged("CV")["silent-restart"][1] == "fault, recover enter prepare"


def test_a_pause_before_the_bad_value_is_not_taken_for_its_error():
    story = parked("approval/reply", Fault("invalid-state", "send"), judges=("CV",))
    story.reply().spoil("send").raises("Invalid: list").recover().refuse("Invalid: list")
    story.unharmed().run("draft question").park().reply().throw("send").raises("Planned: once")
    assert story.recover().refuse("Planned: once").judged("CV").startswith("unknown: recovery")
