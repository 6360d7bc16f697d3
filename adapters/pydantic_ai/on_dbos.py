"""Pydantic AI with `DBOSDurability`. Each run of the agent is one DBOS workflow."""

from collections.abc import Mapping, Sequence
from functools import partial
from time import time_ns
from typing import Any

from dbos import DBOS, SetWorkflowID

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Damage,
    Decision,
    Failed,
    Outcome,
    Tool,
)
from resume_conformance.adapters.dbos import store
from resume_conformance.adapters.pydantic_ai import agent, releases


class OnDBOS(AgentAdapter):
    supports = (
        "edited-arguments",
        "streaming",
        "write-faults",
        "named-start",
        "typed-state",
        "retries",
        "mcp",
    )
    lacks: Mapping[Ability, str] = {
        **agent.LACKS,
        "sub-agent": "SubAgents cannot pass on an inner agent's approvals under durable execution",
        "cancel": "a workflow outlives the call that started it",
        "concurrent-replies": "each answer is run by the process that takes it, and DBOS on SQLite "
        "is for one such process",
    }

    async def open(self, run: AgentRun) -> None:
        """DBOS recovers workflows on the event loop in which it is launched."""
        store.hook_writes(run)
        DBOS(config={"name": "agent", "system_database_url": store.database_url(run)})
        tools = [agent.tool(each, _step(each)) for each in run.tools]
        handler = agent.ignore_events if run.streaming else None
        step: Any = {"retries_allowed": run.retries, "max_attempts": 4, "interval_seconds": 0}
        self.turn = releases.dbos_workflow(
            partial(agent.agent, run, tools), event_stream_handler=handler, model_step_config=step
        )
        DBOS.launch()

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run.id, user_prompt=run.message)

    async def recover(self, run: AgentRun) -> Outcome:
        """DBOS has begun to recover at its launch, so this only waits."""
        return await self._outcome(await _newest() or run.id)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._go_on(run, user_prompt=text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return await self._go_on(run, deferred_tool_results=agent.answers(decisions))

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return store.damage_newest_step(run, damage)

    async def _go_on(self, run: AgentRun, **given: Any) -> Outcome:
        """A new workflow, with the messages of the last one that ended well."""
        ended = await _newest(status="SUCCESS")
        history = (await _result(ended)).all_messages() if ended else None
        return await self._run(f"{run.id}-{time_ns()}", message_history=history, **given)

    async def _run(self, workflow_id: str, **given: Any) -> Outcome:
        with SetWorkflowID(workflow_id):
            await DBOS.start_workflow_async(self.turn, deps=None, **given)
        return await self._outcome(workflow_id)

    async def _outcome(self, workflow_id: str) -> Outcome:
        try:
            result = await _result(workflow_id)
        except Exception as error:
            return Failed(repr(error))
        return agent.outcome(result.output)


async def _newest(**filters: Any) -> str | None:
    """By the time in its id, since an old DBOS records only the second in which it began."""
    found = await DBOS.list_workflows_async(load_input=False, load_output=False, **filters)
    return max((each.workflow_id for each in found), default=None)


async def _result(workflow_id: str) -> Any:
    handle: Any = await DBOS.retrieve_workflow_async(workflow_id)
    return await handle.get_result(polling_interval_sec=0.03)


def _step(tool: Tool) -> Any:
    @DBOS.step(name=tool.name)
    async def step(order: str, call_id: str) -> str:
        return await tool.acall(order, call_id)

    return step
