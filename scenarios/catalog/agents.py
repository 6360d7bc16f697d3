"""Scenarios for tool-calling agents. Their ids are public."""

from dataclasses import replace

from resume_conformance.scenarios.catalog.core import ANSWERS, RESUMES
from resume_conformance.scenarios.faults import Aftermath, Fault, Judged
from resume_conformance.scenarios.graph.agent import HANDOFF, SUB_AGENT, agent_workflow
from resume_conformance.scenarios.graph.workflow import Turn, Workflow
from resume_conformance.scenarios.scenario import Scenario


def _turns(*calls: str) -> Workflow:
    """Each text has the calls of one turn. A last turn, with the model's last words, is added."""
    turns = (*calls, "")
    return agent_workflow(Turn(f"turn{n}", tuple(c.split())) for n, c in enumerate(turns, 1))


def _delegating(*calls: str) -> Workflow:
    inner = (Turn(f"inner{n}", tuple(c.split()), True) for n, c in enumerate((*calls, ""), 1))
    outer = Turn("turn1", ("charge",)), Turn("turn2", (SUB_AGENT,))
    return agent_workflow((*outer, *inner, Turn("turn3")))


def _team(first: tuple[str, ...], second: str) -> Workflow:
    """The calls of each turn of the first agent, and those of the second agent's one turn."""
    turns = (Turn(f"turn{n}", tuple(calls.split())) for n, calls in enumerate(first, 1))
    return agent_workflow((*turns, Turn("inner1", (second,), True), Turn("inner2", (), True)))


_NO_APPROVAL, _BASE = _turns("charge", "notify"), _turns("charge", "send")
_CO: tuple[Judged, ...] = ("CO",)
_CV: tuple[Judged, ...] = ("CV",)
_EO: tuple[Judged, ...] = ("EO",)
_HARMS: tuple[tuple[str, str, Aftermath], ...] = (
    ("damaged-checkpoint", "the newest checkpoint is cut short", "cut"),
    ("empty-checkpoint", "the newest checkpoint is emptied", "empty"),
    ("missing-store", "the store is lost", "erase"),
)


def _agent(
    name: str,
    summary: str,
    judges: tuple[Judged, ...],
    *faults: Fault,
    on: Workflow = _BASE,
    declines: tuple[str, ...] = (),
) -> Scenario:
    return Scenario(f"agent/{name}", summary, on, faults, judges, declines)


AGENT_CLEAN = _agent("clean", "No approval and no fault.", _EO, on=_NO_APPROVAL)

