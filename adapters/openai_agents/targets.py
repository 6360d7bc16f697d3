"""The OpenAI Agents SDK's rows of the matrix."""

from dataclasses import replace

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.openai_agents.known_issues import KNOWN, WITH_CONTEXT


def resume_conformance_targets() -> list[Target]:
    session = agent_target(
        "openai-agents/session",
        "openai_agents.agent:OpenAIAgent",
        "An Agent with needs_approval tools and a SQLiteSession",
        requires=("openai-agents>=0.6.4",),
        also_report=("openai",),
        calls=_calls("session=session"),
        known=KNOWN,
        user_must=(
            "Store the RunState while the run waits, and use it only once.",
            "Resume with the session that the run began with.",
        ),
        env={"OPENAI_AGENTS_DISABLE_TRACING": "1"},
    )
    with_context = replace(
        session,
        id="openai-agents/context",
        summary="As openai-agents/session, with a run context passed to every call",
        options={"context": True},
        calls=_calls("context=context, session=session"),
        known=WITH_CONTEXT,
        default=False,
    )
    return [session, with_context]


def _calls(arguments: str) -> dict[str, str]:
    return {
        "start": f"Runner.run(agent, message, {arguments})",
        "reply": "RunState.from_string(agent, saved), state.approve(item) or reject(item), "
        f"then Runner.run(agent, state, {arguments})",
    }
