"""Time per trial against the floor: the same forked runs and HTTP calls, with no harness.

In the floor a worker kills itself on entering notify, and a second one recovers. It has the same
adapter, step bodies and HTTP server, and no rendezvous, settling, history or checker.
"""

import asyncio
import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import uuid
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import Any, cast

from aiohttp import web
from common import seconds, target

from resume_conformance.adapters.api import Finished
from resume_conformance.harness.mock.server import LoopbackServer
from resume_conformance.harness.processes.environment import QUIET, new_home
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.worker.adapter.inspection import load_adapter
from resume_conformance.harness.worker.adapter.run import WorkerRun
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.scenarios.catalog import SCENARIOS

SCENARIO = SCENARIOS["linear/kill-between-steps"]
PAIRS = 41


class NoChannel:
    def __init__(self, fatal_step: str) -> None:
        self._fatal_step = fatal_step

    def tell(self, kind: str, /, **fields: Any) -> None:
        pass

    def ask(self, kind: str, /, **fields: Any) -> dict[str, Any]:
        if fields.get("step") == self._fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)
        return {}


def serve(port: Connection) -> None:
    async def answer(request: web.BaseRequest) -> web.Response:
        await request.json()
        return web.json_response({"ok": True})

    async def forever() -> None:
        port.send(await LoopbackServer(answer).start())
        await asyncio.Event().wait()

    asyncio.run(forever())


def bare_trial(target_id: str, make: Any, port: int) -> None:
    folder = str(new_home())
    data = {"id": str(uuid.uuid4()), "store": folder, "scratch": folder, "server": {}}
    more = {"extra": False, "hold_writes": False, "process": "", "port": port}
    for method, fatal_step, status in (("start", "notify", -signal.SIGKILL), ("recover", "-", 0)):
        if (pid := os.fork()) == 0:
            try:
                fields = data | more | {"workflow": SCENARIO.workflow.to_data()}
                run = WorkerRun(cast(Channel, NoChannel(fatal_step)), fields)
                adapter = make()
                adapter.open(run)
                os._exit(not isinstance(getattr(adapter, method)(run), Finished))
            finally:
                os._exit(2)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == status, target_id
    shutil.rmtree(folder)


def bare_template(target_id: str, port: int, orders: Connection) -> None:
    chosen = target(target_id)
    with tempfile.TemporaryDirectory() as home, Path(os.devnull).open("w") as nowhere:
        os.environ.update(QUIET | {"HOME": home} | dict(chosen.env))
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
        load_adapter(chosen.factory, chosen.options)
        gc.freeze()

        def make() -> object:
            return load_adapter(chosen.factory, chosen.options)

        while orders.recv():
            orders.send(seconds(lambda: bare_trial(target_id, make, port)))


def compare(target_id: str, port: int) -> None:
    ours, theirs = multiprocessing.Pipe()
    template = CONTEXT.Process(target=bare_template, args=(target_id, port, theirs))
    template.start()
    theirs.close()
    chosen, floors, trials = target(target_id), [], []
    with TrialRunner(Settings()) as runner:
        runner.lacks(chosen)
        # In turn, so that the machine's moods weigh on both alike.
        for _ in range(PAIRS):
            ours.send(True)
            floors.append(ours.recv())
            trials.append(seconds(lambda: runner.run(chosen, SCENARIO)))
    ours.send(False)
    template.join()
    floor, trial = median(floors) * 1000, median(trials) * 1000
    print(f"{target_id}: floor {floor:.0f} ms, trial {trial:.0f} ms, {trial / floor:.2f}x")


CONTEXT = multiprocessing.get_context("spawn")

if __name__ == "__main__":
    receiver, sender = multiprocessing.Pipe()
    CONTEXT.Process(target=serve, args=(sender,), daemon=True).start()
    service_port = receiver.recv()
    for name in ("langgraph/sync", "crewai/persist"):
        compare(name, service_port)
