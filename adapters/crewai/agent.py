"""A CrewAI `Agent` by itself, with a checkpoint on every event."""

from collections.abc import Mapping
from typing import Any, ClassVar

from crewai import LLM, Agent
from crewai.mcp import MCPServerHTTP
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
from resume_conformance.adapters.crewai import releases, stores
from resume_conformance.adapters.crewai.data_folder import keep_data_in_store
from resume_conformance.adapters.crewai.preload import preload
from resume_conformance.adapters.crewai.race import Race
from resume_conformance.adapters.mcp_server import serve_over_mcp

preload()

# Only these have the Agent as their source, so no other event leads to a checkpoint.
_OWN_EVENTS = [f"lite_agent_execution_{stage}" for stage in ("started", "completed", "error")]
_NO_IP_ADDRESS = "before crewai 1.15.29, an MCP server at an IP address has no usable tools"


class OrderTool(BaseTool):
    """A checkpoint names a tool by its class, so the class has to find the body again."""

    bodies: ClassVar[dict[str, Tool]] = {}

    def _run(self, order: str) -> str:
        return self.bodies[self.name].call(order)


class CheckpointedAgent(AgentAdapter):
    supports = ("streaming", "write-faults", "typed-state", "retries", "mcp")
    lacks: Mapping[Ability, str] = {
        "questions": (
            "a tool call's approval is a prompt in the running process: none is saved, "
            "to be answered later or to fork from"
        ),
        "handoff": "CrewAI has no handoff: a coworker's answer goes back to the agent that asked",
        "new-message": "each kickoff is a conversation of its own; see crewai/conversation",
        **({} if releases.MCP_AT_IP_ADDRESS else {"mcp": _NO_IP_ADDRESS}),
    }

    def open(self, run: AgentRun) -> None:
        keep_data_in_store(run)
        watch_writes(run, JsonProvider, "checkpoint")
        Race(run, JsonProvider, *_OWN_EVENTS)
        OrderTool.bodies = {tool.name: tool for tool in run.tools}
        self.checkpoints = stores.JsonCheckpoints(run.store)

    def start(self, run: AgentRun) -> Outcome:
        config = CheckpointConfig(location=str(self.checkpoints.location), on_events=["*"])
        clerk(run, checkpoint=config).kickoff(run.message)
        return Finished(None)

    def recover(self, run: AgentRun) -> Outcome:
        agent = Agent.from_checkpoint(stores.restoring(self.checkpoints.newest()))
        # The checkpoint has the addresses that the dead process knew.
        agent.llm, agent.mcps = _llm(run), _servers(run)
        agent.kickoff(run.message)
        return Finished(None)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        checkpoints = stores.JsonCheckpoints(run.store)
        return checkpoints.rewrite_newest(lambda text: damaged_json(text, damage, "entities"))


def clerk(run: AgentRun, **settings: Any) -> Agent:
    own = () if run.mcp else run.tools
    return Agent(
        role="Clerk",
        goal="Handle orders",
        backstory="You handle orders.",
        llm=_llm(run),
        tools=[OrderTool(name=tool.name, description=tool.description) for tool in own],
        mcps=_servers(run),
        **settings,
    )


def _servers(run: AgentRun) -> list[Any] | None:
    return [MCPServerHTTP(url=serve_over_mcp(run.tools))] if run.mcp else None


def _llm(run: AgentRun) -> LLM:
    url = run.model_url
    return LLM("any", provider="openai", base_url=url, api_key="none", stream=run.streaming)
