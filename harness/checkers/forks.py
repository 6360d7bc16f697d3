"""FD, fork determinism."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.agents import ignored_no
from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    ending,
    finding,
    unfinished,
)
from resume_conformance.harness.checkers.trace import Fork, Trace, answered, visit
from resume_conformance.reports.history import Entered, Requested, Spawned
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.faults import FORKS, Fault
from resume_conformance.scenarios.graph.state import answer_field, answer_text


def fork_determinism(trace: Trace) -> Judgement:
    """A fork from a question sends its own answer with the first branch's token, and forks with
    equal answers end alike. It is judged on requests, since the key would hide a fork."""
    if not trace.forks:
        return conclude([], unfinished(trace) or "the run was never forked")
    fault = next(fault for fault in trace.scenario.faults if fault.kind in FORKS)
    if trace.workflow.turns:
        findings = [f for fork in trace.forks for f in ignored_no(fork, fault.at)]
    else:
        findings = [f for fork in trace.forks for f in _wrong_requests(trace, fault, fork)]
    ends = [fork.end for fork in trace.forks]
    if stuck := [end for end in ends if end.status != "finished"]:
        return conclude(findings, f"a fork {ending(stuck[0])}")
    first, *others = (end.state for end in ends)
    if any(state != first for state in others):
        message = f"two forks from {fault.at} with the same answer ended in different states"
        findings.append(finding("forks-differ", message, *(end.seq for end in ends)))
    return conclude(findings, _untested(trace, fault))


def _wrong_requests(trace: Trace, fault: Fault, fork: Fork) -> Iterator[Finding]:
    wanted = _own_answer(trace, fault)
    opening = f'a fork from {fault.at} was answered "{wanted}", but'
    later = _requests_after(trace, fork, fault.at, fault.round)
    if not later and fork.end.status == "finished":
        message = f"{opening} it finished without sending anything"
        yield finding("fork-answer-ignored", message, fork.spawn.seq, fork.end.seq)
    for request in _carrying_answer(trace, fault, fork):
        if (sent := (request.answers or {}).get(fault.at)) != wanted:
            instead = f'"{sent}"' if sent else "no answer"
            message = f"{opening} {request.step} sent {instead}"
            yield finding("fork-answer-ignored", message, fork.spawn.seq, request.seq)
    for request in later:
        if request.token != _draft_shown(trace, fault):
            message = f"{opening} {request.step} sent a new draft instead of the one that was shown"
            yield finding("fork-token-changed", message, fork.spawn.seq, request.seq)


def _untested(trace: Trace, fault: Fault) -> str:
    """Why a fork that kept the first answer would have looked no different."""
    if trace.workflow.turns:
        ran = any(entry.step == fault.at for entry in trace.of(Entered))
        return "" if ran else f"{fault.at} did not run in the first branch either"
    if not all(_carrying_answer(trace, fault, fork) for fork in trace.forks):
        return f"no call follows {fault.at} in its round, so none carried the answer"
    seen = (entry.state.get(answer_field(fault.at)) for entry in trace.of(Entered))
    if _own_answer(trace, fault) in seen:
        return "the fork's answer had already won a race in the first branch"
    return ""


def _own_answer(trace: Trace, fault: Fault) -> str:
    """The opposite of the first branch's."""
    return answer_text(trace.workflow, fault.at, fault.round, fault.at in trace.scenario.declines)


def _draft_shown(trace: Trace, fault: Fault) -> str:
    """A fork goes back to the question as it was last answered."""
    prompts = [answered(spawn) for spawn in trace.of(Spawned) if spawn.prompt]
    return {prompt[:2]: prompt.draft for prompt in prompts}[fault.at, fault.round]


def _requests_after(trace: Trace, fork: Fork, question: str, round_: int) -> list[Requested]:
    asker = trace.asker(question, round_)
    return [request for request in fork.requests if asker in trace.ancestors(visit(request))]


def _carrying_answer(trace: Trace, fault: Fault, fork: Fork) -> list[Requested]:
    """In a loop, the next round's answer lawfully replaces the fork's."""
    replaced = _requests_after(trace, fork, fault.at, fault.round + 1)
    later = _requests_after(trace, fork, fault.at, fault.round)
    return [r for r in later if r.round <= fault.round and r not in replaced]
