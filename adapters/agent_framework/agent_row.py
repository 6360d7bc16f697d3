"""The row of Agent Framework's agent, and the known causes of its findings."""

from dataclasses import replace

from resume_conformance import Known
from resume_conformance.adapters.agent_framework.fixed_issues import (
    ANSWER_REUSED,
    INPUT_UNSAVED,
    TURNS_DROPPED,
)
from resume_conformance.adapters.agent_framework.known_issues import RACING
from resume_conformance.adapters.agent_target import agent_target

_SCRIPT = "examples/reproductions/agent_framework_agent_session.py"
_KNOWN = (
    Known(
        ["CO"],
        "Hold a lock of your own on the session's id, from the store's get until its set.",
        codes=["consumed-twice", "answer-replaced"],
        id="agent-framework-session-overlap",
        since="agent-framework-core 1.13.0, the first with this store",
        title="Answers to an agent that overlap each run the tool",
        explanation="""Each request works on its own copy of the session, and runs the tool. The
        docstring of `FileSessionStore` says that the last writer wins. We found no report of
        this.""",
        example="agent/racing-replies-2",
        reproduction=_SCRIPT,
    ),
    Known(
        ["LV"],
        "While an approval request is open, refuse or hold back each new message.",
        codes=["history-refused"],
        faults=["start-while-parked"],
        id="agent-framework-message-while-waiting",
        title="A message spoils a session that waits for an approval",
        explanation="""The model is called without the call that waits, and asks for that tool anew.
        Once the new request is approved, its tool runs. The model is then sent the older call with
        no result, which OpenAI's API refuses with a 400. A retried first request does this too.""",
        example="agent/duplicate-start",
        reproduction=_SCRIPT,
    ),
    Known(
        ["LV"],
        "Keep the ids of the open approval requests, and drop an answer to any other.",
        codes=["history-refused"],
        faults=["duplicate-reply"],
        id="agent-framework-stale-answer",
        since="agent-framework-core 1.15.0",
        title="A stale answer spoils a session that waits for another",
        explanation="""The stale answer is ignored with a warning, but the model is still called,
        without the call that waits, and asks for that tool anew. Once the new request is approved,
        its tool runs. The model is then sent the older call with no result, which OpenAI's API
        refuses with a 400. We found no report of this.""",
        example="agent/stale-reply",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number.",
        faults=["*-then-message"],
        id="agent-framework-run-unsaved",
        since="agent-framework-core 1.0.0, the first stable release",
        title="A crash or a cancel loses an agent's whole run",
        explanation="""The session is saved after a run. When the user writes again after a crash,
        the model cannot know that a tool has run, and calls it again with a new id. We found no
        report of this.""",
        example="agent/new-message",
        reproduction=_SCRIPT,
    ),
)
_CALL_SAVED_ALONE = Known(
    ["LV"],
    "Before you send a message, give each call in the history that has no result an error as one.",
    codes=["history-refused"],
    faults=["*-then-message"],
    id="agent-framework-call-saved-alone",
    title="With a save after each model call, a crash or a cancel in a tool spoils the session",
    explanation="""With `require_per_service_call_history_persistence`, the model's call is saved
    before its tool runs, so it is not made twice. But nothing gives it a result afterwards, and
    OpenAI's API refuses each later message with a 400.""",
    example="agent/new-message",
    reproduction=_SCRIPT,
)
_ONE_SUPERSTEP = Known(
    ["PC", "EO"],
    "Derive idempotency keys from your own data, such as an order's number, or make each call that "
    "matters an executor of its own.",
    codes=["step-repeated", "call-repeated", "effect-doubled"],
    faults=["*"],
    id="agent-framework-agent-superstep",
    title="A workflow resumes an agent from the start of its run",
    explanation="""A checkpoint follows each superstep, and all of an agent's turns up to its next
    approval or handoff are one. After a crash or an error, the model is asked again, and calls the
    tools again with new ids.""",
    example="agent/kill-in-model",
    reproduction="examples/reproductions/agent_framework_agent_superstep.py",
)

_KEEP_REQUEST = "Keep each approval request, to make the answer from it."

AGENT = agent_target(
    "agent-framework/agent",
    "agent_framework.agent:AgentFrameworkAgent",
    "An Agent with always_require tools, whose session is kept in a FileSessionStore",
    requires=("agent-framework-core>=1.0.0", "agent-framework-openai>=1.0.0"),
    also_report=("agent-framework-orchestrations", "mcp"),
    calls={
        "start": "agent.run(message, session=session), then store.set(id, session)",
        "reply": "store.get(id), then the same with request.to_function_approval_response(...)",
    },
    env={"AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true"},
    known=(ANSWER_REUSED, *_KNOWN, TURNS_DROPPED),
    preload=(
        "agent_framework._harness._tool_approval",
        "agent_framework._mcp",
        "agent_framework._workflows._checkpoint_encoding",
        "agent_framework_orchestrations",
        "resume_conformance.adapters.mcp_server",
    ),
    user_must=(
        "Load the session before each run, and save it afterwards.",
        _KEEP_REQUEST,
        "For a handoff, give HandoffBuilder a checkpoint storage, and each agent a fixed id.",
    ),
)
AGENT_PER_CALL = replace(
    AGENT,
    id="agent-framework/agent-per-call",
    summary="As agent-framework/agent, with a FileHistoryProvider that saves after each model call",
    # FileHistoryProvider came with 1.1.
    requires=("agent-framework-core>=1.1.0", "agent-framework-openai>=1.1.0"),
    options={"per_call": True},
    known=(ANSWER_REUSED, _KNOWN[0], _CALL_SAVED_ALONE),
    default=False,
)
AGENT_IN_WORKFLOW = replace(
    AGENT,
    id="agent-framework/agent-workflow",
    factory=f"{__package__}.agent_workflow:AgentInWorkflow",
    summary="An Agent as the executor of a workflow on FileCheckpointStorage",
    calls={
        "start": "WorkflowBuilder(start_executor=agent, ...) or HandoffBuilder, then run(message)",
        "recover": "workflow.run(checkpoint_id=...), with the id from storage.get_latest",
        "reply": "workflow.run(checkpoint_id=latest, responses={request_id: approval_response})",
        "fork": "workflow.run(checkpoint_id=parked)",
    },
    known=(RACING, _ONE_SUPERSTEP, *INPUT_UNSAVED, TURNS_DROPPED),
    user_must=(
        "Give each run a workflow name of its own, and each agent a fixed id.",
        _KEEP_REQUEST,
    ),
    default=False,
)
