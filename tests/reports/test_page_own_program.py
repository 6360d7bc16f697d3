"""The page of a sweep, and that of `parked`. It runs in Chromium."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from resume_conformance.reports.badges import badge_files
from resume_conformance.reports.history import Event
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results import FORMAT, Cause, Finding, Results, TargetResult
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.terminal import summary

expect = pytest.importorskip("playwright.sync_api").expect

RELEASED = Path(__file__).parent.parent / "released"
SWEEP = "sweep/program"


def with_row(results, **fields):
    return replace(results, targets=(replace(results.targets[0], **fields),))


def test_a_sweep_opens_with_the_call_that_was_doubled(show, explained):
    results = load_results(RELEASED / "format-1" / "sweep-results.json")
    verdict = "Unsafe: POST /emails took effect twice"
    for text in (
        explained(results),
        render_markdown(results),
        summary(results, width=99, color=False),
    ):
        assert verdict in text
        assert "charge" not in text.lower()
    page = show(results, published=None)
    expect(page.locator("h1")).to_have_text(verdict)
    expect(page.locator(".matrix, #filters, .frameworks")).to_have_count(0)
    expect(page.locator(".program")).to_contain_text("python broken.py no-key start")
    expect(page.locator(".cause")).to_contain_text(["Send an idempotency key"])
    page.locator(".cause").get_by_role("button", name="Copy").click()
    [failed] = (trial for trial in results.trials if trial.findings)
    assert page.evaluate("navigator.clipboard.readText()") == failed.rerun
    expect(page.locator(".grid tbody th")).to_have_text(
        ["POST /v1/payment_intents", "POST /emails"]
    )
    page.get_by_role("link", name="post-emails/after: unsafe").click()
    expect(page.locator("#view")).to_contain_text("A sweep of python broken.py no-key start")


def test_format_2_has_what_was_not_checked_in_its_notes(show):
    page = show(load_results(RELEASED / "format-2" / "sweep-results.json"))
    expect(page.locator(".not-checked")).to_contain_text("add --thorough")
    expect(page.locator(".checked")).not_to_contain_text("Not checked")


@pytest.mark.parametrize(
    ("second", "complete", "verdict"),
    [
        ("pass", True, "Safe: no harm was seen at 2 points"),
        ("pass", False, "Untested: the sweep stopped after 2 safe points"),
        ("error", True, "Untested: 1 of 2 points could not be tested"),
    ],
)
def test_a_sweep_is_safe_only_if_every_point_is(show, make, second, complete, verdict):
    trials = make.trial("a/before", SWEEP, EO="pass"), make.trial("a/after", SWEEP, EO=second)
    page = show(with_row(make.results(*trials, complete=complete), left_out=("every write",)))
    expect(page.locator("h1")).to_have_text(f"{verdict} Your options left out every write.")


def test_a_wide_sweep_has_its_parts_in_order_and_fits_a_phone(show, make):
    faults = [f"some-fault-{number}" for number in range(20)]
    points = [f"call-{call}/{fault}" for call in range(30) for fault in faults]
    points += ["write-1/before", "reject/write-1/before", "reply/race", "reject/race", "model-1/x"]
    doubled = (
        make.trial(
            f"{name}/after",
            SWEEP,
            EO="fail",
            findings=(Finding("EO", "no-key", f"{name} twice", cause="c", call=f"PUT /{name}"),),
        )
        for name in "ab"
    )
    results = make.results(*(make.trial(point, SWEEP, EO="pass") for point in points), *doubled)
    cause = Cause("c", "No key is sent", "Send one.")
    page = show(with_row(results, not_checked=("two faults",), causes=(cause,)))
    page.set_viewport_size({"width": 390, "height": 664})
    expect(page.locator("h1")).to_have_text("Unsafe: PUT /a and PUT /b took effect twice")
    first = ["Not checked", "Each cause, and its fix", "No key is sent"]
    grids = ["Calls", "Writes", "Answers", "The model's turns"]
    expect(page.locator("h2")).to_have_text([*first, *grids, "The program"])
    expect(page.locator(".cause")).to_contain_text("b twice")
    expect(page.locator(".grid").first.locator("thead th")).to_have_text([*faults, "after"])
    expect(page.locator(".grid a")).to_have_count(len(results.trials))
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_parked_threads_are_listed_by_cause(show, make, explained):
    gone = Finding("LV", "node-gone", "approve is gone", cause="gone")
    trials = (
        make.trial(f"thread/t{n}", "parked/langgraph", LV=verdict, findings=(gone,) * (n < 2))
        for n, verdict in enumerate(("fail", "fail", "pass"))
    )
    doubted = (
        make.trial(f"thread/<u{n}>", "parked/langgraph", LV="unknown", reasons={"LV": "`x` hides"})
        for n in range(12)
    )
    cause = Cause("gone", "It is gone", "Keep it.")
    results = with_row(make.results(*trials, *doubted), causes=(cause,))
    page = show(results)
    expect(page.locator("h1")).to_have_text(
        "Unsafe: the new code strands 2 of 15 unfinished threads"
    )
    expect(page.locator(".not-checked p")).to_have_text("Unknown, 12 threads: x hides")
    listed = page.locator(".not-checked pre").text_content()
    assert listed.splitlines() == [f"<u{n}>" for n in range(12)]
    for text in (
        explained(results),
        render_markdown(results),
        summary(results, width=99, color=False),
    ):
        for phrase in ("Stranded, 2 threads", "t0, t1", "Fix: Keep it.", "Unknown, 12 threads"):
            assert phrase in text
        assert not re.search("trial|violation|LV", text)
    assert b"2 stranded" in dict(badge_files(results))["parked_langgraph.json"]
    expect(page.locator(".cause pre")).to_have_text("t0\nt1")
    show(Results(FORMAT, (TargetResult("parked/langgraph"),), ()))
    expect(page.locator("h1")).to_have_text("Safe: no thread is unfinished")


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
    expect(page.locator("tr.offending")).to_have_count(2 * page.locator("#view .message").count())
    expect(page.locator("tr.gap").first).to_contain_text("left out; results.json has them")
    expect(page.locator("#view")).to_contain_text("results.json has 38 more findings")
