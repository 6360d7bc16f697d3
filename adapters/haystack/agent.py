"""Haystack's `Agent`. The application saves the messages in a file after each run."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from haystack.components.agents import Agent
from haystack.components.generators.chat import OpenAIChatGenerator
from haystack.dataclasses import ChatMessage
from haystack.tools.from_function import create_tool_from_function
from haystack.utils import Secret

from resume_conformance import Ability, AgentAdapter, AgentRun, Failed, Finished, Outcome, Tool

_IN_HAYHOOKS = "that is Hayhooks' durable execution, which needs its server and Redis"
_CUT_SHORT = ("length", "content_filter")


class SavedMessages(AgentAdapter):
    supports: Collection[Ability] = ("streaming", "typed-state", "cancel")
    lacks: Mapping[Ability, str] = {
        "kill-in-step": f"an Agent saves nothing while it runs: {_IN_HAYHOOKS}",
        "questions": f"ConfirmationHook blocks, and its wait cannot be saved: {_IN_HAYHOOKS}",
        "write-faults": "storage is left to the application",
        "erase-store": "storage is left to the application",
        "retries": "a failed model request is retried only by its HTTP client",
    }

    def open(self, run: AgentRun) -> None:
        model = OpenAIChatGenerator(Secret.from_token("none"), "any", api_base_url=run.model_url)
        self.agent = Agent(chat_generator=model, tools=[*map(_tool, run.tools)])

    def start(self, run: AgentRun) -> Outcome:
        return self.send_message(run, run.message)

    def send_message(self, run: AgentRun, text: str) -> Outcome:
        saved = run.store / "messages.json"
        history = json.loads(saved.read_text()) if saved.exists() else []
        messages = [*map(ChatMessage.from_dict, history), ChatMessage.from_user(text)]
        result = self.agent.run(messages, (lambda chunk: None) if run.streaming else None)
        saved.write_text(json.dumps([each.to_dict() for each in result["messages"]]))
        if (reason := result.get("exit_reason")) in _CUT_SHORT:
            return Failed(f"exit_reason is {reason}")
        return Finished(None)


def _tool(given: Tool) -> Any:
    def call(order: str) -> str:
        return given.call(order)

    return create_tool_from_function(call, name=given.name, description=given.description)
