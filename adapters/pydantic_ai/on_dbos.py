"""Pydantic AI with `DBOSDurability`. Each run of the agent is one DBOS workflow."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from dbos import DBOS, SetWorkflowID
from pydantic_ai.durable_exec.dbos import DBOSDurability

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
from resume_conformance.adapters.pydantic_ai import agent


class OnDBOS(AgentAdapter):
    supports = (
        "edited-arguments",
        "streaming",
        "write-faults",
        "named-start",
        "typed-state",
        "retries",
    )
    lacks: Mapping[Ability, str] = {
        **agent.LACKS,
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
        durability = DBOSDurability(event_stream_handler=handler, model_step_config=step)
        durable = agent.agent(run, tools, capabilities=[durability])

        @DBOS.workflow(name="turn")
        async def turn(given: dict[str, Any]) -> tuple[Any, Any]:
            result = await durable.run(**given)
            return result.output, result.all_messages()

        self.turn = turn
        DBOS.launch()

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run.id, user_prompt=run.message)

    async def recover(self, run: AgentRun) -> Outcome:
        """DBOS has begun to recover at its launch, so this only waits."""
        return await self._outcome(await _newest(run))

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._go_on(run, user_prompt=text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return await self._go_on(run, deferred_tool_results=agent.answers(decisions))

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return store.damage_newest_step(run, damage)

    async def _go_on(self, run: AgentRun, **given: Any) -> Outcome:
        """A new workflow, with the messages of the last one that ended well."""
        ended = await DBOS.list_workflows_async(status="SUCCESS", sort_desc=True, limit=1)
        history = (await _result(ended[0].workflow_id))[1] if ended else None
        return await self._run(f"{run.id}-{uuid4()}", message_history=history, **given)

    async def _run(self, workflow_id: str, **given: Any) -> Outcome:
        with SetWorkflowID(workflow_id):
            await DBOS.start_workflow_async(self.turn, given)
        return await self._outcome(workflow_id)

    async def _outcome(self, workflow_id: str) -> Outcome:
        try:
            output, _ = await _result(workflow_id)
        except Exception as error:
            return Failed(repr(error))
        return agent.outcome(output)


async def _newest(run: AgentRun) -> str:
    found = await DBOS.list_workflows_async(name="turn", sort_desc=True, limit=1)
    return found[0].workflow_id if found else run.id


async def _result(workflow_id: str) -> Any:
    handle: Any = await DBOS.retrieve_workflow_async(workflow_id)
    return await handle.get_result(polling_interval_sec=0.03)


def _step(tool: Tool) -> Any:
    @DBOS.step(name=tool.name)
    async def step(order: str, call_id: str) -> str:
        return await tool.acall(order, call_id)

    return step
