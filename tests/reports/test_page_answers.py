"""What the page tells a newcomer, and how they find their way in it. It runs in Chromium."""

from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

from resume_conformance.reports.merge import merge
from resume_conformance.reports.results import Cause, Finding

expect = pytest.importorskip("playwright.sync_api").expect

SWEEP = Path(__file__).parent.parent / "released" / "format-1" / "sweep-results.json"
RACE = "#target=control/double-consume&scenario=approval/racing-replies-16"
PHONE = {"width": 390, "height": 664}


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def names(page, kind):
    """The targets that have this kind of answer to the first question."""
    rows = page.locator(f"#overview .set-up:has(.answer{kind}[href$=twice])")
    return set(rows.evaluate_all("rows => rows.map(row => row.dataset.target)"))


def doubled(trial):
    """Counted here from the events alone, apart from the code that draws the page."""
    effects = Counter()
    for event in trial.history:
        if event.kind in ("plan", "rewind"):
            effects.clear()
        effects[event.step, event.round] += event.kind == "effect"
        if effects[event.step, event.round] > 1:
            return True
    return False


def recovered(trial):
    kinds = [event.kind for event in trial.history]
    return "kill" in kinds and "effect" in kinds[kinds.index("kill") :]


@pytest.mark.parametrize("size", [{"width": 1280, "height": 720}, PHONE], ids=["desk", "phone"])
def test_the_page_opens_with_who_charged_twice(show, many_rows, size):
    page = show(many_rows)
    page.set_viewport_size(size)
    crashes = [trial for trial in many_rows.trials if trial.scenario.endswith("kill-before-call")]
    twice = {trial.target for trial in many_rows.trials if doubled(trial)}
    once = {trial.target for trial in crashes if recovered(trial)} - twice
    never_went_on = {target.id for target in many_rows.targets} - twice - once
    assert twice and once and never_went_on
    assert names(page, ".yes") == twice
    assert names(page, ":is(.no, .keys)") == once
    assert names(page, ".unjudged") == never_went_on
    expect(page.locator("[data-framework]")).to_have_count(6)
    expect(page.locator("[data-framework]").first).to_be_in_viewport(ratio=1)
    assert fits_the_window(page)


def test_search_and_filters_narrow_the_count_and_outlive_a_visit_to_a_trial(show, real_run):
    trials = real_run.results.trials
    page = show(real_run.results)
    expect(page.locator("#overview")).to_contain_text("The reference is our own engine")
    expect(page.locator("#count")).to_contain_text(f"{len(trials)} trials on 4 targets")
    page.get_by_label("Verdict").select_option("fail")
    failing = sum(bool(trial.findings) for trial in trials)
    expect(page.locator("#count")).to_contain_text(f"{failing} of {len(trials)} trials on 3")
    page.get_by_role("searchbox").fill("KILL-during")
    expect(page.locator("#matches li")).to_contain_text(["Does it twice", "Loses the run"])
    page.get_by_role("combobox", name="Target").select_option("control/refuses")
    expect(page.locator(".matrix tbody th a:visible")).to_have_text(["control/refuses"])
    page.locator("#matches a").click()
    expect(page.locator("#view h1")).to_have_text("linear/kill-during-call on control/refuses")
    page.reload()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_role("searchbox")).to_have_value("KILL-during")
    expect(page.locator("#count")).to_contain_text(f"1 of {len(trials)} trials on 1 target")


def test_also_in_more_trials_leads_to_them_and_back_keeps_the_place(show, real_run):
    refused = [t for t in real_run.results.trials if any(f.code == "refused" for f in t.findings)]
    page = show(real_run.results, "#about=control")
    page.set_viewport_size(PHONE)
    page.get_by_role("link", name=f"also in {len(refused) - 1} more trials").click()
    links = page.locator("#view .trials a")
    expect(links).to_have_text([trial.scenario for trial in refused])
    links.last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    links.last.click()
    expect(page.locator("#view h1")).to_contain_text(refused[-1].scenario)
    page.go_back()
    expect(links.last).to_be_focused()
    assert page.evaluate("scrollY") == place > 0


def test_a_reload_keeps_the_place_and_what_was_unfolded(show, many_rows):
    page = show(many_rows)
    fold = page.locator("[data-framework=langgraph] details")
    fold.locator("summary").click()
    page.evaluate("scrollTo(0, 700)")
    page.wait_for_function("() => history.state.left?.top === 700")
    page.reload()
    expect(fold).to_have_attribute("open", "")
    assert page.evaluate("scrollY") == 700


def test_a_trial_gives_a_cause_once_however_many_rules_it_breaks(show, make):
    findings = tuple(Finding(name, "x", f"{name} broke", cause="late") for name in ("PC", "EO"))
    results = make.results(make.trial("a", PC="fail", EO="fail", findings=findings))
    page = show(results, "#target=acme/sync&scenario=a")
    expect(page.locator(".finding")).to_have_count(1)
    expect(page.locator(".finding .message")).to_have_text(["PC broke", "EO broke"])


