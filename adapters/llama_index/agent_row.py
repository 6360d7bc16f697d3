"""The row of LlamaIndex's agent, and the known causes of its findings."""

from resume_conformance import Known
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.llama_index.known_issues import SAVE_RAISES

LAZY_MODULES = (
    "workflows.plugins.basic",
    "workflows.representation.validate",
    "workflows.runtime.verbose",
)
_OLDEST = "llama-index-core 0.14.19 or earlier"
_SCRIPTS = "examples/reproductions/llama_index_agent_"
_RECIPE = "workaround/llama-index-agent"
_KNOWN = (
    SAVE_RAISES,
    Known(
        ["LV"],
        "Save the model's answers and the tools' results in place of the Context, and replay them. "
        "Or hold pydantic below 2.14.",
        codes=["refused"],
        errors=["ValueError"],
        id="llama-index-memory-dropped",
        since="pydantic 2.14.0",
        title="With pydantic 2.14, a FunctionAgent cannot be restored",
        explanation="""The serializer of the agent's default memory raises under this pydantic, and
        `Context.to_dict` leaves the memory out with a warning. A restored run gets as far as its
        next tool result, and fails with "Path 'memory' not found in state". So an approved tool
        runs, and the run is then lost. We found no report of this.""",
        example="agent/approve",
        reproduction=f"{_SCRIPTS}memory_dropped.py",
        workaround=_RECIPE,
    ),
    Known(
        ["PC", "CO", "LV"],
        "Ask before the tools run, in take_step, and save each decision under the call that it "
        "answers.",
        codes=["answer-strayed", "rejected-ran", "state-lost", "history-refused"],
        id="llama-index-tool-takes-any",
        since=_OLDEST,
        title="After a restore, a tool runs on the yes to another call",
        explanation="""A snapshot leaves out the `requirements` of `wait_for_event`, so the first
        answer after a restore reaches every tool that waits. A call that is then rejected has
        already run, and has two results. If both come before the other call's, the model's API
        refuses the history. Otherwise the model hears that the call did not run. Our adapter makes
        the first happen every time. This is the agent's form of
        `llama-index-waiter-takes-any`.

        On Python 3.13 and 3.14 it takes a tool that awaits something before it asks, such as a
        lookup. Ours asks at once, so there its trials pass, and only the script shows this.""",
        example="agent/two-approvals",
        reproduction=f"{_SCRIPTS}approvals.py",
        workaround=_RECIPE,
    ),
    Known(
        ["CO", "LV"],
        "Save each decision before its tool runs, and read it again after a crash. Give the tool "
        "an idempotency key, since it then runs again.",
        codes=["answer-lost", "still-waiting"],
        id="llama-index-approval-unsaved",
        since=_OLDEST,
        title="A crash in an approved tool loses the approval",
        explanation="""The tool asks and acts in one step, and the snapshots that are taken while it
        acts do not hold the answer. The restored run waits again. We found no report of this.""",
        example="agent/kill-after-reply",
        reproduction=f"{_SCRIPTS}approvals.py",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "While ctx.is_running, finish that run with agent.run(ctx=ctx), and then send the message.",
        codes=["false-finish"],
        id="llama-index-message-dropped",
        title="A message to a run that was cut short is dropped",
        explanation="""When the context is marked as running, `agent.run(message, ctx=ctx)` takes up
        the old run and discards its other arguments, with no error. The caller gets the answer to
        the earlier message, and the model never sees the new one.""",
        example="agent/new-message",
        reproduction=f"{_SCRIPTS}message_dropped.py",
        workaround=_RECIPE,
    ),
    Known(
        ["EO"],
        "In take_step, parse the arguments of each tool call as JSON, and raise if that fails.",
        faults=["stream-cut", "token-limit*"],
        id="llama-index-cut-call-runs",
        since=_OLDEST,
        title="A tool runs though its arguments never arrived",
        explanation="""When the model's stream ends cleanly inside a tool call, or the model runs
        out of tokens there, the JSON that has arrived is completed by a guess. The tool gets `None`
        for the unfinished argument, whatever its type, and nothing raises. When the connection
        drops, the client raises, and no tool runs. We found no report of this.""",
        example="agent/stream-cut",
        reproduction=f"{_SCRIPTS}cut_stream.py",
        workaround=_RECIPE,
    ),
    Known(
        ["CV"],
        "Validate a tool's arguments in its body, as with Pydantic's validate_call.",
        codes=["invalid-seen"],
        id="llama-index-arguments-unchecked",
        title="A tool runs on arguments of the wrong type",
        explanation="""A tool's schema is shown to the model, and its answer is not checked against
        it. A function that declares a `str` is called with the model's list.""",
        example="agent/invalid-arguments",
        reproduction=f"{_SCRIPTS}cut_stream.py",
    ),
    Known(
        ["LV"],
        "Upgrade llama-index-workflows to 2.26.1 or later.",
        codes=["hung"],
        id="llama-index-tool-call-unsaved",
        since="llama-index-workflows 2.13.0 or earlier, and fixed by 2.26.1",
        title="In older releases, an agent that is restored after a crash in a tool hangs",
        explanation="""An agent starts its tool calls with `ctx.send_event`, and the snapshot after
        that step can be taken before the event has arrived. The restored run then has nothing to
        do. To see it, run `agent/kill-in-tool` with `--with llama-index-workflows==2.14.0`.""",
        reproduction="examples/reproductions/older_releases/llama_index_sent_event_unsaved.py",
    ),
)

AGENT = agent_target(
    "llama-index/agent",
    "llama_index.agent:LlamaIndexAgent",
    "A FunctionAgent whose tools ask with wait_for_event, under the documented checkpoint loop",
    requires=(
        "llama-index-core>=0.14.7",
        "llama-index-workflows>=2.11.6",
        "llama-index-llms-openai-like>=0.5.3",
    ),
    also_report=("pydantic",),
    preload=(*LAZY_MODULES, "llama_index.tools.mcp", "resume_conformance.adapters.mcp_server"),
    calls={
        "start": "agent.run(message), saving handler.ctx.to_dict() at each NOT_RUNNING",
        "recover": "agent.run(ctx=Context.from_dict(agent, newest_snapshot))",
        "reply": "as in recover, then handler.send_event(HumanResponseEvent)",
        "fork": "agent.run(ctx=Context.from_dict(agent, snapshot_at_the_question))",
    },
    known=_KNOWN,
    user_must=(
        "Ask for the approval inside the tool, with wait_for_event, and apply any edit there. "
        "Wrap an MCP tool in one that asks.",
        "Name the call in waiter_id and requirements. The docs' example names only the question "
        "and the user.",
        "Save a snapshot whenever a step ends, and find the open questions in it.",
    ),
)
AGENT_WITH_RECIPE = AGENT.workaround(
    "llama-index-agent",
    "resume_conformance.adapters.llama_index.agent_workaround:WithRecipe",
    "adapters/llama_index/agent_recipe.py",
)
