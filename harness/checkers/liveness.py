"""LV, liveness."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.effects import expected_visits, missing_effects
from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    may_stay_failed,
    never,
    refused,
    unfired,
    violation,
)
from resume_conformance.harness.checkers.progress import repeats
from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.history import Event
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.faults import DAMAGES
from resume_conformance.scenarios.graph.state import TOKEN, VALUE, Prompt, mark_field


def liveness(trace: Trace) -> Judgement:
    """The run reaches a lawful end: a correct finish, or a loud refusal where the scenario has
    given cause for one. This guards the other six, since refusing everything breaks none."""
    findings = list(_unlawful_end(trace))
    # Recovering a finished run may be refused, but it must not hang or reopen the run.
    for again in trace.of("end")[1:]:
        if again.detail["status"] != "finished" and not refused(again):
            findings.append(_stuck(trace, again))
    for fork in trace.forks:
        if fork.end.detail["status"] != "finished":
            code, what = _how_stuck(fork.end)
            findings.append(Finding("LV", code, f"after a fork, {what}", (fork.end.seq,)))
    return conclude(findings, "" if refused(trace.end) else unfired(trace))


def finished_correctly(trace: Trace) -> bool:
    return trace.end.detail["status"] == "finished" and not _shortfall(trace)


def refused_when_saved(trace: Trace) -> bool:
    """Whether the sample value was refused by the first process, or by the one that made it."""
    makers = [e.process for e in trace.of("return") if VALUE in e.detail["update"]]
    _, *later = trace.of("spawn")
    at_once = not later or later[-1].process in makers
    return bool(trace.workflow.value) and refused(trace.end) and at_once


def _shortfall(trace: Trace) -> str:
    """What is wrong with a run that claims success. Work done twice is for the other rules."""
    entered = set(map(visit, trace.of("enter")))
    route = expected_visits(trace)
    if skipped := [due for due in route if due not in entered]:
        return never("ran", skipped[0])
    if missing := missing_effects(trace):
        return never("took effect", missing[0])
    ordinary = (entry for entry in trace.of("enter") if entry.seq not in trace.contested)
    strays = [entry for entry in ordinary if visit(entry) not in route]
    if strays and not any(repeats(trace, "enter")):
        return f"{strays[0].step} also ran, off the route"
    state = trace.end.detail.get("state")
    for field in (TOKEN, *(mark_field(step) for step, _ in route)):
        if state is not None and field not in state:
            return f"its result lacks {field}"
    return ""


def _unlawful_end(trace: Trace) -> Iterator[Finding]:
    end = trace.end
    status = end.detail["status"]
    if refused(end):
        harmed = trace.faults("erase", *DAMAGES)
        if not (harmed or may_stay_failed(trace) or refused_when_saved(trace)):
            yield _stuck(trace, end)
    elif trace.faults("erase") and status in ("finished", "parked"):
        what = "the framework went on, instead of saying that there is no such run"
        yield violation(trace, "LV", "no-refusal", what, end)
    elif status == "finished":
        if shortfall := _shortfall(trace):
            what = f"the run claimed success, but {shortfall}"
            yield violation(trace, "LV", "false-finish", what, end)
    elif status != "abandoned":
        yield _stuck(trace, end)


def _stuck(trace: Trace, end: Event) -> Finding:
    # The kill of the worker that has just parked is no cause of anything.
    outcomes = [e for e in trace.of("outcome") if e.process == end.process]
    return violation(trace, "LV", *_how_stuck(end), end, *outcomes[-1:])


def _how_stuck(end: Event) -> tuple[str, str]:
    detail = end.detail
    if refused(end):
        return "refused", f"the run could not go on: {detail['error']}"
    if detail["status"] == "parked":
        if "prompts" not in detail:
            return "still-waiting", "the run says that it waits, but shows no question"
        question = Prompt.parse(detail["prompts"][0]).question
        return "still-waiting", f"the run still waits for {question}, which has been answered"
    return "hung", f"the run hung: {detail.get('error', 'it gave no outcome')}"
