"""What a worker is told, to run one part of the program: its code, variables and stops."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from resume_conformance.harness.processes.environment import QUIET
from resume_conformance.harness.sweep.program.parts import TEST_PARTS
from resume_conformance.harness.worker.messages import ProgramJob
from resume_conformance.harness.worker.program.startup.sitecustomize import FOLDER
from resume_conformance.harness.worker.program.syscalls import CONNECTING, kernel_can_stop

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

WORKER = "resume_conformance.harness.worker.program"
_PROXIES = ("http_proxy", "https_proxy", "all_proxy")
_SETS_PYTHONPATH = re.compile(r"(?<![\w$'\"{])PYTHONPATH=(?=[^\s;&|])")


def own_environment() -> dict[str, str]:
    """The user's own, except that no proxy stands before loopback."""
    env = QUIET | {"PYTHONUNBUFFERED": "1"} | dict(os.environ)
    direct = ",".join(filter(None, {env.get("no_proxy"): 0, env.get("NO_PROXY"): 0}))
    direct = "*" if "*" in direct.split(",") else f"{direct},127.0.0.1,localhost".lstrip(",")
    return env | {"NO_PROXY": direct, "no_proxy": direct}


def job_for(run: "Run", part: str, variables: dict[str, str]) -> ProgramJob:
    code, guarded = run.program.parts[part], run.options.guard and part not in TEST_PARTS
    stops = _stops(run, part, guarded)
    env = run.environment | _of_the_run(run, part) | variables
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [FOLDER, env.get("PYTHONPATH")]))
    env.setdefault("NODE_COMPILE_CACHE", str(run.starts.home / "node"))
    if stops:
        env |= {"RESUME_SWEEP_STOPS": "1", "UV_USE_IO_URING": "0"}
    if part not in TEST_PARTS:
        ours = run.changed_variables | (
            run.starts.trust(bool(run.options.allow)) if "connect" in stops else {}
        )
        ours |= {"RESUME_SWEEP_TIMERS": str(run.own_dir)} if run.point.moves_time else {}
        ours["NODE_OPTIONS"] = f'{env.get("NODE_OPTIONS", "")} --require "{FOLDER}/node.cjs"'
        env |= ours | {"RESUME_SWEEP_HAND_ON": " ".join([*ours, "RESUME_SWEEP_HAND_ON"])}
    if "connect" in stops:
        # Every host is the mock, so a proxy could only be blocked.
        env = {name: value for name, value in env.items() if name.lower() not in _PROXIES}
    program = code.code
    if code.kind == "command":
        # A line that sets the path itself would drop our folder from it.
        env["RESUME_SWEEP_STARTUP"] = FOLDER
        program = _SETS_PYTHONPATH.sub('PYTHONPATH="$RESUME_SWEEP_STARTUP":', program)
    allow = run.connections.allowed if guarded else None
    entry, is_check = f"{WORKER}.jobs:{code.kind}", part in ("until", "verify")
    return ProgramJob(entry, str(Path.cwd()), (), program, env, allow, stops, is_check)


def _of_the_run(run: "Run", part: str) -> dict[str, str]:
    url = f"http://127.0.0.1:{run.ports['SERVICE']}"
    env = {
        f"RESUME_{name}_PORT": str(port) for name, port in run.ports.items() if name != "SERVICE"
    }
    env |= {
        "RESUME_SERVICE_URL": url,
        "RESUME_STATE_DIR": str(run.state_dir),
        "RESUME_RUN_ID": run.id,
    }
    if run.store_address and run.options.store == "auto" and part in TEST_PARTS:
        # --setup starts the database on its own port, which the program reaches through ours.
        env["RESUME_STORE_PORT"] = str(run.store_address[1])
    return env | {
        name: url + path for name, _, path in (n.partition("=") for n in run.options.url_env)
    }


def _stops(run: "Run", part: str, guarded: bool) -> list[str]:
    stops = list(CONNECTING) if guarded else []
    if part not in TEST_PARTS:
        stops += ["uname"] if run.host_name else []
        stops += [] if run.program.is_client(part) else run.point.stops
    return stops if stops and kernel_can_stop() else []
