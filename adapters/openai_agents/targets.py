"""The OpenAI Agents SDK's row of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.openai_agents.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    return [
        agent_target(
            "openai-agents/session",
            "openai_agents.agent:OpenAIAgent",
            "An Agent with needs_approval tools and a SQLiteSession",
            requires=("openai-agents>=0.18.1",),
            also_report=("openai",),
            calls={
                "start": "Runner.run(agent, message, context=context, session=session)",
                "reply": "RunState.from_string(agent, saved), state.approve(item) or reject(item), "
                "then Runner.run(agent, state, context=context, session=session)",
            },
            known=KNOWN,
            user_must=("Store the RunState while the run waits, and use it only once.",),
            env={"OPENAI_AGENTS_DISABLE_TRACING": "1"},
        )
    ]
