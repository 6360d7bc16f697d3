"""Strands Agents, with a hook that interrupts and a `FileSessionManager`."""

from collections.abc import Mapping, Sequence
from typing import Any

from strands.hooks import BeforeToolCallEvent, HookProvider, HookRegistry
from strands.session.file_session_manager import FileSessionManager

from resume_conformance import Ability, AgentRun, Asked, Tool, watch_writes
from resume_conformance.adapters.strands.agent import StrandsAgent


class Approval(HookProvider):
    def __init__(self, tools: Sequence[Tool]) -> None:
        self.gated = {each.name for each in tools if each.needs_approval}

    def register_hooks(self, registry: HookRegistry, **settings: Any) -> None:
        registry.add_callback(BeforeToolCallEvent, self.ask)

    def ask(self, event: BeforeToolCallEvent) -> None:
        call = event.tool_use
        if call["name"] not in self.gated:
            return
        answer = event.interrupt("approval", reason=call["input"])
        if isinstance(answer, str):
            call["input"]["order"] = answer
        elif not answer:
            event.cancel_tool = "The user said no."


class OnFiles(StrandsAgent):
    supports = (*StrandsAgent.supports, "edited-arguments")
    lacks: Mapping[Ability, str] = {
        **StrandsAgent.lacks,
        "fork": "a FileSessionManager keeps no earlier state",
    }
    saved_in = ("message_*.json", "message")

    def open(self, run: AgentRun) -> None:
        watch_writes(run, FileSessionManager, "_write_file")

    def session(self, run: AgentRun) -> Any:
        return FileSessionManager(run.id, storage_dir=str(run.store))

    def review(self, tools: Sequence[Tool]) -> dict[str, Any]:
        return {"hooks": [Approval(tools)]}

    def asked(self, interrupt: Any) -> Asked:
        return Asked(interrupt.reason["order"], {"interrupt": interrupt.id})
