"""Runs generated scenarios, and shrinks each distinct violation to a minimal one."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.strategies import SearchStrategy
from msgspec import structs

from resume_conformance.reports.results import Finding, Trial, Verdict, worst
from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.generate.shrinking import removals, shrunk, simplifications
from resume_conformance.scenarios.generate.strategies import strategies
from resume_conformance.scenarios.needs import needs
from resume_conformance.scenarios.scenario import Scenario


@dataclass(frozen=True)
class Found:
    """A minimal scenario, and the trial that showed its violation or its `error`."""

    scenario: Scenario
    kind: str
    trial: Trial

    @property
    def finding(self) -> Finding | None:
        return _kinds(self.trial)[self.kind]

    def recurs_in(self, trial: Trial) -> bool:
        return self.kind in _kinds(trial)


def examples(abilities: Collection[Ability], count: int, seed_: int) -> list[Scenario]:
    """They are all drawn before any runs, so no verdict and no timing can change them."""
    families = strategies(abilities)
    share = -(-count // len(families))
    drawn = [_draw(family, share, f"{seed_}/{index}") for index, family in enumerate(families)]
    return list(filter(None, chain.from_iterable(zip_longest(*drawn))))[:count]


def _draw(strategy: SearchStrategy[Scenario], count: int, seed_: str) -> list[Scenario]:
    drawn: list[Scenario] = []

    @seed(seed_)
    @settings(
        max_examples=count,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def draw(scenario: Scenario) -> None:
        drawn.append(scenario)

    draw()
    return drawn


def _kinds(trial: Trial) -> dict[str, Finding | None]:
    if "error" in trial.verdicts.values():
        return {"error": None}
    return {f"{f.property.lower()}-{f.code}": f for f in trial.findings}


def _ingredients(scenario: Scenario) -> frozenset[str]:
    """What could be a violation's cause: the kinds of fault, the shapes and the value."""
    faults = (part for fault in scenario.faults for part in (fault.kind, fault.then))
    return frozenset([*faults, *needs(scenario), scenario.workflow.value]) - {""}


class Search:
    """Violations are distinct if they differ in kind, or need different ingredients."""

    def __init__(self, run: Callable[[Scenario], Trial]) -> None:
        self.tally: Counter[Verdict] = Counter()
        # Why trials ended in error, those of shrinking and second tries too.
        self.errors: Counter[str] = Counter()
        self._run = run
        self._trials: dict[Scenario, Trial] = {}
        self._causes: list[tuple[str, frozenset[str]]] = []

    def examine(self, example: Scenario) -> Iterator[Found]:
        trial = self._trial(example)
        self.tally[worst(trial.verdicts.values())] += 1
        for kind in _kinds(trial):
            if not self._explained(kind, example) and (found := self._minimal(kind, example)):
                yield found

    def run(self, scenario: Scenario) -> Trial:
        trial = self._run(scenario)
        self.errors.update({trial.reasons[p] for p, v in trial.verdicts.items() if v == "error"})
        return trial

    def _minimal(self, kind: str, example: Scenario) -> Found | None:
        def still_fails(scenario: Scenario) -> bool:
            return kind in _kinds(self._trial(scenario))

        pared = shrunk(example, removals, still_fails)
        least = shrunk(pared, simplifications, still_fails)
        known = self._explained(kind, least)
        # The pared form is kept too, so that its like need not be shrunk again.
        self._causes += [(kind, _ingredients(pared)), (kind, _ingredients(least))]
        if known:
            return None
        digest = hashlib.sha256(json.dumps(least.to_data()).encode()).hexdigest()[:6]
        return Found(replace(least, id=f"found/{kind}-{digest}"), kind, self._trial(least))

    def _explained(self, kind: str, scenario: Scenario) -> bool:
        present = _ingredients(scenario)
        return any(known == kind and cause <= present for known, cause in self._causes)

    def _trial(self, scenario: Scenario) -> Trial:
        if scenario not in self._trials:
            trial = self.run(scenario)
            # Only a violation's history can be wanted again.
            self._trials[scenario] = trial if _kinds(trial) else structs.replace(trial, history=())
        return self._trials[scenario]