def test_harm_that_a_scenario_does_not_judge_is_pointed_out(show, real_run):
    [trial, *_] = (t for t in real_run.results.trials if doubled(t) and not t.findings)
    page = show(real_run.results, f"#target={trial.target}&scenario={trial.scenario}")
    expect(page.locator(".finding")).to_contain_text("charge took effect twice")
    expect(page.locator("tr.offending")).to_contain_text(["charge applied"] * 2)


def test_unknown_is_explained_by_its_cause(show, make):
    finding = Finding("LV", "refused", "it raised", cause="unsaved")
    reasons = {"EO": "refused (EmptyInputError: x)"}
    results = make.results(
        make.trial(EO="unknown", LV="fail", findings=(finding,), reasons=reasons)
    )
    causes = (Cause("unsaved", "Nothing is saved until the end"),)
    target = replace(results.targets[0], causes=causes, user_must=("Flush the store.",))
    page = show(replace(results, targets=(target,)), "#target=acme/sync&property=EO")
    because = "the run was lost first: Nothing is saved until the end."
    expect(page.locator("#view .trials")).to_contain_text(because)
    page.locator("#view .trials a").click()
    expect(page.get_by_text(because)).to_be_visible()
    expect(page.get_by_text("EmptyInputError")).to_be_hidden()
    expect(page.locator("#view").get_by_text("Flush the store.")).to_be_visible()


@pytest.mark.parametrize("width", [390, 1024, 1280])
def test_a_race_of_sixteen_can_be_read(show, real_run, width):
    page = show(real_run.results, RACE)
    page.set_viewport_size({"width": width, "height": 664})
    rows = page.locator(".timeline tbody tr")
    folded = rows.count()
    expect(page.locator("tr.request.stopped")).to_contain_text(["×15 stopped by its key"])  # noqa: RUF001
    page.get_by_label("Fold like racers").uncheck()
    assert folded < rows.count() / 3
    page.get_by_role("button", name="Show it in the timeline").first.click()
    expect(page.locator("tr.offending:focus .what")).to_be_in_viewport(ratio=0.99)
    expect(page.locator("th.service")).to_be_in_viewport()
    assert page.locator("tr:focus .what").bounding_box()["width"] > 180
    assert fits_the_window(page)


def test_a_dropped_request_is_marked(show, real_run):
    page = show(real_run.results, "#target=reference/sqlite&scenario=linear/request-lost")
    expect(page.locator("tr.request.stopped")).to_contain_text(["dropped, never applied"])


def test_the_matrix_fits_narrow_windows_and_has_its_key_on_a_phone(show, make):
    verdicts = dict.fromkeys(("PC", "EO", "FD", "CV", "CO", "RD"), "unknown")
    name = "agent-framework/durable-task"
    trials = (make.trial(f"{n}", name, LV="unsupported", **verdicts) for n in range(40))
    page = show(make.results(*trials))
    spills = "cells => cells.some(cell => cell.scrollWidth > cell.clientWidth)"
    for width in (1101, 1024, 920, 901):
        page.set_viewport_size({"width": width, "height": 768})
        assert fits_the_window(page)
        assert page.locator(".matrix tbody th a").evaluate("a => a.getClientRects().length") == 1
        assert not page.locator(".matrix :is(th, .verdict), a.answer").evaluate_all(spills)
    page.set_viewport_size(PHONE)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the results")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#results")).to_be_focused()
    page.get_by_role("link", name="The matrix of this run").click()
    expect(page.locator(".column-key")).to_be_in_viewport(ratio=1)
    expect(page.locator(".matrix a").first).to_be_in_viewport()


def test_errors_and_an_incomplete_run_are_not_taken_for_a_no(show, make):
    broken = make.trial(EO="error", LV="error", reasons={"EO": "no worker\nmore"})
    page = show(make.results(broken, complete=False, notes=("b was left out; pip install b",)))
    expect(page.get_by_role("alert")).to_contain_text("INCOMPLETE")
    expect(page.locator(".usual").first).to_contain_text("Not judged the suite or the adapter")
    expect(page.locator("#errors")).to_contain_text("no worker")
    expect(page.locator(".matrix .verdict.error")).to_have_count(2)
    expect(page.locator(".harmless")).to_have_text("None did.")
    expect(page.get_by_text("pip install b")).to_be_visible()


def test_merged_versions_are_answered_apart(show, make):
    old = make.results(make.trial(EO="fail", code="effect-doubled"), version="1.0")
    page = show(merge([("old", old), ("new", make.results(make.trial(EO="pass"), version="2.0"))]))
    assert (names(page, ".yes"), names(page, ".no")) == ({"acme/sync@1.0"}, {"acme/sync@2.0"})
    expect(page.locator(".usual").first).to_contain_text("No")
    page.locator(".set-up .yes").click()
    expect(page.locator("#view h1")).to_have_text("acme/sync@1.0: Can it charge twice?")


def test_a_workaround_stands_apart_from_the_frameworks(show, make):
    results = make.results(*(make.trial(target=name, EO="pass") for name in ("a/fixed", "a/b")))
    targets = (replace(results.targets[0], workaround_for="a/b"), results.targets[1])
    page = show(replace(results, targets=targets))
    expect(page.locator(".frameworks th[scope=row]")).to_contain_text(["a/b"])
    expect(page.locator(".matrix tbody th")).to_contain_text(["a/b", "our workarounds", "a/fixed"])
