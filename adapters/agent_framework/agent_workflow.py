"""Agents as the executors of a workflow, with a checkpoint file after each superstep."""

from collections.abc import Mapping, Sequence
from typing import Any

from agent_framework import Content, FileCheckpointStorage, Workflow, WorkflowBuilder

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Damage,
    Decision,
    Outcome,
    SubAgent,
    damage_newest_file,
    watch_writes,
)
from resume_conformance.adapters.agent_framework.agent_parts import (
    LACKS,
    answers,
    build_agent,
    outcome,
)


class AgentInWorkflow(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "typed-state",
        "cancel",
        "mcp",
        "handoff",
    )
    lacks: Mapping[Ability, str] = {
        **LACKS,
        "named-start": "Workflow.run takes no id, so a second start is another run",
        "new-message": "Workflow.run takes a message or a checkpoint, and never both",
    }

    def open(self, run: AgentRun) -> None:
        self.storage = FileCheckpointStorage(run.store)
        watch_writes(run, self.storage, "save")
        settings: dict[str, Any] = {"name": run.id, "checkpoint_storage": self.storage}
        if run.teammate:
            self.workflow = _team(run, run.teammate, **settings)
        else:
            agent = build_agent(run, run.tools, id="agent", name="agent")
            self.workflow = WorkflowBuilder(start_executor=agent, **settings).build()

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, "*.json", damage, "state")

    async def start(self, run: AgentRun) -> Outcome:
        return await self._drive(run, message=run.message)

    async def recover(self, run: AgentRun) -> Outcome:
        return await self._drive(run, checkpoint_id=await self._latest_id())

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        latest = await self._latest_id()
        return await self._drive(run, checkpoint_id=latest, responses=answers(decisions))

    async def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        return await self._drive(run, checkpoint_id=asked.address["checkpoint"])

    async def _latest_id(self) -> str | None:
        latest = await self.storage.get_latest(workflow_name=self.workflow.name)
        return latest.checkpoint_id if latest else None

    async def _drive(self, run: AgentRun, **arguments: Any) -> Outcome:
        if run.streaming:
            result = await self.workflow.run(**arguments, stream=True).get_final_response()
        else:
            result = await self.workflow.run(**arguments)
        # After its last words, a team asks for the user's next message. That is no approval.
        events = result.get_request_info_events()
        requests = {e.request_id: e.data for e in events if isinstance(e.data, Content)}
        return outcome(run, requests, checkpoint=await self._latest_id())


def _team(run: AgentRun, teammate: SubAgent, **settings: Any) -> Workflow:
    # The framework does not need the orchestrations package until here.
    from agent_framework.orchestrations import HandoffBuilder

    first, second = (
        build_agent(
            run, tools, id=name, name=name, require_per_service_call_history_persistence=True
        )
        for name, tools in [("agent", run.tools), (teammate.name, teammate.tools)]
    )
    builder = HandoffBuilder(participants=[first, second], **settings)
    return builder.with_start_agent(first).add_handoff(first, [second]).build()
