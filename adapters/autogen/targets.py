"""The AutoGen rows of the matrix."""

from resume_conformance import Known, Target

_CALLS = {
    "start": "team.run(task=...) with max_turns=1, and team.save_state() after each turn",
    "recover": "team.load_state(saved), then team.run()",
    "reply": "team.load_state(saved), then team.run(task=HandoffMessage(...))",
}

_FINISHED = Known(
    ("PC", "EO"),
    "The saved state does not say that a run is over. Save the stop_reason beside it, and do not "
    "run a finished team again.",
    scenarios=("*/recover-finished",),
)
_UNNUMBERED_QUESTIONS = Known(
    ("CO",),
    "A handoff has no id to answer and is never closed. Keep the id of the open HandoffMessage "
    "beside the state, and let through only the first reply that names it.",
    codes=("consumed-twice", "answer-strayed"),
)
_INNER_TEAM = Known(
    ("PC", "EO", "CO", "LV"),
    "An inner team's whole run is one turn, so its steps and the answer that resumed it are saved "
    "only when it stops. Put agents that make calls in the outer team.",
    scenarios=("nested/*",),
)
_BRANCHES = Known(
    ("PC", "EO"),
    "Parallel agents share one turn, and state is saved between turns. Give each of their calls "
    "an idempotency key.",
    scenarios=("fan-out/*",),
)
_LOOP_COUNTERS = Known(
    ("PC", "EO", "LV"),
    "A GraphFlow that is loaded inside a loop completes early, and its next run starts from the "
    "top. Use a Swarm for a loop that must survive load_state.",
    scenarios=("loop/*",),
)
_OPEN_GATE = Known(
    ("CO",),
    "A GraphFlow does not wait on a handoff. Save the stop_reason beside the state, and run a "
    "team that stopped for the user only with the answer as its task.",
    codes=("unanswered-entry",),
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="autogen/team",
            factory="resume_conformance.adapters.autogen.handoffs:HandoffAdapter",
            summary="A Swarm, saved by the application between turns",
            requires=("autogen-agentchat",),
            also_report=("autogen-core",),
            calls=_CALLS,
            known=(_FINISHED, _UNNUMBERED_QUESTIONS, _INNER_TEAM),
        ),
        Target(
            id="autogen/graph-flow",
            factory="resume_conformance.adapters.autogen.graph_flow:GraphFlowAdapter",
            summary="A GraphFlow, saved by the application between turns",
            requires=("autogen-agentchat",),
            also_report=("autogen-core",),
            calls=_CALLS,
            known=(_FINISHED, _UNNUMBERED_QUESTIONS, _BRANCHES, _LOOP_COUNTERS, _OPEN_GATE),
        ),
    ]
