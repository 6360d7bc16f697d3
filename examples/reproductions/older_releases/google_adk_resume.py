"""Faults of older releases of ADK. Run it on google-adk 1.21.0, with litellm, and on 2.0.0.

It prints the ones that the installed release has, and fails if there is none.
"""

import asyncio
import os
import sys
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.apps import App, ResumabilityConfig
from google.adk.models import BaseLlm, LlmRequest, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai.types import FunctionCall, FunctionResponse, ModelContent, Part, UserContent

CONFIRM = "adk_request_confirmation"
TRANSFER = FunctionCall(name="transfer_to_agent", args={"agent_name": "helper"})
sent: list[str] = []
requests: list[list[Part]] = []


class Scripted(BaseLlm):
    """Gives its turns in order, and then says that it is done."""

    turns: list[list[FunctionCall]]

    async def generate_content_async(self, llm_request: Any, stream: bool = False) -> Any:
        requests.append([part for each in llm_request.contents for part in each.parts])
        calls = self.turns.pop(0) if self.turns else []
        parts = [Part(function_call=call.model_copy()) for call in calls]
        yield LlmResponse(content=ModelContent(parts or "Done."))


class AtItsLimit(BaseLlm):
    async def generate_content_async(self, llm_request: Any, stream: bool = False) -> Any:
        requests.append([])
        yield LlmResponse(error_code="MAX_TOKENS")


def send(order: str) -> str:
    """Sends the order."""
    sent.append(order)
    return "sent"


def sending(order: str) -> FunctionCall:
    return FunctionCall(name="send", args={"order": order})


def agent(name: str, *turns: list[FunctionCall], asks: bool = True, **settings: Any) -> LlmAgent:
    tools: list[Any] = [FunctionTool(send, require_confirmation=asks)] if turns else []
    return LlmAgent(name=name, model=Scripted(model="any", turns=[*turns]), tools=tools, **settings)


class Chat:
    def __init__(self, root: LlmAgent) -> None:
        resumable = ResumabilityConfig(is_resumable=True)
        app = App(name="app", root_agent=root, resumability_config=resumable)
        self.runner, self.invocation = InMemoryRunner(app=app), ""
        self.asked: list[str | None] = []

    async def start(self, crash_at: str = "") -> None:
        await self.runner.session_service.create_session(
            app_name="app", user_id="u", session_id="1"
        )
        await self.run(new_message=UserContent("Go."))
        if crash_at:
            # A crash leaves the events up to the one with this call, or this agent's end.
            events = self.saved()
            last = next(n for n, e in enumerate(events) if crash_at in _described(e))
            del events[last + 1 :]
            sent.clear()
            requests.clear()

    def saved(self) -> Any:
        sessions: Any = self.runner.session_service
        return sessions.sessions["app"]["u"]["1"].events

    async def run(self, **given: Any) -> None:
        async for event in self.runner.run_async(user_id="u", session_id="1", **given):
            self.invocation = event.invocation_id
            self.asked += [c.id for c in event.get_function_calls() if c.name == CONFIRM]

    async def approve(self, *indexes: int) -> None:
        yes: dict[str, Any] = {"name": CONFIRM, "response": {"confirmed": True}}
        answers = [FunctionResponse(id=self.asked[index], **yes) for index in indexes]
        message = UserContent([Part(function_response=answer) for answer in answers])
        await self.run(new_message=message, invocation_id=self.invocation)


def _described(event: Any) -> list[str]:
    calls = [f"call {call.name}" for call in event.get_function_calls()]
    return calls + ([f"end {event.author}"] if event.actions.end_of_agent else [])


def _a_call_had_no_result() -> bool:
    return any(
        sum(bool(p.function_call) - bool(p.function_response) for p in parts) for parts in requests
    )


async def a_new_message_sends_a_call_with_no_result() -> bool:
    await (chat := Chat(agent("root", [sending("a")], asks=False))).start("call send")
    await chat.run(new_message=UserContent("Hello?"))
    return _a_call_had_no_result()


