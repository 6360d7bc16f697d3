"""What a Strands session loses in a crash, and what two answers at once do.

By default nothing is saved during an invocation, so a crash loses the calls that it has made. With
either setting, an answer is not saved before its tool runs, and nothing claims the interrupt.
"""

import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from strands import Agent, tool
from strands.models import Model
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.vended_interventions.hitl import HumanInTheLoop


class Scripted(Model):
    """Calls send once, and then ends."""

    get_config = update_config = structured_output = lambda *_, **__: {}  # type: ignore

    async def stream(self, messages: Any, *rest: Any, **settings: Any) -> Any:
        done = any("toolResult" in part for each in messages for part in each["content"])
        call = {"toolUse": {"name": "send", "toolUseId": uuid4().hex}}
        yield {"messageStart": {"role": "assistant"}}
        yield {"contentBlockStart": {"start": {} if done else call}}
        delta = {"text": "Done."} if done else {"toolUse": {"input": "{}"}}
        yield {"contentBlockDelta": {"delta": delta}}
        yield {"contentBlockStop": {}}
        yield {"messageStop": {"stopReason": "end_turn" if done else "tool_use"}}


def build(folder: str, save_on: Any, asks: bool = True, crash: bool = False) -> Agent:
    @tool(context=True)
    def send(tool_context: Any) -> str:
        """Sends the order."""
        with Path(folder, "sent").open("a") as log:
            print(tool_context.tool_use["toolUseId"], file=log)
        if crash:
            os.kill(os.getpid(), signal.SIGKILL)
        return "sent"

    session = SnapshotSessionManager(storage=LocalFileStorage(folder), save_latest_on=save_on)
    review = [HumanInTheLoop()] if asks else []
    return Agent(
        Scripted(),
        tools=[send],
        interventions=review,
        session_manager=session,
        callback_handler=None,
    )


def in_a_process(work: Any) -> None:
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()


def sent(folder: str) -> list[str]:
    return Path(folder, "sent").read_text().split()


def ask(folder: str, save_on: str) -> Any:
    (question,) = build(folder, save_on)("Go.").interrupts
    return [{"interruptResponse": {"interruptId": question.id, "response": "yes"}}]


def crash_loses_the_call(folder: str, save_on: str) -> bool:
    in_a_process(lambda: build(folder, save_on, asks=False, crash=True)("Go."))
    build(folder, save_on, asks=False)("Are you there?")
    return len(set(sent(folder))) == 2


def crash_loses_the_answer(folder: str, save_on: str) -> bool:
    yes = ask(folder, save_on)
    in_a_process(lambda: build(folder, save_on, crash=True)(yes))
    with suppress(TypeError):  # It must be resumed with a list of interruptResponse.
        return build(folder, save_on)().stop_reason == "interrupt"
    return True


def two_answers_both_send(folder: str, save_on: str) -> bool:
    yes = ask(folder, save_on)
    # Each has read the session before the other saves, as two requests at once would.
    for agent in [build(folder, save_on), build(folder, save_on)]:
        agent(yes)
    return len(sent(folder)) == 2


seen = []
for case in (crash_loses_the_call, crash_loses_the_answer, two_answers_both_send):
    for save_on in ("invocation", "message"):
        with TemporaryDirectory() as folder:
            seen.append(case(folder, save_on))
        print(f"{case.__name__}, save_latest_on={save_on!r}: {seen[-1]}")
sys.exit(0 if seen == [True, False, True, True, True, True] else 1)
