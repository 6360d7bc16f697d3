"""Time per JavaScript trial against bare starts of the same processes. Run it in a Node project.

The bare processes have the same adapter, steps, HTTP server and compile cache. They start one
after the other, with no template, rendezvous, settling, history or checker. Trials are timed in
unbroken rows, so that no worker that is started ahead can load while the clock is stopped.
"""

import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from common import seconds, target
from floor import CONTEXT, serve

from resume_conformance.adapters.target import Target
from resume_conformance.harness.processes.environment import QUIET, new_home
from resume_conformance.harness.processes.node import find_node
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.worker.messages import RunInfo
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.graph.body import Body
from resume_conformance.scenarios.graph.layout import layout
from resume_conformance.scenarios.scenario import Scenario

BARE = Path(__file__).with_suffix(".mjs")
ROUNDS, IN_A_ROW = 3, 5
# Mastra's recovery would wait for a lease, which says nothing about the harness.
CASES = {"langgraph-js/sqlite": "linear/kill-between-steps", "mastra/workflow": "linear/clean"}


def bare_trial(row: Target, scenario: Scenario, port: int, env: dict[str, str]) -> None:
    folder, workflow = str(new_home()), scenario.workflow
    info = RunInfo(str(uuid.uuid4()), folder, folder, {}, workflow.to_data(), port)
    info.layout = layout(workflow, False)
    bodies = {step: Body.entered(workflow, step, {"token": info.id}) for step in workflow.steps}
    orders = {step: {"update": b.update(), "call": b.call("")} for step, b in bodies.items()}
    fatal_steps = [*(fault.at for fault in scenario.faults), ""]
    for method, step in zip(("start", "recover"), fatal_steps, strict=False):
        job = {"file": str(Path(row.factory).resolve()), "method": method, "fatalStep": step}
        text = json.dumps(job | {"info": vars(info), "orders": orders})
        status = subprocess.call([find_node().program, BARE, text], env=env)
        assert status == (-signal.SIGKILL if step else 0), row.id
    shutil.rmtree(folder)


def compare(row: Target, scenario: Scenario, port: int) -> None:
    with tempfile.TemporaryDirectory() as cache, TrialRunner(Settings()) as runner:
        env = os.environ | QUIET | dict(row.env) | {"NODE_COMPILE_CACHE": cache}
        works: tuple[Callable[[], object], ...] = (
            partial(bare_trial, row, scenario, port, env),
            partial(runner.run, row, scenario),
        )
        floors: list[float] = []
        trials: list[float] = []
        for _ in range(ROUNDS):
            for work, times in zip(works, (floors, trials), strict=True):
                # These fill the cache, and use up or wait out the workers that were started ahead.
                work()
                work()
                times.append(sum(seconds(work) for _ in range(IN_A_ROW)) / IN_A_ROW * 1000)
    floor, trial = median(floors), median(trials)
    print(f"{row.id}: floor {floor:.0f} ms, trial {trial:.0f} ms, {trial / floor:.2f}x")


if __name__ == "__main__":
    receiver, sender = multiprocessing.Pipe()
    CONTEXT.Process(target=serve, args=(sender,), daemon=True).start()
    service_port = receiver.recv()
    for target_id, scenario_id in CASES.items():
        compare(target(target_id), SCENARIOS[scenario_id], service_port)
