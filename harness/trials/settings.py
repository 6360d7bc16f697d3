"""How trials are run."""

import sys
from dataclasses import dataclass
from pathlib import Path

from resume_conformance.harness.processes.output import Echo

DEADLINE = 20.0


@dataclass(frozen=True)
class Settings:
    """`deadline` is the seconds for which a worker may be silent. `keep` is a folder for the
    trials' own folders. `old_python` runs each workflow until it first stops. JavaScript
    adapters get their packages from `project`, and likewise from `old_project`."""

    spawn: bool = False
    python: str = sys.executable
    old_python: str = ""
    project: Path = Path()
    old_project: Path | None = None
    repeat: int = 1
    deadline: float = DEADLINE
    thorough: bool = False
    keep: Path | None = None
    echo: Echo | None = None