async def a_recovery_sends_a_call_with_no_result() -> bool:
    await (chat := Chat(agent("root", [sending("a")], asks=False))).start("call send")
    await chat.run(invocation_id=chat.invocation)
    return _a_call_had_no_result()


async def a_recovery_forgets_a_transfer() -> bool:
    root = agent("root", [TRANSFER], sub_agents=[agent("helper")])
    await (chat := Chat(root)).start("end root")
    await chat.run(invocation_id=chat.invocation)
    return all(event.author != "helper" for event in chat.saved())


async def a_recovery_after_the_models_error_does_nothing() -> bool:
    await (chat := Chat(LlmAgent(name="root", model=AtItsLimit(model="any")))).start()
    await chat.run(invocation_id=chat.invocation)
    return len(requests) == 1


async def the_model_goes_on_after_one_of_two_answers() -> bool:
    await (chat := Chat(agent("root", [sending("a"), sending("b")]))).start()
    await chat.approve(0)
    return len(requests) > 1


async def the_second_of_two_answers_is_ignored() -> bool:
    await (chat := Chat(agent("root", [sending("a"), sending("b")]))).start()
    await chat.approve(0)
    await chat.approve(1)
    return "b" not in sent


async def an_earlier_yes_runs_its_tool_again() -> bool:
    await (chat := Chat(agent("root", [sending("a")], [sending("b")]))).start()
    await chat.approve(0)
    await chat.approve(0)
    return sent.count("a") == 2


async def what_is_asked_after_an_earlier_yes_cannot_be_answered() -> bool:
    await (chat := Chat(agent("root", [sending("a")], [sending("b")], [sending("b")]))).start()
    await chat.approve(0)
    await chat.approve(0)
    try:
        await chat.approve(*range(1, len(chat.asked)))
    except ValueError:
        return True
    return False


async def a_yes_beside_a_transfer_raises() -> bool:
    root = agent("root", [sending("a"), TRANSFER], sub_agents=[agent("helper")])
    await (chat := Chat(root)).start()
    try:
        if chat.asked:
            await chat.approve(0)
    except ValueError as error:
        return "not found" in str(error)
    return False


async def a_yes_to_a_sub_agent_is_ignored() -> bool:
    if "mode" not in LlmAgent.model_fields:
        return False
    helper = agent("helper", [sending("a")], mode="single_turn")
    ask = FunctionCall(name="helper", args={"request": "Send."})
    await (chat := Chat(agent("root", [ask], sub_agents=[helper]))).start()
    await chat.approve(0)
    return not sent


async def a_stream_at_the_token_limit_gives_nothing() -> bool:
    if not find_spec("litellm"):
        return False
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from google.adk.models.lite_llm import LiteLlm
    from litellm import ModelResponseStream

    async def chunks() -> Any:
        half = {"index": 0, "id": "1", "function": {"name": "send", "arguments": '{"order": "'}}
        for choice in ({"delta": {"tool_calls": [half]}}, {"delta": {}, "finish_reason": "length"}):
            yield ModelResponseStream(choices=[choice])

    async def acompletion(**_: Any) -> Any:
        return chunks()

    model: Any = LiteLlm(model="openai/any")
    model.llm_client = SimpleNamespace(acompletion=acompletion)
    request = LlmRequest(contents=[UserContent("Go.")])
    return not [each async for each in model.generate_content_async(request, stream=True)]


found = False
for shows in (
    a_new_message_sends_a_call_with_no_result,
    a_recovery_sends_a_call_with_no_result,
    a_recovery_forgets_a_transfer,
    a_recovery_after_the_models_error_does_nothing,
    the_model_goes_on_after_one_of_two_answers,
    the_second_of_two_answers_is_ignored,
    an_earlier_yes_runs_its_tool_again,
    what_is_asked_after_an_earlier_yes_cannot_be_answered,
    a_yes_beside_a_transfer_raises,
    a_yes_to_a_sub_agent_is_ignored,
    a_stream_at_the_token_limit_gives_nothing,
):
    sent.clear()
    requests.clear()
    if asyncio.run(shows()):
        found = True
        print(shows.__name__.replace("_", " "))
sys.exit(0 if found else 1)
