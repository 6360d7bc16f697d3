"""The paper's 40 cells of free racers."""

import os
from itertools import product

from paper_eras import ERAS, print_table, subject

from resume_conformance.reports.results import Trial
from resume_conformance.scenarios.catalog.core import approval
from resume_conformance.scenarios.faults import Fault

STORES = {"SQLite": "langgraph/sync", "Postgres": "langgraph/postgres"}
RACERS = (2, 3, 4, 8, 16)
JITTERS_MS = (0, 1, 5, 25)
TRIES = 10

# How many replies fired in each try, by store, racers and jitter.
Cells = dict[tuple[str, int, int], list[int]]


def too_late(trial: Trial) -> int:
    """How many racers found the run finished, and entered no step."""
    busy = {event.process for event in trial.history if event.kind == "enter"}
    ends = (event for event in trial.history if event.kind == "outcome")
    return sum(end.detail["status"] == "finished" and end.process not in busy for end in ends)


def race(era: str) -> Cells:
    cells: Cells = {}
    late = missed = 0
    for store, target in STORES.items():
        with subject(target, era) as racing:
            for racers, jitter in product(RACERS, JITTERS_MS):
                fault = Fault("free-replies", "approve", count=racers, jitter_ms=jitter)
                scenario = approval("free-replies", "Free racers answer.", ("CO",), fault)
                trials = [racing.run(scenario) for _ in range(TRIES)]
                cells[store, racers, jitter] = [trial.entries.get("send", 0) for trial in trials]
                missed += racers * TRIES - sum(cells[store, racers, jitter])
                late += sum(map(too_late, trials))
    print(f"{era}: of {missed} racers that did not fire, {late} found the run finished.\n")
    return cells


def totals(cells: Cells) -> list[str]:
    tries = [(racers, fired) for (_, racers, _), counts in cells.items() for fired in counts]
    full = sum(counts == [racers] * TRIES for (_, racers, _), counts in cells.items())
    return [
        f"{full} of {len(cells)}",
        f"{sum(fired > 1 for _, fired in tries)} of {len(tries)}",
        f"{sum(fired for _, fired in tries)} of {sum(racers for racers, _ in tries)}",
    ]


def races() -> None:
    before = os.getloadavg()[0]
    measured = {era: race(era) for era in ERAS}

    def means(store: str, racers: int, jitter: int) -> str:
        cell = (store, racers, jitter)
        return " / ".join(f"{sum(cells[cell]) / TRIES:g}" for cells in measured.values())

    print_table(
        ["Versions", "Cells where all k always fired", "Tries with a double", "Replies that fired"],
        ([era, *totals(cells)] for era, cells in measured.items()),
    )
    print_table(
        ["Store", "k", *(f"{jitter} ms" for jitter in JITTERS_MS)],
        (
            [store, str(racers), *(means(store, racers, jitter) for jitter in JITTERS_MS)]
            for store, racers in product(STORES, RACERS)
        ),
    )
    print(f"{os.cpu_count()} cores, load {before:.1f} before and {os.getloadavg()[0]:.1f} after.\n")
