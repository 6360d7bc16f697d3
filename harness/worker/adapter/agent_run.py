"""The tools that every agent's adapter is handed. Each call runs a step's body."""

from collections.abc import Sequence
from typing import Any

from resume_conformance.adapters.agent_api import SubAgent, Tool
from resume_conformance.harness.worker.adapter.run import MAX_SHOWN, WorkerRun, odd
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import RunInfo
from resume_conformance.scenarios.graph.agent import (
    ARGUMENT,
    MESSAGE,
    NEED_APPROVAL,
    SUB_AGENT,
    SUB_AGENT_DESCRIPTION,
    description_of,
    hands_off,
    result_of,
    tools_of,
)
from resume_conformance.scenarios.graph.state import State
from resume_conformance.scenarios.graph.workflow import Step

_SHOWN = (ARGUMENT, "call_id")


class WorkerAgentRun(WorkerRun):
    """Implements `AgentRun`."""

    message = MESSAGE

    def __init__(self, channel: Channel, data: RunInfo) -> None:
        super().__init__(channel, data)
        # The address tells the service which worker is asking.
        self.model_url = f"http://127.0.0.1:{data.port}/{data.process}/v1"
        self.streaming, self.retries = data.streaming, data.retries
        self.mcp = self.workflow.mcp
        self.breakpoint = any(step.breakpoint for step in self.workflow.steps.values())
        self.tools, inner = self._tools(inner=False), self._tools(inner=True)
        second = SubAgent(SUB_AGENT, SUB_AGENT_DESCRIPTION, inner) if inner else None
        self.teammate = second if hands_off(self.workflow) else None
        self.sub_agent = None if self.teammate else second

    def shown(self, state: State) -> dict[str, Any]:
        given = {name: value for name in _SHOWN if (value := state.get(name))}
        return {n: v[:MAX_SHOWN] if isinstance(v, str) else odd(v) for n, v in given.items()}

    def _tools(self, inner: bool) -> Sequence[Tool]:
        return [_Tool(self, name) for name in tools_of(self.workflow, inner)]


class _Tool:
    def __init__(self, run: WorkerAgentRun, name: str) -> None:
        self.name, self.description = name, description_of(name)
        self.needs_approval = name in NEED_APPROVAL
        self._run = run

    def call(self, order: str, call_id: str = "") -> str:
        self._run.step(Step(self.name), {ARGUMENT: order, "call_id": call_id})
        return result_of(self.name)

    async def acall(self, order: str, call_id: str = "") -> str:
        await self._run.astep(Step(self.name), {ARGUMENT: order, "call_id": call_id})
        return result_of(self.name)
