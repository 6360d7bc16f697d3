"""Three things that ADK lets through with no error.

A tool gets a list for its text. A transfer drops the confirmation that the same turn needs. And
after the newest event is emptied, recovery makes a finished call again.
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
from google.adk.tools import FunctionTool
from google.genai.types import FunctionCall, ModelContent, Part, UserContent

sent: list[Any] = []
SEND = FunctionCall(name="send", args={"order": "7"})
TRANSFER = FunctionCall(name="transfer_to_agent", args={"agent_name": "helper"})


class Scripted(BaseLlm):
    """Makes its calls, unless the conversation shows a result."""

    calls: list[FunctionCall]

    async def generate_content_async(self, llm_request: Any, stream: bool = False) -> Any:
        done = any(part.function_response for each in llm_request.contents for part in each.parts)
        calls = [Part(function_call=call.model_copy()) for call in self.calls if not done]
        yield LlmResponse(content=ModelContent(calls or "Done."))


def send(order: str) -> str:
    """Sends the order."""
    sent.append(order)
    return "sent"


async def request(database: str, *calls: FunctionCall, **given: Any) -> list[Any]:
    helper = LlmAgent(name="helper", model=Scripted(model="any", calls=[]))
    tool = FunctionTool(send, require_confirmation=TRANSFER in calls)
    model = Scripted(model="any", calls=[*calls])
    agent = LlmAgent(name="agent", model=model, tools=[tool], sub_agents=[helper])
    resumable = ResumabilityConfig(is_resumable=True)
    app = App(name="app", root_agent=agent, resumability_config=resumable)
    sessions = SqliteSessionService(database)
    runner = Runner(app=app, session_service=sessions)
    if not given:
        await sessions.create_session(app_name="app", user_id="u", session_id="1")
        given = {"new_message": UserContent("Go.")}
    return [event async for event in runner.run_async(user_id="u", session_id="1", **given)]


async def main(folder: str) -> bool:
    await request(f"{folder}/list", FunctionCall(name="send", args={"order": [7]}))
    print(f"send was given {sent}.")
    unchecked = sent == [[7]]

    sent.clear()
    events = await request(f"{folder}/transfer", SEND, TRANSFER)
    calls = [call.name for event in events for call in event.get_function_calls()]
    print(f"Beside a transfer, the events had the calls {calls}, and send ran {len(sent)} times.")
    dropped = "adk_request_confirmation" not in calls and not sent

    await request(f"{folder}/empty", SEND)
    with sqlite3.connect(f"{folder}/empty") as database:
        # The first three events are the message, the call and its result: all that a crash leaves.
        database.execute("DELETE FROM events WHERE rowid > 3")
        database.execute("UPDATE events SET event_data = '{}' WHERE rowid = 3")
    session = await SqliteSessionService(f"{folder}/empty").get_session(
        app_name="app", user_id="u", session_id="1"
    )
    assert session
    await request(f"{folder}/empty", SEND, invocation_id=session.events[-1].invocation_id)
    print(f"After the event with its result was emptied, send had run {len(sent)} times.")
    return unchecked and dropped and len(sent) == 2


with TemporaryDirectory() as folder:
    sys.exit(0 if asyncio.run(main(folder)) else 1)
