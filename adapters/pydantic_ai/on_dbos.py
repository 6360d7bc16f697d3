"""Pydantic AI with `DBOSDurability`. Each run of the agent is one DBOS workflow."""

from collections.abc import Mapping, Sequence
from typing import Any

from dbos import DBOS, SetWorkflowID
from pydantic_ai.durable_exec.dbos import DBOSDurability

from resume_conformance import Ability, AgentAdapter, AgentRun, Decision, Failed, Outcome, Tool
from resume_conformance.adapters.dbos import store
from resume_conformance.adapters.pydantic_ai import agent


class OnDBOS(AgentAdapter):
    supports = ("edited-arguments", "streaming", "write-faults", "named-start")
    lacks: Mapping[Ability, str] = {
        "sub-agent": agent.NO_SUB_AGENT,
        "breakpoint": "a run pauses only for deferred tools",
        "concurrent-replies": "each answer is run by the process that takes it, and DBOS on SQLite "
        "is for one such process",
    }

    async def open(self, run: AgentRun) -> None:
        """DBOS recovers workflows on the event loop in which it is launched."""
        store.hook_writes(run)
        DBOS(config={"name": "agent", "system_database_url": store.database_url(run)})
        tools = [agent.tool(each, _step(each)) for each in run.tools]
        handler = agent.ignore_events if run.streaming else None
        durable = agent.agent(
            run, tools, capabilities=[DBOSDurability(event_stream_handler=handler)]
        )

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
        earlier = await _newest(run)
        _, history = await _result(earlier)
        return await self._run(f"{earlier}-next", user_prompt=text, message_history=history)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        _, history = await _result(decisions[0].asked.address["workflow"])
        results = agent.answers(decisions)
        workflow_id = "-".join([run.id, *results.approvals])
        return await self._run(workflow_id, message_history=history, deferred_tool_results=results)

    async def _run(self, workflow_id: str, **given: Any) -> Outcome:
        with SetWorkflowID(workflow_id):
            await DBOS.start_workflow_async(self.turn, given)
        return await self._outcome(workflow_id)

    async def _outcome(self, workflow_id: str) -> Outcome:
        try:
            output, _ = await _result(workflow_id)
        except Exception as error:
            return Failed(repr(error))
        return agent.outcome(output, workflow=workflow_id)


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
