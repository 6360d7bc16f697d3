"""What the benchmarks share."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.worker.process_tree import family_of

ROOT = Path(__file__).resolve().parent.parent
COMMAND = [sys.executable, "-m", "resume_conformance.harness.cli.main"]
BASE = "0049a68"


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


def unpacked_base(folder: Path) -> Path:
    """The commit that speeds are compared with. To run it, put its `.src` on PYTHONPATH."""
    (base := folder / BASE).mkdir(exist_ok=True)
    unpack = f"git archive {BASE} | tar -xC {shlex.quote(str(base))}"
    subprocess.run(unpack, shell=True, cwd=ROOT, check=True)
    run_quietly([sys.executable, "-m", "compileall", "-q", "."], str(base))
    return base


def flags(name: str, values: Sequence[str]) -> list[str]:
    return [word for value in values for word in (name, value)]


def trials_in(report: Path) -> list[dict[str, Any]]:
    return list(json.loads((report / "results.json").read_bytes())["trials"])


@dataclass(frozen=True)
class Cost:
    """Of a command and all its descendants. `kernel` is a part of `cpu`."""

    seconds: float
    cpu: float
    kernel: float
    megabytes: float

    def __str__(self) -> str:
        return (
            f"{self.seconds:.1f} s, {self.cpu:.1f} s of CPU ({self.kernel / self.cpu:.0%} in the "
            f"kernel), at most {self.megabytes:.0f} MB"
        )


def cost_of(words: list[str], folder: str, env: Mapping[str, str] | None = None) -> Cost:
    """Memory is the largest sum of proportional set sizes (PSS), read once a second."""
    before, peak, others = os.times(), 0, set(family_of(os.getpid()))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(seconds, lambda: run_quietly(words, folder, env))
        while not wait([run], timeout=1).done:
            peak = max(peak, sum(map(_pss_bytes, set(family_of(os.getpid())) - others)))
    after = os.times()
    kernel = after.children_system - before.children_system
    cpu = after.children_user - before.children_user + kernel
    return Cost(run.result(), cpu, kernel, peak / 1e6)


def _pss_bytes(pid: int) -> int:
    with suppress(OSError):
        if pss := re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M):
            return int(pss[1]) * 1024
    return 0
