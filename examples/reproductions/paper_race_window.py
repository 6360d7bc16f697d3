"""The longer the gated node works, the more of the racing replies arrive in time to run it too."""

import multiprocessing
import random
import sys
import time
from multiprocessing.synchronize import Barrier
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypedDict
from uuid import uuid4

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

RACERS, JITTER_MS, TRIES = 4, 25, 10


class Mail(TypedDict, total=False):
    answer: str


def call(folder: Path, work_ms: int, barrier: Barrier | None = None) -> None:
    """With no barrier it starts the run, and with one it replies."""

    def send(mail: Mail) -> Mail:
        answer = interrupt("Send it?")
        time.sleep(work_ms / 1000)
        (folder / f"sent-{uuid4()}").touch()
        return {"answer": answer}

    with SqliteSaver.from_conn_string(f"{folder}/checkpoints.sqlite") as saver:
        graph: Any = StateGraph(Mail).add_node(send).add_edge(START, "send").compile(saver)
        if barrier:
            barrier.wait(timeout=60)
            time.sleep(random.uniform(0, JITTER_MS / 1000))
        graph.invoke(Command(resume="yes") if barrier else {}, {"configurable": {"thread_id": "1"}})


def fired(work_ms: int) -> int:
    fork = multiprocessing.get_context("fork")
    with TemporaryDirectory() as name:
        call(folder := Path(name), work_ms)
        arguments = (folder, work_ms, fork.Barrier(RACERS))
        racers = [fork.Process(target=call, args=arguments) for _ in range(RACERS)]
        for racer in racers:
            racer.start()
        for racer in racers:
            racer.join()
        return len(list(folder.glob("sent-*")))


totals = {work_ms: sum(fired(work_ms) for _ in range(TRIES)) for work_ms in (0, 25, 100)}
for work_ms, total in totals.items():
    print(f"the gated node works for {work_ms} ms: {total} of {RACERS * TRIES} replies fired")
sys.exit(0 if totals[100] > totals[0] or totals[100] == RACERS * TRIES else 1)
