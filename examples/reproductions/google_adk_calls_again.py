"""Two ways in which an ADK tool that has begun is run a second time.

A confirmation that arrives again while its tool is at work runs the tool again. And a new message
after a crash in a tool is sent to the model without that call, so the model makes a new one.
"""

import asyncio
import sqlite3
import sys
from tempfile import TemporaryDirectory
from typing import Any

from google.adk.agents import LlmAgent
from google.adk.apps import App, ResumabilityConfig
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.tools import FunctionTool, ToolContext
from google.genai.types import FunctionCall, FunctionResponse, ModelContent, Part, UserContent

sent: list[Any] = []


class Scripted(BaseLlm):
    """Calls send, unless the conversation shows that it has done so."""

    async def generate_content_async(self, llm_request: Any, stream: bool = False) -> Any:
        done = any(part.function_call for each in llm_request.contents for part in each.parts)
        call = Part(function_call=FunctionCall(name="send", args={}))
        yield LlmResponse(content=ModelContent("Done." if done else [call]))


async def send(tool_context: ToolContext) -> str:
    """Sends the order."""
    sent.append(tool_context.function_call_id)
    await asyncio.sleep(1)
    return "sent"


async def request(database: str, thread: str, message: Any, **settings: Any) -> list[Any]:
    tool = FunctionTool(send, require_confirmation=thread == "asks")
    agent = LlmAgent(name="agent", model=Scripted(model="any"), tools=[tool])
    app = App(
        name="app", root_agent=agent, resumability_config=ResumabilityConfig(is_resumable=True)
    )
    runner = Runner(
        app=app, session_service=SqliteSessionService(database), auto_create_session=True
    )
    given = {"user_id": "u", "session_id": thread, "new_message": UserContent(message)}
    return [event async for event in runner.run_async(**given, **settings)]


async def until_sending(work: Any) -> asyncio.Task[Any]:
    sent.clear()
    task = asyncio.create_task(work)
    while not sent and not task.done():
        await asyncio.sleep(0.01)
    return task


async def main(database: str) -> bool:
    events = await request(database, "asks", "Go.")
    asking = [call for event in events for call in event.get_function_calls()][-1]
    yes = FunctionResponse(id=asking.id, name=asking.name, response={"confirmed": True})
    answer, invocation = [Part(function_response=yes)], events[0].invocation_id
    first = await until_sending(request(database, "asks", answer, invocation_id=invocation))
    second = request(database, "asks", answer, invocation_id=invocation)
    await asyncio.gather(first, second, return_exceptions=True)
    print(f"One confirmation came twice, and send ran {len(sent)} times.")
    twice = len(sent) == 2

    # A copy that is made during the call is what a crash would leave.
    first = await until_sending(request(database, "crashes", "Go."))
    sqlite3.connect(database).backup(sqlite3.connect(f"{database}.left"))
    await asyncio.gather(first, request(f"{database}.left", "crashes", "Are you there?"))
    print(f"After a crash and a new message, send had run as {len(set(sent))} different calls.")
    return twice and len(set(sent)) == 2


with TemporaryDirectory() as folder:
    sys.exit(0 if asyncio.run(main(f"{folder}/sessions.sqlite")) else 1)
