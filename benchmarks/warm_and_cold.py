"""Sweeps the examples with warm starts and with --cold, and lists the points at which they differ.

Other arguments, such as --point, go to the sweeps. Some examples use a real host's name, so run
this in a network that has only loopback:

    unshare --net sh -c 'ip link set lo up && python benchmarks/warm_and_cold.py'
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from common import ROOT, trials_in
from sweep_speed import SWEEP, database


def _checkout(fault: str) -> str:
    run = f"python broken.py {fault}"
    return f"--config sweep.toml --start '{run} start' --recover '{run} recover'"


_BROKEN_AGENT = (
    "--config service.toml --start 'python broken_agent.py run' "
    "--recover 'python broken_agent.py run' --reply 'python broken_agent.py approve'"
)
_RECIPES = {
    "langgraph": "workflow.toml",
    "langchain": "agent.toml --store 127.0.0.1:15432",
    "pydantic_graph": "workflow.toml",
    "autogen_team": "team.toml",
    "autogen_agent": "unattended.toml",
    "llama_index_workflow": "workflow.toml",
    "llama_index_agent": "agent.toml",
    "crewai_flow": "workflow.toml",
    "crewai_agent": "unattended.toml",
}
# The options and variables of each sweep. Its name begins with its folder in examples/.
SWEEPS: dict[str, tuple[str, dict[str, str]]] = {
    "checkout": ("--config sweep.toml", {}),
    **{
        f"checkout/{fault}": (_checkout(fault), {})
        for fault in ("no-key", "key-in-step", "mark-then-send", "input-again")
    },
    "agent": ("--config service.toml", {}),
    "agent/broken": (_BROKEN_AGENT, {}),
    "help-desk": ("--config sweep.toml", {}),
    **{
        f"help-desk/{bug}": ("--config sweep.toml", {"BUG": bug})
        for bug in ("local-lock", "key-per-try")
    },
    "refund-service": ("--config sweep.toml", {}),
    **{
        f"recipes/{name}": (f"--config {config}", {"APP": f"{name}_app.py"})
        for name, config in _RECIPES.items()
    },
}


def swept(name: str, out: Path, *more: str) -> dict[str, str]:
    """Each point's verdicts and kinds of finding."""
    options, variables = SWEEPS[name]
    words = [*SWEEP, *shlex.split(options), "--out", str(out), *more]
    folder = ROOT / "examples" / name.partition("/")[0]
    env = os.environ | variables
    done = subprocess.run(words, cwd=folder, env=env, capture_output=True, text=True)
    if not (out / "results.json").exists() or "Starts were cold" in done.stdout:
        sys.exit(f"{name} was not swept as asked:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return {
        trial["scenario"]: f"{trial['verdicts']} {sorted({f['code'] for f in trial['findings']})}"
        for trial in trials_in(out)
    }


def agree(name: str, folder: Path, more: list[str]) -> bool:
    warm, cold = swept(name, folder / "warm", *more), swept(name, folder / "cold", "--cold", *more)
    points = sorted({*warm, *cold})
    differing = [point for point in points if warm.get(point) != cold.get(point)]
    unsafe = sum("'fail'" in verdicts for verdicts in warm.values())
    print(f"{name}: {len(warm)} points, {unsafe} unsafe. {len(differing)} of {len(points)} differ")
    for point in differing:
        print(f"  {point}\n    warm: {warm.get(point)}\n    cold: {cold.get(point)}")
    sys.stdout.flush()
    return not differing


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--only", action="append", choices=SWEEPS, help="only this sweep")
    parser.add_argument("--out", type=Path, help="keep the reports in this folder")
    args, more = parser.parse_known_args()
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as scratch, database():
        out = (args.out or Path(scratch)).resolve()
        agreed = [agree(name, out / name, more) for name in args.only or SWEEPS]
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
