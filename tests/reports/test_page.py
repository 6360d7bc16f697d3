"""index.html in a real Chromium, from a file: address."""

from pathlib import Path

import pytest

from resume_conformance.reports.history import Event
from resume_conformance.reports.results import Finding
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.text import printable

expect = pytest.importorskip("playwright.sync_api").expect

SAMPLE = Path(__file__).with_name("format-1") / "results.json"
FAILING = "control/effect-replay"


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_keyboard_leads_from_a_failing_cell_to_its_timeline(show):
    results = load_results(SAMPLE)
    trial = next(trial for trial in results.trials if trial.verdicts.get("EO") == "fail")
    page = show(results)
    cell = page.get_by_role("link", name=f"{FAILING} EO: fail")
    cell.press("Enter")
    page.get_by_role("link", name=trial.scenario, exact=True).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_be_focused()
    processes = dict.fromkeys(event.process for event in trial.history if event.process)
    expect(page.locator("th.lane")).to_have_text([*processes, "service"])
    blamed = sorted({seq for finding in trial.findings for seq in finding.events})
    expect(page.locator("tr.offending")).to_contain_text([trial.history[s].text for s in blamed])
    expect(page.locator("td .mark.kill").first).to_be_visible()
    expect(page.locator("td.service .mark.effect")).to_have_count(sum(trial.effects.values()))
    for expected in (trial.findings[0].message, trial.rerun, "Versions"):
        expect(page.locator("#view")).to_contain_text(expected)
    page.go_back()
    page.go_back()
    expect(cell).to_be_focused()


def test_filters_narrow_the_matrix(show, make):
    page = show(make.results(*(make.trial(target=t, EO="fail", PC="fail") for t in ("a/x", "b/x"))))
    page.get_by_role("combobox", name="Framework").select_option("b")
    expect(page.locator(".matrix a.verdict:visible")).to_have_count(2)
    page.get_by_role("combobox", name="Property").select_option("PC")
    expect(page.locator(".matrix a:visible")).to_have_text(["b/x", "fail 1/1"])
    page.reload()
    expect(page.locator(".matrix a:visible")).to_have_text(["b/x", "fail 1/1"])


def test_the_verdict_filter_shows_only_cells_and_trials_with_that_verdict(show, make):
    mixed = [make.trial("a", "a/x", EO="fail", PC="pass"), make.trial("b", "a/x", EO="pass")]
    page = show(make.results(*mixed, make.trial("a", "b/x", EO="pass", LV="fail")))
    page.get_by_role("combobox", name="Verdict").select_option("pass")
    expect(page.locator(".matrix .verdict:visible")).to_have_text(["pass 1/1"] * 2)
    expect(page.locator("#matches .verdict")).to_have_text(["pass"] * 2)
    expect(page.locator("#matches")).not_to_contain_text("broke")
    page.get_by_role("combobox", name="Property").select_option("EO")
    expect(page.locator(".matrix a:visible")).to_have_text(["b/x", "pass 1/1"])
    page.get_by_role("combobox", name="Framework").select_option("a")
    expect(page.locator("#count")).to_have_text("Nothing matches these filters.")
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#count")).to_have_text("3 trials on 2 targets.")
    expect(page.locator(".matrix a.verdict:visible")).to_have_count(4)


def test_a_trial_in_which_nothing_was_killed_says_so(show, make):
    ended = (Event(0, "plan"), Event(1, "spawn", "starts", "start"))
    killed = (*ended, Event(2, "kill", "SIGKILL", "start"))
    trials = (
        make.trial(name, EO="pass", summary="Killed in charge.", history=history)
        for name, history in (("a", killed), ("b", ended), ("c", ()))
    )
    page = show(make.results(*trials), "#target=acme/sync")
    plan = "The plan was: Killed in charge."
    expect(page.locator("#view .trials small")).to_have_text(
        ["Killed in charge.", f"No process was killed. {plan}", f"Nothing was run. {plan}"]
    )


def test_a_link_opens_a_trial_of_many_runs_and_lanes_on_a_phone(show, make):
    run = [("plan", ""), *(("spawn", f"reply-{number}") for number in range(17))]
    history = tuple(Event(seq, kind, kind, lane) for seq, (kind, lane) in enumerate(run * 20))
    finding = Finding("CO", "twice", "sent twice", events=(len(run) * 7 + 3,))
    failing = make.trial(
        "call-2/applied", "a/x@a==1+b", CO="fail", findings=(finding,), history=history
    )
    results = make.results(failing, make.trial("call-2/applied", "a/safe", CO="pass"))
    page = show(results, "#target=a/x%40a%3D%3D1%2Bb&scenario=call-2/applied")
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Fold like racers").uncheck()
    expect(page.locator("details.run")).to_have_count(20)
    expect(page.locator("details.run[open] summary")).to_contain_text(["Run 8 of 20"])
    expect(page.locator("th.lane")).to_have_count(18)
    page.get_by_text("Run 1 of 20").click()
    expect(page.locator("th.lane")).to_have_count(36)
    expect(page.locator(".finding")).to_contain_text("CO holds in this scenario on a/safe")
    assert fits_the_window(page)
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".matrix")).to_be_visible()
    assert fits_the_window(page)


def test_a_trial_with_no_history_and_a_stale_link_explain_themselves(show, make):
    results = make.results(make.trial("a", FD="unsupported", reasons={"FD": "it cannot fork"}))
    page = show(results, "#target=acme/sync&scenario=a")
    expect(page.locator("#view")).to_contain_text("it cannot fork")
    expect(show(results, "#target=gone").locator("#view")).to_contain_text("has no target gone")


def test_entries_are_counted_only_where_steps_were_seen(show, make):
    calls = {"requests": {"charge": 3}, "effects": {"charge": 2}}
    seen = make.trial("seen", EO="fail", entries={"charge": 4}, **calls)
    results = make.results(seen, make.trial("swept", EO="fail", **calls))
    cells = show(results, "#target=acme/sync&scenario=seen").locator(".counts :is(th, td)")
    expect(cells).to_have_text(["step", "entries", "requests", "effects", "charge", "4", "3", "2"])
    show(results, "#target=acme/sync&scenario=swept")
    expect(cells).to_have_text(["step", "requests", "effects", "charge", "3", "2"])


def test_an_event_with_no_mark_of_its_own_is_drawn_plainly(show, make):
    history = (Event(0, "spawn", "starts", "start"), Event(1, "model", "turn 1", "start"))
    page = show(
        make.results(make.trial("a", EO="pass", history=history)), "#target=acme/sync&scenario=a"
    )
    expect(page.locator("tr.model")).to_contain_text("turn 1")
    expect(page.get_by_role("img", name="model")).to_be_visible()


def test_hostile_text_stays_text(show, hostile):
    name = printable(hostile.targets[0].id)
    page = show(hostile)
    for link in ("Compare two targets", "1 cause"):
        page.get_by_role("link", name=link).click()
        expect(page.locator("#view")).to_contain_text("<img src=//x.invalid")
        page.go_back()
    page.locator(".matrix tbody th a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.locator("#view .trials a").click()
    expect(page.locator(".finding .message")).to_have_text(name)
    expect(page.locator("th.lane").first).to_have_text(name)
    assert page.locator("img, a:not([href^='#'])").count() == 0
    assert page.locator("script").count() == 2
