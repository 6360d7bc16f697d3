"""What the page tells a newcomer, and how they find their way in it. It runs in Chromium."""

from collections import Counter
from pathlib import Path

import pytest
from msgspec.structs import replace

from resume_conformance.reports.history import Event
from resume_conformance.reports.merge import merge
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results import Cause, Finding
from resume_conformance.reports.results_file import load_results

expect = pytest.importorskip("playwright.sync_api").expect

SWEEP = Path(__file__).parent.parent / "released" / "format-1" / "sweep-results.json"
RACE = "#target=control/double-consume&scenario=approval/racing-replies-16"
PHONE = {"width": 390, "height": 664}


def fits_the_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def names(page, kind):
    return set(page.locator(f"#twice .answer{kind} a").all_inner_texts())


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
def test_the_first_screen_says_who_charged_twice(show, many_rows, size):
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
    expect(page.locator("#twice h2")).to_have_text("Can it charge twice?")
    expect(page.locator("#twice")).to_be_in_viewport(ratio=1)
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
    expect(page.locator("#findings li:visible")).to_have_count(1)
    page.locator("#matches a").click()
    expect(page.locator("#view h1")).to_have_text("linear/kill-during-call on control/refuses")
    page.reload()
    page.get_by_role("link", name="Matrix").click()
    expect(page.get_by_role("searchbox")).to_have_value("KILL-during")
    expect(page.locator("#count")).to_contain_text(f"1 of {len(trials)} trials on 1 target")


def test_also_in_more_trials_leads_to_them_and_back_keeps_the_place(show, real_run):
    refused = [t for t in real_run.results.trials if any(f.code == "refused" for f in t.findings)]
    page = show(real_run.results)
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
    expect(page.get_by_text("Flush the store.")).to_be_visible()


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


def test_the_matrix_fits_1024_pixels_and_has_its_key_on_a_phone(show, make):
    verdicts = dict.fromkeys(("PC", "EO", "FD", "CV", "CO", "RD"), "unknown")
    name = "agent-framework/durable-task"
    trials = (make.trial(f"{n}", name, LV="unsupported", **verdicts) for n in range(40))
    page = show(make.results(*trials))
    page.set_viewport_size({"width": 1024, "height": 768})
    assert fits_the_window(page)
    assert page.locator(".matrix tbody th a").evaluate("a => a.getClientRects().length") == 1
    spills = "cells => cells.some(cell => cell.scrollWidth > cell.clientWidth)"
    assert not page.locator(".matrix :is(th, .verdict)").evaluate_all(spills)
    page.set_viewport_size(PHONE)
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the results")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.locator("#matrix")).to_be_focused()
    expect(page.locator(".column-key")).to_be_in_viewport(ratio=1)
    expect(page.locator(".matrix a").first).to_be_in_viewport()


def test_errors_and_an_incomplete_run_are_not_taken_for_a_no(show, make):
    broken = make.trial(EO="error", LV="error", reasons={"EO": "no worker\nmore"})
    page = show(make.results(broken, complete=False, notes=("b was left out; pip install b",)))
    expect(page.get_by_role("alert")).to_contain_text("INCOMPLETE")
    expect(page.locator("#twice h3")).to_contain_text(["Could not be judged: the suite or"])
    expect(page.locator("#findings")).to_contain_text("no worker")
    expect(page.get_by_text("pip install b")).to_be_visible()


def test_merged_versions_are_answered_apart(show, make):
    old = make.results(make.trial(EO="fail", code="effect-doubled"), version="1.0")
    page = show(merge([("old", old), ("new", make.results(make.trial(EO="pass"), version="2.0"))]))
    assert (names(page, ".yes"), names(page, ".no")) == ({"acme/sync@1.0"}, {"acme/sync@2.0"})
    page.locator("#twice .yes a").click()
    expect(page.locator("#view h1")).to_have_text("acme/sync@1.0: Can it charge twice?")


def test_a_workaround_stands_apart_from_the_frameworks(show, make):
    results = make.results(*(make.trial(target=name, EO="pass") for name in ("a/fixed", "a/b")))
    targets = (replace(results.targets[0], workaround_for="a/b"), results.targets[1])
    page = show(replace(results, targets=targets))
    assert names(page, "") == {"a/b"}
    expect(page.locator(".matrix tbody th")).to_contain_text(["a/b", "our workarounds", "a/fixed"])


def test_a_sweep_says_what_was_swept(show):
    page = show(load_results(SWEEP))
    expect(page.locator("h1")).to_have_text("Crash sweep of your program")
    expect(page.locator(".program")).to_contain_text("python broken.py no-key start")
    expect(page.locator(".lede")).to_contain_text("1 of 4 points had a violation")
    show(load_results(SWEEP), "#target=sweep/program&scenario=post-emails/after")
    expect(page.locator("#view")).to_contain_text("A sweep of python broken.py no-key start")


def test_a_long_sweep_makes_a_small_page_that_keeps_the_evidence(show, make):
    digests = {name: dict.fromkeys("abcdef", "d1ge57" * 4) for name in ("fields", "shape", "times")}
    events = [Event(0, "plan"), Event(1, "spawn", "python shop.py start", "start")]
    for call in range(150):
        step = f"POST /v1/customers/*/payment_intents/{call % 100}"
        detail = {"key": f"order-{call:032}", **digests}
        events.append(Event(len(events), "request", step, "start", step, detail=detail))
        events.append(Event(len(events), "effect", f"{step} is applied", "start", step))
    events.append(Event(len(events), "end", "finished"))
    counts = {event.step: 1 for event in events}
    findings = tuple(
        Finding(
            "EO", "started-over", f"{event.step} took effect twice", (event.seq, event.seq + 200)
        )
        for event in events[3:102:2]
    )
    common = {"history": tuple(events), "requests": counts, "effects": counts}
    results = make.results(
        *(
            make.trial(f"p/{n}", "sweep/program", EO="fail", findings=findings, **common)
            for n in range(200)
        )
    )
    drawn = render_page(results)
    assert len(drawn) < 5_000_000
    assert b"d1ge57" not in drawn
    page = show(replace(results, trials=results.trials[:1]), "#target=sweep/program&scenario=p/0")
    expect(page.locator("tr.offending")).to_have_count(2 * page.locator(".finding").count())
    expect(page.locator("tr.gap").first).to_contain_text("left out; results.json has them")
    expect(page.locator("#view")).to_contain_text("results.json has 38 more findings")
