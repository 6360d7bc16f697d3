"""Choosing a framework and mending it, on the page. It runs in Chromium."""

import pytest
from msgspec.structs import replace
from support import ROOT

from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.published import load_published
from resume_conformance.reports.results import Cause, Finding
from resume_conformance.reports.standing import standings_of

expect = pytest.importorskip("playwright.sync_api").expect

RECIPE = "adapters/langgraph/recipe.py"
SCRIPT = "examples/reproductions/langgraph_racing_replies.py"
LATE = Cause(
    "late", "`save` is late", "Save first.", reproduction=SCRIPT, workaround="workaround/acme"
)
TUPLE = Cause("tuple", "A tuple becomes a list", "Use lists.")
FINE = {"EO": "pass", "CO": "pass", "LV": "pass"}


@pytest.fixture
def acme(make):
    """Two profiles that charge twice and change data. The second cannot race."""
    twice = Finding("EO", "effect-doubled", "2 charges", cause="late")
    changed = Finding("CV", "x", "it is a list", cause="tuple", harm="changed-data")
    trials = []
    for target in ("acme/plain", "acme/sync"):
        trials += [
            make.trial("values", target, CV="fail", findings=(changed,), **FINE),
            make.trial("kill", target, findings=(twice,), **FINE | {"EO": "fail"}),
        ]
    lacking = {"CO": "unsupported", "reasons": {"CO": "it cannot race"}}
    trials += (
        make.trial("race", "acme/plain", CO="pass"),
        make.trial("race", "acme/sync", **lacking),
    )
    results = make.results(*trials)
    rows = (replace(t, causes=(LATE, TUPLE), summary=f"About {t.id}") for t in results.targets)
    return replace(results, targets=tuple(rows))


@pytest.fixture
def published(make):
    """A recipe for acme, another framework, and an older acme/plain that was harmless."""
    ids = ("workaround/acme", "other/own", "acme/plain")
    trials = [make.trial("kill", id_, **FINE) for id_ in ids]
    results = make.results(*trials, make.trial("values", ids[0], **FINE), version="0.9")
    fixed, *others = (replace(s, published="2026-01-02") for s in standings_of(rows_of(results)))
    return [replace(fixed, workaround_for="acme/sync", user_must=(f"Copy {RECIPE}.",)), *others]


def test_a_framework_has_one_row_with_its_answers_twice(show, acme, published):
    page = show(acme, published=published)
    row = page.locator("[data-framework=acme]")
    expect(row.locator(".usual")).to_have_text(
        ["Yes", "No in 3 of 3 trials", "No in 2 of 2 trials"]
    )
    expect(row.locator(".words")).to_have_text(
        "With our recipe: About acme/sync Published, for acme 0.9"
    )
    expect(row.locator(".best b")).to_have_text(["No"] * 3)
    expect(row.locator("[data-target='acme/sync']")).to_contain_text("No in 2 of 3 trials")
    expect(page.locator(".frameworks tbody th")).to_contain_text(["acme", "Not run here", "other"])
    expect(page.locator(".harmless > li")).to_contain_text([f"Copy {RECIPE}.", "other/own"])
    expect(page.locator(".matrix tbody th a")).to_have_text(["acme/plain", "acme/sync"])


def test_a_no_opens_the_trials_behind_it_and_no_other_failure(show, acme):
    page = show(acme)
    page.locator("[data-target='acme/sync'] a[href$=unapproved]").click()
    expect(page.locator(".behind h2")).to_have_text(
        ["Never tried in 1 trial", "Not seen in 2 trials"]
    )
    expect(page.locator(".behind").first).to_contain_text("It cannot race")
    expect(page.locator(".behind a")).to_have_text(["race", "values", "kill"])
    expect(page.locator("#view :is(.fail, .harm)")).to_have_count(0)
    show(acme, "#target=acme/sync&question=twice")
    expect(page.locator("#view .trials a")).to_have_text(["kill"])
    expect(page.locator("#view")).not_to_contain_text("it is a list")


def test_the_trials_behind_a_no_are_as_many_as_its_sentence_says(show, make):
    repeat = (Finding("CO", "x", "it was sent again", harm="repeated-request"),)
    trials = [make.trial(name, EO="pass") for name in "ab"]
    trials.append(make.trial("race", CO="fail", findings=repeat))
    page = show(make.results(*trials), "#target=acme/sync&question=twice")
    expect(page.locator("#view .answer")).to_contain_text("Not seen in 2 trials. In 1 trial, only")
    expect(page.locator(".behind h2")).to_have_text(
        ["Only a key stopped a repeat in 1 trial", "Not seen in 2 trials"]
    )


def test_a_framework_has_each_cause_once_with_code_to_copy(show, acme, published):
    page = show(acme, published=published)
    page.get_by_role("link", name="2 causes").click()
    expect(page.locator(".cause h2")).to_have_text(["save is late", TUPLE.title])
    worst = page.locator(".cause").first
    expect(worst.locator(".affects a")).to_have_text(["acme/plain", "acme/sync"])
    for path in (RECIPE, SCRIPT):
        worst.get_by_title(f"Copy {path}").click()
        assert page.evaluate("navigator.clipboard.readText()") == (ROOT / path).read_text()
    expect(page.locator(".cause").last).to_contain_text("Advice, not proved")
    worst.get_by_role("link", name="kill").click()
    expect(page.locator("#view h1")).to_have_text("kill on acme/plain")
    expect(page.locator("#view").get_by_title(f"Copy {RECIPE}")).to_be_visible()
    show(acme, "#target=acme/sync")
    expect(page.locator(".cause h2")).to_have_count(2)


def test_a_comparison_shows_only_differences(show, acme, published):
    page = show(acme, "#compare=acme/plain&with=acme/sync", published)
    lines = page.locator(".comparison th[scope=row]")
    expect(lines).to_have_text(["Can it act without approval?", "race"])
    page.get_by_label("Second target").select_option("other/own")
    expect(lines).to_contain_text(["Can it charge twice?", "Causes", "kill"])
    expect(page.locator("#view")).to_contain_text("2 scenarios ran only on acme/plain")
    expect(page.locator(".comparison thead")).to_contain_text("published on 2026-01-02")


def test_every_published_view_opens_and_fits_a_phone(show, make):
    standings = load_published()
    page = show(make.results(), published=standings)
    page.set_viewport_size({"width": 360, "height": 700})
    places = page.locator("#overview a:not(.jump)").evaluate_all("links => links.map(a => a.hash)")
    assert len(set(places)) > 3 * len(standings)
    amiss = """places => places.filter(place => {
        history.replaceState(null, "", place);
        route();
        return document.documentElement.scrollWidth > innerWidth
            || /Not in this report|undefined|\\[object/.test(view.innerText)
            || [...view.querySelectorAll("h1, h2")].some(title => title.innerText.includes("`"));
    })"""
    assert page.evaluate(amiss, sorted({"#", *places})) == []
