"""The default matrix of the first release, run by that release and by this code, with `-n 2`.

The release comes from git, and goes into a temporary folder ahead of this environment, so that both
drive the same frameworks. They run in turn: old, new, new, old. Arguments go to both runs.
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import mean
from typing import TypeAlias

from common import COMMAND, RELEASE, ROOT, Cost, cost_of, install_release

from resume_conformance.reports.baseline import load_baseline

Verdicts: TypeAlias = dict[tuple[str, str], dict[str, str]]


def run(name: str, words: list[str], env: dict[str, str]) -> tuple[Cost, Verdicts]:
    with tempfile.TemporaryDirectory() as folder:
        cost = cost_of([*COMMAND, "run", "-n", "2", *words], folder, os.environ | env)
        trials = json.loads(Path(folder, "resume-report", "results.json").read_bytes())["trials"]
    print(f"{name}: {len(trials):,} trials, {cost}", flush=True)
    return cost, {(t["target"], t["scenario"]): t["verdicts"] for t in trials}


def show_differences(old: list[Verdicts], new: list[Verdicts]) -> None:
    baseline = load_baseline(ROOT / "baseline.json")
    changed = [key for key in old[0] if any(run[key] != old[0][key] for run in old + new)]
    racy = [
        (target, scenario)
        for target, scenario in changed
        if baseline.targets[target].trials[scenario].intermittent
    ]
    print(f"{len(changed)} trials differ between runs, of which {len(racy)} are marked as races.")
    for key in (key for key in changed if key not in racy):
        for name in dict.fromkeys(name for run in old + new for name in run[key]):
            before, after = ([run[key].get(name, "-") for run in runs] for runs in (old, new))
            if len({*before, *after}) > 1:
                print(f"  {' '.join(key)} {name}: {', '.join(before)} -> {', '.join(after)}")


def main() -> None:
    # Both have their bytecode, or a run with PYTHONDONTWRITEBYTECODE would time the compiler.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as folder:
        release = {"PYTHONPATH": str(install_release(Path(folder)))}
        old = [run(RELEASE, sys.argv[1:], release)]
        targets, scenarios = (dict.fromkeys(ids) for ids in zip(*old[0][1], strict=True))
        same = [*(f"--target={t}" for t in targets), *(f"--scenario={s}" for s in scenarios)]
        new = [run("this code", same, {}) for _ in range(2)]
        old.append(run(RELEASE, sys.argv[1:], release))
    if any(verdicts.keys() != old[0][1].keys() for _, verdicts in new):
        sys.exit("The two did not run the same trials, so their times cannot be compared.")
    for label, field in (("Time", "seconds"), ("CPU time", "cpu"), ("Peak memory", "megabytes")):
        before, after = (mean(getattr(cost, field) for cost, _ in runs) for runs in (old, new))
        print(f"{label}: {after / before:.2f} of the release's")
    show_differences([verdicts for _, verdicts in old], [verdicts for _, verdicts in new])


main()
