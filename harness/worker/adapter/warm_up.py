"""Throwaway runs in a template, after which its workers find the interpreter's caches filled."""

import gc
import tempfile
import threading
import uuid
from contextlib import suppress
from pathlib import Path
from typing import cast

from resume_conformance.harness.worker.adapter.operations import Session
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import (
    AdapterJob,
    Enter,
    Message,
    Operation,
    Proceed,
    RunInfo,
    WarmUp,
    decode,
    encode,
)
from resume_conformance.scenarios.graph.body import Body
from resume_conformance.scenarios.graph.workflow import Step, Workflow

# No scenario has these names, so nothing that a framework registers here can serve a trial.
_WORKFLOW = Workflow((Step("warm1"), Step("warm2", asks=("warm",)), Step("warm3")))
_RUNS = 3
_LIMIT_SECONDS = 10


class _NoController:
    def tell(self, message: Message) -> None:
        decode(encode(message))

    def ask(self, message: Message) -> Proceed:
        self.tell(message)
        if isinstance(message, Enter):
            return Proceed(update=Body.entered(_WORKFLOW, message.step, message.state).update())
        return Proceed()

    async def aask(self, message: Message) -> Proceed:
        return self.ask(message)


def warm_up(request: WarmUp) -> None:
    """Each run has its own adapter, id and store. They run in a thread, so that context variables
    and the current event loop end with it. If a thread stays, the template is not forked."""
    gc.freeze()
    earlier = set(threading.enumerate())
    thread = threading.Thread(target=_runs, args=[request], name="warm-up", daemon=True)
    thread.start()
    thread.join(_LIMIT_SECONDS)
    for ending in set(threading.enumerate()) - earlier:
        ending.join(_LIMIT_SECONDS)
    gc.collect()


def _runs(request: WarmUp) -> None:
    # A trial will meet the same error, and report it.
    with suppress(Exception):
        for _ in range(_RUNS):
            with tempfile.TemporaryDirectory() as folder:
                _run(request, folder)


def _run(request: WarmUp, folder: str) -> None:
    (store := Path(folder, "store")).mkdir()
    run = RunInfo(str(uuid.uuid4()), str(store), folder, {}, _WORKFLOW.to_data(), 0)
    job = AdapterJob("", folder, (), request.factory, request.options, False, Operation(""), run)
    session = Session(cast(Channel, _NoController()), job)
    try:
        session.call("open")
        session.call("reply", session.call("start").questions[0], "yes")
    finally:
        session.end()
