"""Time per trial against the floor: the same forked runs and HTTP calls, with no harness.

In the floor a worker kills itself on entering notify, and a second one recovers. It has the same
adapter, step bodies and HTTP server, and no rendezvous, settling, history or checker. Its
forks are plain ones: not made ahead, and from a process that has only imported the framework.

It ends with the time and the peak memory of a whole default run. Arguments go to that run.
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
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import median
from typing import Any, cast

from common import COMMAND, cost_of, seconds, target

from resume_conformance.adapters.api import Finished
from resume_conformance.harness.mock.service import Decision, Request, Service
from resume_conformance.harness.processes.environment import QUIET, new_home
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.worker.adapter.inspection import load_adapter
from resume_conformance.harness.worker.adapter.run import WorkerRun
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Enter, Message, Proceed, RunInfo
from resume_conformance.reports.results_file import load_results
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.graph.body import Body

SCENARIO = SCENARIOS["linear/kill-between-steps"]
PAIRS = 41


class NoChannel:
    def __init__(self, fatal_step: str) -> None:
        self._fatal_step = fatal_step

    def tell(self, message: Message) -> None:
        pass

    def ask(self, message: Message) -> Proceed:
        if not isinstance(message, Enter):
            return Proceed()
        if message.step == self._fatal_step:
            os.kill(os.getpid(), signal.SIGKILL)
        body = Body.entered(SCENARIO.workflow, message.step, message.state)
        return Proceed(update=body.update(), call=body.call(""))


class NoHooks:
    async def on_request(self, request: Request) -> Decision:
        return "proceed"

    on_response = on_request


def serve(port: Connection) -> None:
    async def forever() -> None:
        port.send(await Service(NoHooks()).start())
        await asyncio.Event().wait()

    asyncio.run(forever())


def bare_trial(target_id: str, make: Any, port: int) -> None:
    folder = str(new_home())
    info = RunInfo(str(uuid.uuid4()), folder, folder, {}, SCENARIO.workflow.to_data(), port)
    for method, fatal_step, status in (("start", "notify", -signal.SIGKILL), ("recover", "-", 0)):
        if (pid := os.fork()) == 0:
            try:
                run = WorkerRun(cast(Channel, NoChannel(fatal_step)), info)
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
        for module in chosen.preload:
            import_module(module)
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
    with tempfile.TemporaryDirectory() as scratch:
        cost = cost_of([*COMMAND, "run", "-n", "2", *sys.argv[1:]], scratch)
        results = load_results(Path(scratch, "resume-report", "results.json"))
    print(f"A run of {len(results.trials):,} trials on {len(results.targets)} targets: {cost}")
