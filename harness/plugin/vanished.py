"""Trials that the baseline expects and that cannot run any more, as pytest items.

As items, they are selected by -k, -m and --deselect just as the trials themselves would have been.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest

from resume_conformance.harness.planning.plan import Plan
from resume_conformance.harness.planning.selection import matches
from resume_conformance.harness.plugin.items import ROOT
from resume_conformance.reports.baseline import Baseline


class VanishedTrial(msgspec.Struct, frozen=True):
    target: str
    scenario: str
    judges: tuple[str, ...]

    @property
    def node_id(self) -> str:
        return f"{ROOT}::{self.target}::{self.scenario}"


def vanished_trials(
    plan: Plan,
    baseline: Baseline,
    planned: Collection[tuple[str, str]],
    nodes: Sequence[Sequence[str]],
) -> list[VanishedTrial]:
    """`nodes` has the target, and perhaps the scenario, of each node id that the user gave."""
    return [
        VanishedTrial(target, scenario, tuple(name for name in entry.verdicts if name != "LV"))
        for target, expected in baseline.targets.items()
        for scenario, entry in expected.trials.items()
        if (target.casefold(), scenario.casefold()) not in planned
        and plan.covers(target, scenario)
        and any(all(map(matches, node, (target, scenario))) for node in nodes or [()])
    ]


class VanishedItem(pytest.Item):
    def __init__(self, *, trial: VanishedTrial, **more: Any) -> None:
        super().__init__(nodeid=trial.node_id, **more)
        self._trial = trial
        self.extra_keyword_matches.update([trial.target, *trial.judges])

    def runtest(self) -> None:
        pytest.fail("The baseline has this trial, and it cannot run here.", pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / ROOT, 0, f"{self._trial.target} {self._trial.scenario}"
