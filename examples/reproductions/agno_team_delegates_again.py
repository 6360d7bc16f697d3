"""A Team saves nothing of a delegation until it ends, so after a crash its member starts anew."""

import json
import multiprocessing
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat
from agno.team import Team

TASK = json.dumps({"member_id": "clerk", "task": "Send it."})


def build(folder: str, crashes: bool) -> Team:
    def model(request: httpx.Request) -> httpx.Response:
        body = json.loads(request.content)
        is_member = body["tools"][0]["function"]["name"] == "send"
        calls = (
            [("send", "{}")] if is_member else [("look", "{}"), ("delegate_task_to_member", TASK)]
        )
        left = calls[sum(each["role"] == "tool" for each in body["messages"]) :]
        if is_member and crashes and not left:
            os.kill(os.getpid(), signal.SIGKILL)
        message: dict[str, object] = {"role": "assistant", "content": "Done."}
        for name, arguments in left[:1]:
            function = {"name": name, "arguments": arguments}
            message["tool_calls"] = [{"id": uuid4().hex, "type": "function", "function": function}]
        return httpx.Response(200, json={"choices": [{"message": message}]})

    def look() -> str:
        return "found"

    def send() -> str:
        with Path(folder, "sent").open("a") as log:
            log.write(".")
        return "sent"

    def client() -> OpenAIChat:
        transport = httpx.MockTransport(model)
        return OpenAIChat(api_key="none", http_client=httpx.Client(transport=transport))

    return Team(
        id="team",
        members=[Agent(id="clerk", model=client(), tools=[send], telemetry=False)],
        model=client(),
        tools=[look],
        db=SqliteDb(db_file=f"{folder}/agno.db"),
        session_id="1",
        checkpoint="tool-batch",
        telemetry=False,
    )


with TemporaryDirectory() as folder:
    first = multiprocessing.get_context("fork").Process(
        target=lambda: build(folder, crashes=True).run("Go.", run_id="1")
    )
    first.start()
    first.join()
    build(folder, crashes=False).continue_run(run_id="1")
    sent = len(Path(folder, "sent").read_text())
print(f"The member's finished tool ran {sent} times")
sys.exit(0 if sent == 2 else 1)
