"""A CrewAI `Agent` by itself, with a checkpoint on every event."""

from collections.abc import Mapping
from typing import ClassVar

from crewai import LLM, Agent
from crewai.state import CheckpointConfig, JsonProvider
from crewai.tools import BaseTool

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Damage,
    Finished,
    Outcome,
    Tool,
    damaged_json,
    watch_writes,
)
from resume_conformance.adapters.crewai import stores
from resume_conformance.adapters.crewai.preload import preload

preload()


class OrderTool(BaseTool):
    """A checkpoint names a tool by its class, so the class has to find the body again."""

    bodies: ClassVar[dict[str, Tool]] = {}

    def _run(self, order: str) -> str:
        return self.bodies[self.name].call(order)


class CheckpointedAgent(AgentAdapter):
    supports = ("streaming", "write-faults", "typed-state", "retries")
    lacks: Mapping[Ability, str] = {
        "questions": "a tool call's approval is a prompt in the running process",
        "handoff": "only the agents of a Crew delegate",
    }

    def open(self, run: AgentRun) -> None:
        stores.keep_data_in_store(run)
        watch_writes(run, JsonProvider, "checkpoint")
        OrderTool.bodies = {tool.name: tool for tool in run.tools}
        self.checkpoints = stores.JsonCheckpoints(run.store)

    def start(self, run: AgentRun) -> Outcome:
        config = CheckpointConfig(location=str(self.checkpoints.location), on_events=["*"])
        clerk(run, config).kickoff(run.message)
        return Finished(None)

    def recover(self, run: AgentRun) -> Outcome:
        agent = Agent.from_checkpoint(stores.restoring(self.checkpoints.newest()))
        # The checkpoint has the model's address as the dead process knew it.
        agent.llm = _llm(run)
        agent.kickoff(run.message)
        return Finished(None)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        checkpoints = stores.JsonCheckpoints(run.store)
        return checkpoints.rewrite_newest(lambda text: damaged_json(text, damage, "entities"))


def clerk(run: AgentRun, checkpoint: CheckpointConfig | None = None) -> Agent:
    return Agent(
        role="Clerk",
        goal="Handle orders",
        backstory="You handle orders.",
        llm=_llm(run),
        tools=[OrderTool(name=tool.name, description=tool.description) for tool in run.tools],
        checkpoint=checkpoint,
    )


def _llm(run: AgentRun) -> LLM:
    url = run.model_url
    return LLM("any", provider="openai", base_url=url, api_key="none", stream=run.streaming)
