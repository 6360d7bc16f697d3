"""Runs the matrix again and again, and lists each verdict and each row's answer that changes.

Three runs in ten go at once, which overloads the cores. The others have the machine to
themselves. Usage: repeatability.py RUNS FOLDER [OPTIONS FOR run]. Results that are already in the
folder are kept, so a series can be taken up again.
"""

import os
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import COMMAND

from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.results import Trial
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.standing import standings_of

CORES = os.cpu_count() or 1
runs, folder, options = int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]


def run(out: Path, workers: int) -> None:
    if not (out / "results.json").exists():
        words = [*COMMAND, "run", "--out", str(out), "-n", str(workers), *options]
        done = subprocess.run(words, capture_output=True, text=True)
        print(out.name, done.stdout.strip().rpartition("\n")[2], flush=True)


crowded = [folder / f"overloaded-{number}" for number in range(runs * 3 // 10)]
alone = [folder / f"alone-{number}" for number in range(runs - len(crowded))]
with ThreadPoolExecutor(3) as pool:
    list(pool.map(run, crowded, [CORES] * len(crowded)))
for each in alone:
    run(each, CORES)

seen: dict[tuple[str, str], dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
answers: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
for each in (*crowded, *alone):
    results = load_results(each / "results.json")
    for row in standings_of(rows_of(results)):
        for answer in row.answers:
            answers[row.id, answer.harm][answer.headline] += 1
    for trial in results.trials:
        verdicts = " ".join(f"{name}:{verdict}" for name, verdict in trial.verdicts.items())
        seen[trial.target, trial.scenario][verdicts].append(trial)
changed = {key: outcomes for key, outcomes in seen.items() if len(outcomes) > 1}
print(f"{len(changed)} of {len(seen)} trials changed in {runs} runs")
for (target, scenario), outcomes in changed.items():
    print(target, scenario)
    for verdicts, (first, *others) in outcomes.items():
        why = [*(finding.message for finding in first.findings), *first.reasons.values(), ""][0]
        print(f"  {len(others) + 1} x {verdicts}  {why[:200]}")
unsteady = {key: given for key, given in answers.items() if len(given) > 1}
print(f"{len(unsteady)} of {len(answers)} answers changed")
for (target, harm), given in unsteady.items():
    print(target, harm, dict(given))
sys.exit(bool(unsteady))
