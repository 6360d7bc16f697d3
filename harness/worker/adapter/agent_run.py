"""The tools that every agent's adapter is handed. Each call runs a step's body."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from resume_conformance.adapters.agent_api import SubAgent, Tool
from resume_conformance.harness.worker.adapter.run import MAX_SHOWN, WorkerRun
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import RunInfo
from resume_conformance.scenarios.graph.agent import NEED_APPROVAL, SUB_AGENT, SUCCEEDED, tool_of
from resume_conformance.scenarios.graph.state import TOKEN, Prompt, State
from resume_conformance.scenarios.graph.workflow import Step


class WorkerAgentRun(WorkerRun):
    """Implements `AgentRun`."""

    message = "Please deal with my order."

    def __init__(self, channel: Channel, data: RunInfo) -> None:
        super().__init__(channel, data)
        # The address tells the service which worker is asking.
        self.model_url = f"http://127.0.0.1:{data.port}/{data.process}/v1"
        self.streaming = data.streaming
        self.breakpoint = any(step.breakpoint for step in self.workflow.steps.values())
        self.tools, inner = self._tools(inner=False), self._tools(inner=True)
        self.sub_agent = SubAgent(SUB_AGENT, "Finishes an order.", inner) if inner else None

    def shown(self, state: State) -> dict[str, Any]:
        return {
            name: str(state[name])[:MAX_SHOWN] for name in (TOKEN, "call_id") if state.get(name)
        }

    def _tools(self, inner: bool) -> Sequence[Tool]:
        calls = (call for turn in self.workflow.turns if turn.inner == inner for call in turn.calls)
        return [
            _Tool(self, name) for name in dict.fromkeys(map(tool_of, calls)) if name != SUB_AGENT
        ]


class _Tool:
    def __init__(self, run: WorkerAgentRun, name: str) -> None:
        self.name, self.description = name, f"Does the {name} for an order."
        self.needs_approval = name in NEED_APPROVAL
        self._run = run

    def call(self, order: str, call_id: str = "") -> str:
        self._run.step(*self._body(order, call_id))
        return f"{self.name} {SUCCEEDED}"

    async def acall(self, order: str, call_id: str = "") -> str:
        await self._run.astep(*self._body(order, call_id))
        return f"{self.name} {SUCCEEDED}"

    def _body(self, order: str, call_id: str) -> tuple[Step, State]:
        """An order that the model never gave still runs the tool, with that text as its token."""
        steps = {n: step for n, step in self._run.workflow.steps.items() if tool_of(n) == self.name}
        with suppress(KeyError, ValueError):
            call, _, token = Prompt.parse(str(order))
            return steps[call], {TOKEN: token, "call_id": call_id}
        return next(iter(steps.values())), {TOKEN: order, "call_id": call_id}
