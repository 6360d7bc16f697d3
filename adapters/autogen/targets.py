"""The AutoGen rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.autogen import known_issues
from resume_conformance.adapters.autogen.agent_row import AGENT, AGENT_WITH_RECIPE

_CALLS = {
    "start": "team.run(task=...) with max_turns=1, and team.save_state() after each turn",
    "recover": "team.load_state(saved), then team.run()",
    "reply": "team.load_state(saved), then team.run(task=HandoffMessage(...))",
}
_USER_MUST = (
    "Run one turn at a time with max_turns=1, and save the team's state after each.",
    "Send each answer to the agent that the question names, and keep each agent's own last "
    "message in its saved state.",
)


def resume_conformance_targets() -> list[Target]:
    rows = [
        Target(
            id="autogen/team",
            factory="resume_conformance.adapters.autogen.handoffs:HandoffAdapter",
            summary="A Swarm, saved by the application between turns",
            requires=("autogen-agentchat>=0.7.0",),
            also_report=("autogen-core",),
            calls=_CALLS,
            user_must=_USER_MUST,
            warm_up=True,
            known=known_issues.TEAM,
        ),
        Target(
            id="autogen/graph-flow",
            factory="resume_conformance.adapters.autogen.graph_flow:GraphFlowAdapter",
            summary="A GraphFlow, saved by the application between turns",
            requires=("autogen-agentchat>=0.7.0",),
            also_report=("autogen-core",),
            calls=_CALLS,
            user_must=_USER_MUST,
            warm_up=True,
            known=known_issues.GRAPH_FLOW,
        ),
    ]
    module, recipe = "resume_conformance.adapters.autogen.workaround", "adapters/autogen/recipe.py"
    return [
        *rows,
        AGENT,
        rows[0].workaround("autogen-team", f"{module}:TeamWithRecipe", recipe),
        rows[1].workaround("autogen-graph-flow", f"{module}:GraphFlowWithRecipe", recipe),
        AGENT_WITH_RECIPE,
    ]
