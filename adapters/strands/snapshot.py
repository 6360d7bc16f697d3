"""Strands Agents, with `HumanInTheLoop` and a `SnapshotSessionManager` on files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from inspect import signature
from typing import Any

from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.vended_interventions.hitl import HumanInTheLoop

from resume_conformance import Ability, AgentRun, Asked, Outcome, Parked, Tool, watch_writes
from resume_conformance.adapters.strands.agent import StrandsAgent

_SAVES_TEAMS = "multi_agent_save_latest_on" in signature(SnapshotSessionManager).parameters


class OnSnapshots(StrandsAgent):
    lacks: Mapping[Ability, str] = {
        **StrandsAgent.lacks,
        "edited-arguments": "HumanInTheLoop takes only a yes or a no",
        **({} if _SAVES_TEAMS else {"handoff": "in this release, a snapshot cannot hold a Swarm"}),
    }
    saved_in = ("snapshot_latest.json", "data")

    def __init__(self, save_latest_on: Any = "invocation") -> None:
        self.save_latest_on = save_latest_on

    def open(self, run: AgentRun) -> None:
        self.storage = LocalFileStorage(str(run.store))
        watch_writes(run, self.storage, "write")

    def session(self, run: AgentRun) -> Any:
        return SnapshotSessionManager(
            run.id, storage=self.storage, save_latest_on=self.save_latest_on
        )

    def review(self, tools: Sequence[Tool]) -> dict[str, Any]:
        allowed = ["*", *(f"!{each.name}" for each in tools if each.needs_approval)]
        return {"interventions": [HumanInTheLoop(allowed_tools=allowed)]}

    def asked(self, interrupt: Any) -> Asked:
        """The approver is shown a text that ends with the call's arguments."""
        arguments = json.loads(interrupt.reason.partition("Input: ")[2])
        return Asked(arguments["order"], {"interrupt": interrupt.id})

    async def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        agent = self.build(run, session := self.session(run))
        await session.restore_snapshot(agent, snapshot_id=asked.address["snapshot"])
        await session.save_snapshot(agent, is_latest=True)
        return Parked([asked])

    async def invoke(self, run: AgentRun, prompt: Any) -> Outcome:
        if run.teammate:
            return await super().invoke(run, prompt)
        session = self.session(run)
        agent, result = await self.run_agent(run, session, prompt)
        if not isinstance(outcome := self.outcome(result), Parked):
            return outcome
        # Only a snapshot that was kept can be gone back to.
        kept = {"snapshot": await session.save_snapshot(agent, is_latest=False)}
        return Parked([replace(each, address=each.address | kept) for each in outcome.questions])

    async def run_agent(self, run: AgentRun, session: Any, prompt: Any) -> tuple[Any, Any]:
        agent = self.build(run, session)
        return agent, await agent.invoke_async(prompt)


class Checkpointing(OnSnapshots):
    """Each pause ends an invocation, which saves the session. The application keeps the marker."""

    lacks: Mapping[Ability, str] = {
        **OnSnapshots.lacks,
        "breakpoint": "recovering from a checkpoint and releasing it are the same call",
    }

    async def run_agent(self, run: AgentRun, session: Any, prompt: Any) -> tuple[Any, Any]:
        agent, marker = self.build(run, session, checkpointing=True), run.store / "checkpoint.json"
        if prompt is None and marker.exists():
            prompt = json.loads(marker.read_text())
        while (result := await agent.invoke_async(prompt)).stop_reason == "checkpoint":
            prompt = {"checkpointResume": {"checkpoint": result.checkpoint.to_dict()}}
            marker.write_text(json.dumps(prompt))
        marker.unlink(missing_ok=True)
        return agent, result