AGENTS = (
    AGENT_CLEAN,
    _agent("approve", "The run parks and is killed, and a new process says yes.", ANSWERS),
    _agent(
        "reject",
        "The run parks and is killed, and a new process says no.",
        ANSWERS,
        declines=("send",),
    ),
    _agent(
        "kill-in-tool",
        "Killed in charge, after its effect.",
        RESUMES,
        Fault("kill-during-call", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "kill-in-model",
        "Killed in the model request that follows charge.",
        RESUMES,
        Fault("kill-on-entry", "turn2"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "kill-after-reply",
        "Killed in send, and recovered without the answer being given again.",
        ANSWERS,
        Fault("kill-during-call", "send"),
    ),
    _agent(
        "kill-after-send",
        "Killed in the model request that follows send.",
        ANSWERS,
        Fault("kill-on-entry", "turn3"),
    ),
    _agent(
        "lagging-store",
        "Store writes land only when the run waits for them; killed after charge's response.",
        _EO,
        Fault("lagging-store", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "lagging-start",
        "The same from the first write on, so a save in the background always loses its race.",
        _EO,
        Fault("lagging-start", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "model-fails",
        "The model request that follows charge gets a 500, once.",
        RESUMES,
        Fault("model-error", "turn2"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "stream-cut",
        "The model's stream ends cleanly inside its call of charge, once.",
        _EO,
        Fault("stream-cut", "turn1"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "stream-dropped",
        "The connection to the model drops inside its streamed call of charge, once.",
        _EO,
        Fault("stream-dropped", "turn1"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "model-outage",
        "After charge, the model is down for as long as its client tries; the framework retries.",
        RESUMES,
        Fault("model-outage", "turn2"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "token-limit",
        "The model runs out of tokens inside its call of charge, once.",
        _EO,
        Fault("token-limit", "turn1"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "token-limit-streamed",
        "The model runs out of tokens inside its streamed call of charge, once.",
        _EO,
        Fault("token-limit-streamed", "turn1"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "duplicate-start",
        "The first message arrives again, on the same thread, while send waits.",
        ("EO", "CO"),
        Fault("start-while-parked"),
    ),
    _agent(
        "breakpoint",
        "send waits at a static breakpoint; the run is recovered, and released afterwards.",
        _CO,
        Fault("recover-at-breakpoint", "send"),
        on=agent_workflow(_turns("send").turns, breakpoint=True),
    ),
    _agent(
        "isolated-replies",
        "2 processes that share only the store say yes at once.",
        _CO,
        Fault("isolated-replies", "send", count=2),
    ),
    _agent(
        "duplicate-reply",
        "The same yes arrives again after the run has ended.",
        _CO,
        Fault("duplicate-reply", "send"),
    ),
    _agent(
        "late-reply",
        "A second yes arrives while the first one's send is held.",
        _CO,
        Fault("late-reply", "send"),
    ),
    *(
        _agent(
            f"racing-replies-{count}",
            f"{count} processes say yes at once.",
            _CO,
            Fault("racing-replies", "send", count=count),
        )
        for count in (2, 16)
    ),
    _agent("conflicting-replies", "A yes races a no.", _CO, Fault("conflicting-replies", "send")),
    _agent(
        "mixed-turn",
        "One turn calls charge and send, and only send needs approval.",
        ANSWERS,
        on=_turns("charge send"),
    ),
    _agent(
        "two-approvals",
        "One turn calls two tools, which are answered yes and no.",
        ANSWERS,
        on=_turns("send refund"),
        declines=("refund",),
    ),
    _agent(
        "same-tool-twice",
        "One turn calls one tool twice, and is answered yes and no.",
        ANSWERS,
        on=_turns("send_a send_b"),
        declines=("send_b",),
    ),
    _agent(
        "partial-answer",
        "Only one of two approvals is answered at first.",
        ANSWERS,
        Fault("partial-answer", "send"),
        on=_turns("send refund"),
    ),
    _agent(
        "stale-reply",
        "The first yes arrives again while the next turn's call waits.",
        _CO,
        Fault("duplicate-reply", "send_a"),
        on=_turns("send_a", "send_b"),
    ),
    _agent(
        "edited-arguments",
        "The answer changes send's arguments; killed in send.",
        ANSWERS,
        Fault("edit-arguments", "send"),
        Fault("kill-during-call", "send"),
    ),
    _agent(
        "edited-arguments-no-crash",
        "The answer changes send's arguments.",
        ANSWERS,
        Fault("edit-arguments", "send"),
    ),
    _agent(
        "new-message",
        "Killed in charge, after its effect; then the user just writes again.",
        _EO,
        Fault("kill-then-message", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "sigterm",
        "SIGTERM in charge, after its effect; the process cleans up, and the run is recovered.",
        RESUMES,
        Fault("sigterm-in-call", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "cancelled",
        "The run is cancelled in charge, after its effect; then the user writes again.",
        _EO,
        Fault("cancel-then-message", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "stream-closed",
        "The run's stream is closed in charge, after its effect; then the user writes again.",
        _EO,
        Fault("close-then-message", "charge"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "message-after-yes",
        "After a yes and the run's end, the user writes again.",
        ANSWERS,
        Fault("message-after-end"),
    ),
    _agent(
        "fork",
        "After a yes, the run is taken back to the approval and answered no, twice.",
        ("FD",),
        Fault("fork", "send"),
        on=_turns("send"),
    ),
    _agent(
        "invalid-arguments",
        "The model gives charge a list for a text, once.",
        _CV,
        Fault("invalid-state", "turn1"),
        on=_NO_APPROVAL,
    ),
    *(
        _agent(
            name,
            f"Killed in the model request that follows charge, and {harm}.",
            _CV,
            Fault("kill-on-entry", "turn2", then=then),
            on=_NO_APPROVAL,
        )
        for name, harm, then in _HARMS
    ),
    _agent(
        "reply-to-missing-run",
        "The store is gone when the yes arrives.",
        ("CV", "CO"),
        Fault("reply-to-missing-run", "send"),
    ),
    _agent(
        "reply-to-damaged-run",
        "The newest checkpoint is cut short when the yes arrives.",
        ("CV", "CO"),
        Fault("reply-to-damaged-run", "send"),
    ),
    _agent(
        "cloned-recovery",
        "Killed in notify; the store is copied, and each copy is recovered.",
        ("RD",),
        Fault("kill-during-call", "notify", then="copy"),
        on=_NO_APPROVAL,
    ),
    _agent(
        "mcp-approve",
        "A tool on an MCP server needs approval, and gets a yes.",
        ANSWERS,
        on=replace(_BASE, mcp=True),
    ),
    _agent(
        "mcp-reject",
        "A tool on an MCP server needs approval, and gets a no.",
        ANSWERS,
        on=replace(_BASE, mcp=True),
        declines=("send",),
    ),
    _agent(
        "mcp-kill-in-tool",
        "Killed in a tool on an MCP server, after its effect.",
        RESUMES,
        Fault("kill-during-call", "charge"),
        on=replace(_NO_APPROVAL, mcp=True),
    ),
    _agent(
        "kill-after-handoff",
        "One agent charges and hands off; killed in the second agent's first model request.",
        RESUMES,
        Fault("kill-on-entry", "inner1"),
        on=_team(("charge", HANDOFF), "notify"),
    ),
    _agent(
        "approval-before-handoff",
        "The first agent's call needs approval, and its next turn hands off.",
        ANSWERS,
        on=_team(("send", HANDOFF), "notify"),
    ),
    _agent(
        "approval-beside-handoff",
        "One turn has both a call that needs approval and the handoff.",
        ANSWERS,
        on=_team((f"send {HANDOFF}",), "notify"),
    ),
    _agent(
        "approval-after-handoff",
        "One agent charges and hands off, and the second agent's call needs approval.",
        ANSWERS,
        on=_team(("charge", HANDOFF), "send"),
    ),
    _agent(
        "sub-agent",
        "The approval is asked inside an agent that another one called.",
        ANSWERS,
        on=_delegating("send"),
    ),
    _agent(
        "sub-agent-twice",
        "That inner agent asks for two approvals in a row.",
        ANSWERS,
        on=_delegating("send", "refund"),
    ),
)
