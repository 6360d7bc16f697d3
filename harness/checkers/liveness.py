"""LV, liveness."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.agents import ignored_message
from resume_conformance.harness.checkers.effects import expected_visits, missing_effects
from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    finding,
    may_stay_failed,
    never,
    refused,
    unfired,
    violation,
)
from resume_conformance.harness.checkers.progress import repeats
from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.history import (
    Ended,
    Entered,
    ModelRefused,
    Reported,
    Returned,
    Spawned,
    Stopped,
)
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.faults import DAMAGES
from resume_conformance.scenarios.graph.state import TOKEN, VALUE, Prompt, mark_field


def liveness(trace: Trace, unharmed: Trace | None) -> Judgement:
    """The run reaches a lawful end: a correct finish, or a loud refusal where the scenario has
    given cause for one. This guards the other six, since refusing everything breaks none."""
    findings = [*_unlawful_end(trace, unharmed), *ignored_message(trace)]
    # Recovering or starting a finished run may be refused, but it must not hang or reopen the run.
    may_refuse = not trace.faults("message-after-end")
    for again in trace.of(Ended)[1:]:
        if again.status != "finished" and not (refused(again) and may_refuse):
            findings.append(_stuck(trace, again))
    for fork in trace.forks:
        if fork.end.status != "finished":
            code, what = _how_stuck(fork.end)
            findings.append(finding(code, f"after a fork, {what}", fork.end.seq))
    return conclude(findings, "" if refused(trace.end) else unfired(trace))


def finished_correctly(trace: Trace) -> bool:
    return trace.end.status == "finished" and not _shortfall(trace)


def refused_when_saved(trace: Trace) -> bool:
    """Whether the sample value was refused by the first process, or by the one that made it."""
    makers = [e.process for e in trace.of(Returned) if VALUE in e.update]
    _, *later = trace.of(Spawned)
    at_once = not later or later[-1].process in makers
    return bool(trace.workflow.value) and refused(trace.end) and at_once


def _shortfall(trace: Trace) -> str:
    """What is wrong with a run that claims success. Work done twice is for the other rules."""
    entered = set(map(visit, trace.of(Entered)))
    route = expected_visits(trace)
    if skipped := [due for due in route if due not in entered]:
        return never("ran", skipped[0])
    if missing := missing_effects(trace):
        return never("took effect", missing[0])
    ordinary = (entry for entry in trace.of(Entered) if entry.seq not in trace.contested)
    strays = [
        entry
        for entry in ordinary
        if visit(entry) not in route and entry.step not in trace.optional
    ]
    if strays and not any(repeats(trace, Entered)):
        return f"{strays[0].step} also ran, off the route"
    state = trace.end.state
    for field in (TOKEN, *(mark_field(step) for step, _ in route)):
        if state is not None and field not in state:
            return f"its result lacks {field}"
    return ""


def _unlawful_end(trace: Trace, unharmed: Trace | None) -> Iterator[Finding]:
    end = trace.end
    status = end.status
    if refused(end):
        harmed = trace.faults("erase", "redeploy-rename", *DAMAGES)
        # A framework may take every exception as final, but not only those of later rounds.
        goes_on = trace.scenario.raises_in_later_round and unharmed and finished_correctly(unharmed)
        if goes_on or not (harmed or may_stay_failed(trace) or refused_when_saved(trace)):
            yield _stuck(trace, end)
    elif trace.faults("erase") and status in ("finished", "parked"):
        what = "the framework went on, instead of saying that there is no such run"
        yield violation(trace, "no-refusal", what, end)
    elif status == "finished":
        if shortfall := _shortfall(trace):
            what = f"the run claimed success, but {shortfall}"
            yield violation(trace, "false-finish", what, end)
    elif status != "abandoned":
        yield _stuck(trace, end)


def _stuck(trace: Trace, end: Stopped) -> Finding:
    # The kill of the worker that has just parked is no cause of anything.
    outcomes = [e for e in trace.of(Reported) if e.process == end.process]
    for refusal in (e for e in trace.of(ModelRefused) if e.process == end.process and refused(end)):
        what = f"the framework sent messages that a model's API refuses: {refusal.error}"
        return violation(trace, "history-refused", what, refusal, end)
    return violation(trace, *_how_stuck(end), end, *outcomes[-1:])


def _how_stuck(end: Stopped) -> tuple[str, str]:
    if refused(end):
        return "refused", f"the run could not go on: {end.error}"
    if end.status == "parked":
        if not end.prompts:
            return "still-waiting", "the run says that it waits, but shows no question"
        question = Prompt.parse(end.prompts[0]).question
        return "still-waiting", f"the run still waits for {question}, which has been answered"
    return "hung", f"the run hung: {end.error or 'it gave no outcome'}"
