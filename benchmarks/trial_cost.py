"""The time of a trial here and at commit 0049a68: python benchmarks/trial_cost.py [TARGET ...]

Both run a row at once, so that the machine's moods weigh on them alike. A row's figure is the sum
over the trials that both judge, without the import of its framework.
"""

import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import BASE, COMMAND, flags, run_quietly, trials_in, unpacked_base

ROWS = (
    "langgraph/sync",
    "crewai/persist",
    "langchain/agent",
    "google-adk/sqlite",
    "strands/per-message",
    "llama-index/agent",
    "agent-framework/agent",
    "crewai/agent",
    "autogen/agent",
)


def seconds_of(words: list[str], out: Path, env: dict[str, str]) -> dict[str, float]:
    run_quietly([*words, "--out", str(out)], str(out.parent), env)
    judged = (trial for trial in trials_in(out) if trial["verdicts"]["LV"] != "unsupported")
    return {trial["scenario"]: trial["seconds"] for trial in judged}


def compare(row: str, base: Path, folder: Path) -> tuple[float, float]:
    scenarios = json.loads((base / "baseline.json").read_bytes())["targets"][row]["trials"]
    words = [*COMMAND, "run", "--target", row, *flags("--scenario", [*scenarios])]
    envs = [dict(os.environ), os.environ | {"PYTHONPATH": str(base / ".src")}]
    with ThreadPoolExecutor() as pool:
        new, old = pool.map(seconds_of, [words] * 2, [folder / "new", folder / "old"], envs)
    both = new.keys() & old.keys()
    now, before = (sum(each[scenario] for scenario in both) for each in (new, old))
    print(f"{row}: {len(both)} trials, {now:.1f} s, {before:.1f} s, {now / before:.2f}", flush=True)
    return now, before


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        base = unpacked_base(Path(scratch))
        sums = [compare(row, base, Path(scratch)) for row in sys.argv[1:] or ROWS]
    now, before = map(sum, zip(*sums, strict=True))
    print(f"All: {now:.1f} s here and {before:.1f} s at {BASE}, {now / before:.2f} (at most 1)")
