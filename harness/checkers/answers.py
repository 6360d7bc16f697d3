"""CO, consume once."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from resume_conformance.harness.checkers.agents import (
    invented_results,
    lost_results,
    wrong_approvals,
)
from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    refused,
    unfinished,
    violation,
)
from resume_conformance.harness.checkers.liveness import finished_correctly
from resume_conformance.harness.checkers.progress import finished_steps
from resume_conformance.harness.checkers.trace import Trace, answered, is_odd, visit
from resume_conformance.reports.history import (
    Ended,
    Entered,
    Reported,
    Returned,
    Spawned,
    Stopped,
    TypedEvent,
)
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.faults import DAMAGES
from resume_conformance.scenarios.graph.links import Visit, route
from resume_conformance.scenarios.graph.state import TOKEN, Prompt, answer_field

# A question's name and its round.
Asking = tuple[str, int]


def consume_once(trace: Trace, unharmed: Trace | None) -> Judgement:
    """One question takes one answer. A gated step is never entered without one, nor by a
    duplicate or a losing racer, and an answer that it has seen is neither lost nor replaced.
    It is judged on entries, since the key would hide a double consumption."""
    if trace.workflow.turns:
        wrong = [*wrong_approvals(trace), *lost_results(trace, contested=True)]
        wrong += invented_results(trace)
    else:
        wrong = list(_wrong_entries(trace))
    findings = [*wrong, *_consumed_twice(trace), *_lost_answers(trace)]
    return conclude(findings, _untested(trace, unharmed))


def _untested(trace: Trace, unharmed: Trace | None) -> str:
    if not (trace.faults("erase") or (trace.faults(*DAMAGES) and refused(trace.end))):
        gated = any(_gates(trace, entry) for entry in trace.of(Entered))
        gated |= any(False in spawn.decisions.values() for spawn in trace.of(Spawned))
        return unfinished(trace) or ("" if gated else "no step after a question was entered")
    # With the store gone or damaged, it is enough that the answer set nothing going.
    if refused(trace.end):
        sound = unharmed and finished_correctly(unharmed)
        return "" if sound else "an answer fails even with the store in place"
    return "" if trace.end.status == "parked" else unfinished(trace)


def _gates(trace: Trace, entry: Entered) -> list[Asking]:
    """The questions that were asked directly before an entry."""
    earlier = trace.before.get(visit(entry), ())
    if len(earlier) > 1:
        # Of the routes that merge here, only one was taken.
        taken = set(route(trace.workflow.blocks, entry.state))
        entered = taken & set(map(visit, trace.of(Entered)))
        earlier = tuple(v for v in earlier if v in entered)
    return [(q, round_) for step, round_ in earlier for q in trace.workflow.steps[step].asks]


def _wrong_entries(trace: Trace) -> Iterator[Finding]:
    given: dict[Asking, dict[str, Spawned]] = defaultdict(dict)
    for event in trace.events:
        if isinstance(event, Spawned) and event.answer:
            given[answered(event)[:2]][event.answer] = event
        elif isinstance(event, Entered):
            for asking in _gates(trace, event):
                yield from _wrong_entry(trace, event, asking[0], given[asking])


def _wrong_entry(
    trace: Trace, entry: Entered, question: str, given: dict[str, Spawned]
) -> Iterator[Finding]:
    state = entry.state
    seen = state.get(answer_field(question))
    if trace.workflow.askers[question].breakpoint:
        if not given:
            what = f"{entry.step} ran, though nobody had released its breakpoint"
            yield violation(trace, "unanswered-entry", what, entry)
    elif not seen:
        what = f"{entry.step} ran with no answer to {question}"
        yield violation(trace, "unanswered-entry", what, entry)
    elif is_odd(seen) or seen not in given:
        asked = f"{question} in round {entry.round + 1}" if entry.round else question
        what = f"{_quoted(seen)} was taken as the answer to {asked}, and {entry.step} ran on it"
        yield violation(trace, "answer-strayed", what, entry)
    elif state.get(TOKEN, "") != answered(given[seen]).draft:
        what = f"{entry.step} acted on a draft other than the one that {question} had shown"
        yield violation(trace, "draft-swapped", what, given[seen], entry)


def _consumed_twice(trace: Trace) -> Iterator[Finding]:
    gated: dict[Visit, list[Entered]] = defaultdict(list)
    last_round = dict(trace.before.keys())
    for recorded in trace.of(Entered):
        # A duplicate may run a loop's last round again, on the state that has counted it.
        entry = replace(recorded, round=min(recorded.round, last_round[recorded.step]))
        if _gates(trace, entry) and not trace.asks(entry):
            gated[visit(entry)].append(entry)
    for (step, _), entries in gated.items():
        extra = [
            entry
            for earlier, entry in pairwise(entries)
            if (entry.seq in trace.contested and not _left_in_doubt(trace, earlier, entry))
            or _for_no_reason(trace, earlier, entry)
        ]
        if extra:
            what = f"one question let {step} run {len(extra) + 1} times"
            yield violation(trace, "consumed-twice", what, entries[0], *extra)


def _for_no_reason(trace: Trace, entry: Entered, again: Entered) -> bool:
    """Whether one process entered a step again after it had returned, with no fault so far."""
    returns = (e for e in trace.of(Returned) if entry.seq < e.seq < again.seq)
    return (
        entry.process == again.process
        and any(visit(each) == visit(entry) for each in returns)
        and not any(strike.seq < again.seq for strike in trace.strikes)
    )


def _left_in_doubt(trace: Trace, entry: Entered, again: TypedEvent) -> bool:
    """Whether a fault cut the step short. A reply that is sent afterwards may take it up."""
    sent = trace.contested[again.seq]
    strikes = [strike for strike in trace.strikes if entry.seq < strike.seq < sent.seq]
    finished = finished_steps(trace).get(visit(entry), again)
    return any(strike.seq < finished.seq for strike in strikes)


def _lost_answers(trace: Trace) -> Iterator[Finding]:
    # A racer may report a question that another has answered since, and an executor one whose
    # answer it has yet to read. So only the last word of an ordinary process counts.
    last_words = {e.process: e.seq for e in trace.of(Reported)}
    reports = set(last_words.values()) - set(trace.contested)
    seen: dict[Asking, Entered] = {}
    for event in trace.events:
        if isinstance(event, Entered):
            for asking in _gates(trace, event):
                yield from _replaced(trace, seen.setdefault(asking, event), asking[0], event)
        elif isinstance(event, Stopped) and (isinstance(event, Ended) or event.seq in reports):
            for prompt in map(Prompt.parse, event.prompts):
                if entry := seen.get(prompt[:2]):
                    what = f"{prompt.question} was asked again, though {entry.step} had its answer"
                    yield violation(trace, "answer-lost", what, entry, event)
    if trace.end.state is not None:
        # The result holds only the last round's answer.
        for question, entry in {q: entry for (q, _), entry in seen.items()}.items():
            yield from _replaced(trace, entry, question, trace.end)


def _replaced(
    trace: Trace, first: Entered, question: str, later: Entered | Ended
) -> Iterator[Finding]:
    was, now = ((e.state or {}).get(answer_field(question)) for e in (first, later))
    if was and was != now:
        fate = f"became {_quoted(now)}" if now else "went missing"
        what = f"{first.step} acted on {_quoted(was)}, which then {fate}"
        yield violation(trace, "answer-replaced", what, first, later)


def _quoted(answer: Any) -> str:
    return str(answer["repr"]) if is_odd(answer) else f'"{answer}"'
