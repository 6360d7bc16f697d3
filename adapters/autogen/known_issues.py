"""The known causes of AutoGen's findings."""

from dataclasses import replace

from resume_conformance import Known

_OLDEST = "autogen-agentchat 0.7.0 or earlier"
_SCRIPTS = "examples/reproductions/autogen_"


def _proved_by(workaround: str, *causes: Known) -> tuple[Known, ...]:
    return tuple(replace(cause, workaround=workaround) for cause in causes)


_FINISHED = Known(
    ["PC", "EO"],
    "Save the stop_reason beside the state, and do not run a finished team again.",
    announced="https://microsoft.github.io/autogen/stable/user-guide/agentchat-user-guide/"
    "tutorial/teams.html#resuming-a-team",
    faults=["recover-finished"],
    id="autogen-finished-team-runs-on",
    since=_OLDEST,
    title="A team that has finished runs on",
    explanation="""A team is a conversation that can always go on, and its saved state says only who
    speaks next. On `run()` after the end, a Swarm's last agent runs again, and a GraphFlow runs
    the whole graph again with new keys.""",
    example="linear/recover-finished",
    reproduction=f"{_SCRIPTS}run_goes_on.py",
)
_ANSWERED_TWICE = Known(
    ["CO"],
    "Keep the id of the open HandoffMessage beside the state, and let through only the first "
    "reply that names it.",
    codes=["consumed-twice", "answer-strayed"],
    id="autogen-handoff-never-closes",
    since=_OLDEST,
    title="A question is never closed, so a repeated answer is taken again",
    explanation="""In a Swarm the gated step runs again, and in a loop the duplicate answers the
    next round. In a GraphFlow it answers whichever question is open, or starts the graph anew.""",
    example="two-questions/duplicate-reply",
    reproduction=f"{_SCRIPTS}run_goes_on.py",
)
_OPEN_GATE = Known(
    ["CO"],
    "Save the open handoff beside the state, and run such a team only with the answer as its task.",
    codes=["unanswered-entry"],
    id="autogen-graph-flow-does-not-wait",
    since=_OLDEST,
    title="A GraphFlow does not wait for the answer",
    explanation="""On `run()` while a question is open, the gated step runs with no answer. A Swarm
    refuses that call.""",
    example="approval/recover-parked",
    reproduction=f"{_SCRIPTS}run_goes_on.py",
)
_SHARED_TURN = Known(
    ["PC", "EO", "CO", "LV"],
    "Save each turn's task and each agent's response as they come. When a turn is run again, "
    "give it the same task, and have finished agents repeat their saved response.",
    shapes=["nested", "parallel"],
    faults=["kill-*", "sig*", "exception", "invalid-state"],
    id="autogen-turn-redone",
    since=_OLDEST,
    title="Finished agents run again when they shared a turn with one that failed",
    explanation="""State can be saved only between turns. All of a GraphFlow's parallel agents are
    one turn, and so is an inner team's run up to its next stop. After a crash or an exception the
    whole turn is redone. An answer that resumed an inner team is lost with that turn, and the run
    cannot go on until it is given again.""",
    example="nested/kill-inside",
    reproduction=f"{_SCRIPTS}turn_redone.py",
)
_LOOP = Known(
    ["PC", "EO", "LV"],
    "Use a Swarm for a loop that must survive load_state.",
    shapes=["loop"],
    id="autogen-graph-flow-loop-ends",
    since=_OLDEST,
    title="A GraphFlow that is loaded inside a loop completes early",
    explanation="""`save_state` leaves out which activation groups have fired. After `load_state`,
    the counter of the node that was next is never wound back, so that node cannot become ready in a
    later round. The run stops there with "Digraph execution is complete", and nothing raises. If it
    stopped on a question, the reply starts the graph from the top, and the charge is made again
    with a new key. One pause is enough, with no crash.""",
    example="loop/reply",
    reproduction=f"{_SCRIPTS}graph_flow_loop.py",
    workaround="autogen/team",
)
# It has no property, since no trial damages a file that is the application's own.
_BROKEN_STATE = Known(
    [],
    "Store a checksum with the state.",
    id="autogen-state-gaps-filled",
    since=_OLDEST,
    title="`load_state` refuses a broken outline, and fills inner gaps with defaults",
    explanation="""The paper says that AutoGen rejects broken state loudly. That holds for the
    state's outline and for messages. It does not hold for the entries inside, since every field of
    AutoGen's state models has a default. No cell shows this, because the file is the application's.

    | Damage to the saved state | RoundRobinGroupChat | Swarm | GraphFlow |
    |---|---|---|---|
    | Empty, `agent_states` of the wrong type, or an agent missing | refused | refused | refused |
    | A message lacks its content | refused | refused | refused |
    | The manager's entry is empty | **starts again** | loads, then `run` raises | refused |
    | The manager's entry has only its messages | **starts again** | goes on correctly | refused |
    | An agent's entry is empty | **runs without its messages** | **the same** | **the same** |""",
    reproduction=f"{_SCRIPTS}broken_state.py",
)

TEAM = (
    *_proved_by("workaround/autogen-team", _FINISHED, _ANSWERED_TWICE, _SHARED_TURN),
    _BROKEN_STATE,
)
GRAPH_FLOW = (
    *_proved_by("workaround/autogen-graph-flow", _FINISHED, _ANSWERED_TWICE, _OPEN_GATE),
    _LOOP,
    *_proved_by(
        "workaround/autogen-graph-flow", replace(_SHARED_TURN, example="fan-out/kill-sibling")
    ),
    _BROKEN_STATE,
)
