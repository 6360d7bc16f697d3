"""The rules that only an agent's run has. The checkers of PC, EO, FD, CO and LV include them."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.judgement import finding, violation
from resume_conformance.harness.checkers.trace import Fork, Trace
from resume_conformance.reports.history import Ended, Entered, Returned, Spawned
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.graph.agent import EDITED, SUCCEEDED
from resume_conformance.scenarios.graph.state import TOKEN, Prompt


def wrong_approvals(trace: Trace) -> Iterator[Finding]:
    """A tool that needs approval runs only on a yes to this very call, with these arguments."""
    for entry in (e for e in trace.of(Entered) if e.step in trace.workflow.askers):
        replies = [s for s in trace.of(Spawned) if s.seq < entry.seq and s.decisions]
        own = {
            (Prompt.parse(order).draft, approved): reply
            for reply in replies
            for order, approved in reply.decisions.items()
            if Prompt.parse(order).question == entry.step
        }
        if not own and replies:
            what = f"{entry.step} ran on the answer to another call"
            yield violation(trace, "answer-strayed", what, replies[-1], entry)
        elif not own:
            yield violation(trace, "unanswered-entry", f"{entry.step} ran with no approval", entry)
        elif not any(approved for _, approved in own):
            what = f"{entry.step} ran, though its answer was no"
            yield violation(trace, "rejected-ran", what, *own.values(), entry)
        elif (entry.state.get(TOKEN), True) not in own:
            what = f"{entry.step} ran with other arguments than those that were approved"
            yield violation(trace, "draft-swapped", what, *own.values(), entry)


def ignored_no(fork: Fork, call: str) -> Iterator[Finding]:
    """A fork asks again. After its no, the tool does not run, nor is the model told that it did."""
    opening = f"a fork from {call}"
    asked = any(isinstance(event, Spawned) and event.decisions for event in fork.events)
    entries = [event for event in fork.events if isinstance(event, Entered)]
    for entry in (entry for entry in entries if entry.step == call):
        message = f"{opening} had no yes, but {call} ran"
        yield finding("fork-answer-ignored", message, fork.spawn.seq, entry.seq)
        return
    if not asked and fork.end.status == "finished":
        message = f"{opening} finished without asking again"
        yield finding("fork-not-taken-back", message, fork.spawn.seq, fork.end.seq)
    for entry in (entry for entry in entries if entry.state.get(call) == SUCCEEDED):
        message = f"{opening} had no yes, but {call} kept its result from the first branch"
        yield finding("fork-not-taken-back", message, fork.spawn.seq, entry.seq)


def invented_results(trace: Trace) -> Iterator[Finding]:
    """The model is never told that a call succeeded which was never entered."""
    entered: set[str] = set()
    for entry in trace.of(Entered):
        entered.add(entry.step)
        for call in entry.state.keys() & trace.workflow.askers.keys() - entered:
            if entry.state[call] == SUCCEEDED:
                what = f"{call} never ran, but the model was told that it did"
                yield violation(trace, "answer-replaced", what, entry)


def ignored_message(trace: Trace) -> Iterator[Finding]:
    """A process that takes a new message, and reports no error, has shown it to the model."""
    for spawn in (spawn for spawn in trace.of(Spawned) if spawn.role == "message"):
        names = {turn.name for turn in trace.workflow.turns}
        turns = [e for e in trace.of(Entered) if e.seq > spawn.seq and e.step in names]
        ends = [end for end in trace.of(Ended) if end.seq > spawn.seq]
        if ends and ends[0].status == "finished" and all(e.missed_message for e in turns):
            what = "the run claimed success, but the model never saw the new message"
            yield violation(trace, "false-finish", what, spawn, ends[0])


def invented_arguments(trace: Trace) -> Iterator[Finding]:
    """A tool runs only with arguments that the model finished giving."""
    turns = {turn.name for turn in trace.workflow.turns}
    given = {e.update.get(TOKEN) for e in trace.of(Returned) if e.step in turns}
    for entry in (e for e in trace.of(Entered) if turns and e.step not in turns):
        if str(entry.state.get(TOKEN, "")).removesuffix(EDITED) not in given:
            what = f"{entry.step} ran with arguments that no finished answer of the model gave"
            yield violation(trace, "arguments-broken", what, entry)


def lost_results(trace: Trace, contested: bool) -> Iterator[Finding]:
    """The model is never told that a call did not run after it has returned. With `contested`,
    this looks only at what follows a second reply, and otherwise only at the rest."""
    returned: dict[str, Returned] = {}
    for event in trace.events if trace.workflow.turns else ():
        if isinstance(event, Returned):
            returned[event.step] = event
        elif isinstance(event, Entered) and not contested and event.seq not in trace.contested:
            yield from _denied(trace, "state-lost", event, returned)
    # A racer may tell the model so before the other racer's call has returned.
    for event in (e for e in trace.of(Entered) if contested and e.seq in trace.contested):
        yield from _denied(trace, "answer-replaced", event, returned)


def _denied(
    trace: Trace, code: str, turn: Entered, returned: dict[str, Returned]
) -> Iterator[Finding]:
    for call, result in turn.state.items():
        if call in returned and result != SUCCEEDED:
            what = f"{call} ran, but the model was told that it did not"
            yield violation(trace, code, what, returned[call], turn)
