"""A second start, a static breakpoint and a renamed step, each with its correct twin."""

from checkers.story import Story, parked


def test_a_second_start_may_be_refused_but_may_repeat_nothing():
    def started_twice():
        done = Story("linear/duplicate-start").run("prepare charge notify").finish()
        return done.fault("a second start").spawn("start")

    refused = started_twice().refuse()
    assert [refused.judged(name) for name in ("PC", "EO", "LV")] == ["pass"] * 3
    again = started_twice().lose().run("prepare charge notify").finish()
    assert [*again.judged("PC"), *again.judged("EO")] == ["step-repeated", "effect-doubled"]


def recovered_at_breakpoint():
    story = parked("breakpoint/recover-parked").reply().run("reserve review").park("release")
    return story.fault("recovery").recover()


def test_a_breakpoint_is_passed_only_by_its_release_which_leaves_no_answer():
    released = recovered_at_breakpoint().park("release").send("reply", "yes to release", "release")
    assert released.run("send").finish().judged("CO") == "pass"
    assert list(recovered_at_breakpoint().run("send").finish().judged("CO")) == ["unanswered-entry"]


def renamed():
    return parked("approval/redeploy-renames-step").fault("a rename").reply()


def with_sound_twin(story):
    return story.unharmed().run("draft question").park().reply().run("send").finish()


def test_after_a_rename_the_run_goes_on_or_is_refused():
    for story in (renamed().run("send").finish(), with_sound_twin(renamed().refuse())):
        assert (story.judged("CV"), story.judged("LV")) == ("pass", "pass")


def test_after_a_rename_neither_a_silent_end_nor_a_new_start_is_lawful():
    assert list(with_sound_twin(renamed().finish()).judged("CV")) == ["rename-unnoticed"]
    anew = renamed().lose().run("draft question").park().end()
    assert list(with_sound_twin(anew).judged("CV")) == ["silent-restart"]


def test_a_refusal_after_a_rename_proves_nothing_if_every_answer_is_refused():
    story = renamed().refuse().unharmed().run("draft question").park().reply().refuse()
    assert story.judged("CV").startswith("unknown")
