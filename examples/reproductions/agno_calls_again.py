"""Ways in which an Agno agent runs a tool again, loses a run, or drops a call that waits."""

import json
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import httpx
from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.exceptions import RunNotContinuableError
from agno.models.openai import OpenAIChat
from agno.tools import tool


def build(folder: str, calls: int = 1, asks: bool = False, fault: str = "", **more: Any) -> Agent:
    """Its model calls send, `calls` times in one turn, and ends once it has seen a result."""
    outages = [503] if fault == "outage" else []

    def model(request: httpx.Request) -> httpx.Response:
        done = any(each["role"] == "tool" for each in json.loads(request.content)["messages"])
        if done and outages:
            return httpx.Response(outages.pop(), json={})
        if done and fault == "kill after send":
            os.kill(os.getpid(), signal.SIGKILL)
        call = {"type": "function", "function": {"name": "send", "arguments": "{}"}}
        said = {"tool_calls": [call | {"id": uuid4().hex} for _ in range(calls)]}
        message = {"role": "assistant"} | ({"content": "Done."} if done else said)
        return httpx.Response(200, json={"choices": [{"message": message}]})

    @tool(requires_confirmation=asks)
    def send() -> str:
        """Sends the order."""
        with Path(folder, "sent").open("a") as log:
            log.write(".")
        if fault == "kill in send":
            os.kill(os.getpid(), signal.SIGKILL)
        if fault == "interrupt":
            raise KeyboardInterrupt
        return "sent"

    client = httpx.Client(transport=httpx.MockTransport(model))
    return Agent(
        id="agent",
        model=OpenAIChat(api_key="none", http_client=client, max_retries=0),
        tools=[send],
        db=SqliteDb(db_file=f"{folder}/agno.db"),
        session_id="1",
        add_history_to_context=True,
        telemetry=False,
        **{"checkpoint": "tool-batch"} | more,
    )


def in_a_process(work: Any) -> None:
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()


def sent(folder: str) -> int:
    return len(Path(folder, "sent").read_text())


def a_retry_sends_again(folder: str) -> bool:
    build(folder, fault="outage", checkpoint="runs", retries=1, delay_between_retries=0).run("Go.")
    return sent(folder) == 2


def a_crash_in_the_first_tool_leaves_no_run(folder: str) -> bool:
    in_a_process(lambda: build(folder, fault="kill in send").run("Go."))
    return sent(folder) == 1 and build(folder).get_last_run_output("1") is None


def a_second_start_runs_again(folder: str) -> bool:
    first, second = (build(folder, asks=True).run("Go.", run_id="1") for _ in range(2))
    return first.tools[0].tool_call_id != second.tools[0].tool_call_id


def by_default_a_crash_after_a_tool_leaves_no_run(folder: str) -> bool:
    in_a_process(lambda: build(folder, fault="kill after send", checkpoint="runs").run("Go."))
    return sent(folder) == 1 and build(folder).get_last_run_output("1") is None


def an_interrupted_run_is_cancelled_and_forgotten(folder: str) -> bool:
    cancelled = build(folder, fault="interrupt").run("Go.")
    with suppress(RunNotContinuableError):
        build(folder).continue_run(run_id=cancelled.run_id)
        return False
    build(folder).run("Are you there?")
    return sent(folder) == 2


def a_fork_is_shown_the_run_that_it_undoes(folder: str) -> bool:
    agent = build(folder)
    fork = agent.continue_run(run_id=agent.run("Go.").run_id, continue_from="last_user", fork=True)
    return fork.content == "Done." and sent(folder) == 1


def a_crash_after_an_approved_tool_leaves_it_waiting(folder: str) -> bool:
    paused = build(folder, asks=True).run("Go.")
    paused.requirements[0].confirm()
    yes = {"run_id": paused.run_id, "requirements": paused.requirements}
    in_a_process(lambda: build(folder, asks=True, fault="kill after send").continue_run(**yes))
    still_waits = build(folder).get_last_run_output("1").is_paused
    build(folder, asks=True).continue_run(**yes)  # As a second answer at the same time would.
    return still_waits and sent(folder) == 2


def a_call_with_no_answer_is_rejected(folder: str) -> bool:
    agent = build(folder, calls=2, asks=True)
    paused = agent.run("Go.")
    paused.requirements[0].confirm()
    output = agent.continue_run(run_id=paused.run_id, requirements=paused.requirements)
    return output.status.value == "COMPLETED" and sent(folder) == 1


seen = []
for case in (
    a_retry_sends_again,
    a_crash_in_the_first_tool_leaves_no_run,
    a_second_start_runs_again,
    by_default_a_crash_after_a_tool_leaves_no_run,
    an_interrupted_run_is_cancelled_and_forgotten,
    a_fork_is_shown_the_run_that_it_undoes,
    a_crash_after_an_approved_tool_leaves_it_waiting,
    a_call_with_no_answer_is_rejected,
):
    with TemporaryDirectory() as folder:
        seen.append(case(folder))
    print(f"{case.__name__}: {seen[-1]}")
sys.exit(0 if all(seen) else 1)
