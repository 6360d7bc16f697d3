"""The program under test, and what each of its processes is given."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from resume_conformance.harness.mock.routes import ServiceConfig
from resume_conformance.harness.processes.environment import QUIET
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.worker.messages import ProgramJob
from resume_conformance.reports.errors import InputError

JOBS = "resume_conformance.harness.worker.program.jobs"
DEADLINE = 60.0


@dataclass(frozen=True)
class Program:
    """`parts` has start, recover and perhaps reply: each a command line, or a packed function.
    `shown` has them as a report shows them. `deadline` is the seconds that one process may take."""

    kind: Literal["command", "function"]
    parts: Mapping[str, str]
    shown: Mapping[str, str]
    config: ServiceConfig = field(default_factory=ServiceConfig)
    url_env: Sequence[str] = ()
    allow: Sequence[tuple[str, int]] = ()
    deadline: float = DEADLINE
    echo: Echo | None = None

    def __post_init__(self) -> None:
        if not 0 < self.deadline < 1e9:
            raise InputError(f"The deadline must be more than 0 seconds, not {self.deadline:g}.")
        for name in self.url_env:
            if not re.fullmatch(r"[A-Za-z_]\w*(=/\S*)?", name, re.ASCII):
                raise InputError(
                    "The variable for the service's address must be a name such as "
                    "STRIPE_API_BASE, or a name and a path such as OPENAI_BASE_URL=/v1."
                )

    def job(self, part: str, port: int, state_dir: Path, run_id: str) -> ProgramJob:
        url = f"http://127.0.0.1:{port}"
        env = own_environment()
        env |= {"RESUME_SERVICE_URL": url, "RESUME_STATE_DIR": str(state_dir)}
        env |= {"RESUME_RUN_ID": run_id}
        env |= {name: url + path for name, _, path in (n.partition("=") for n in self.url_env)}
        entry, folder = f"{JOBS}:{self.kind}", str(Path.cwd())
        return ProgramJob(entry, folder, (), self.parts[part], env, port, self.allow)


def own_environment() -> dict[str, str]:
    """The user's own, except that no proxy stands before loopback."""
    env = QUIET | {"PYTHONUNBUFFERED": "1"} | dict(os.environ)
    direct = ",".join(filter(None, {env.get("no_proxy"): 0, env.get("NO_PROXY"): 0}))
    direct = "*" if "*" in direct.split(",") else f"{direct},127.0.0.1,localhost".lstrip(",")
    return env | {"NO_PROXY": direct, "no_proxy": direct}
