"""What the benchmarks share."""

import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.discovery import discover

COMMAND = [sys.executable, "-m", "resume_conformance.harness.cli.main"]


def target(id_: str) -> Target:
    return discover(Path.cwd()).targets[id_]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def run_quietly(words: list[str], folder: str, env: Mapping[str, str] | None = None) -> None:
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    # pytest's 5 means that there was no test.
    if done.returncode not in (0, 5):
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
