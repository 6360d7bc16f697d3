"""`selfcheck`: shows that the harness can both pass and fail things on this machine."""

import argparse
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from resume_conformance.adapters.reference.targets import (
    CONTROLS,
    Control,
    resume_conformance_targets,
)
from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.config import resolve_config
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.reports.matrix import matrix_of
from resume_conformance.reports.results import Property, Trial
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.catalog.core import CORE
from resume_conformance.scenarios.scenario import Scenario

# An engine that refuses everything breaks no rule but liveness, and must not look safe for it.
_NEVER_PASSED_BY_REFUSING: tuple[Property, ...] = ("PC", "FD", "CV", "CO", "RD")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--isolation", **OPTIONS["isolation"])


def main(args: argparse.Namespace) -> int:
    config = resolve_config({"isolation": args.isolation}, Path.cwd())
    # The twin in JavaScript is left out, since most machines that check Python have no Node.
    references = [
        t for t in resume_conformance_targets() if t.framework == "reference" and not t.on_node
    ]
    with TrialRunner(Settings(spawn=config.isolation == "spawn")) as runner:
        sound = []
        for reference in references:
            own = [scenario for scenario in SCENARIOS.values() if scenario.kind == reference.kind]
            faults = list(_reference_faults(runner, reference, [s for s in own if _can_run(s)]))
            count = sum(map(_can_run, own))
            claim = f"passes all {count} scenarios"
            claim += f" ({len(own) - count} more need the mcp package)" * (count < len(own))
            sound.append(_told(reference, claim, faults))
        for control in CONTROLS:
            target = control.target
            properties = dict.fromkeys(f[:2] for found in control.trips.values() for f in found)
            if not any(_can_run(SCENARIOS[id_]) for id_ in control.trips):
                print(f"{'skip':<6}{target.id:<31} needs the mcp package")
                continue
            faults = list(_control_faults(runner, target, control))
            sound.append(_told(target, f"fails {', '.join(properties)}", faults))
    print("The harness is sound." if all(sound) else "The harness is NOT sound on this machine.")
    return 0 if all(sound) else 1


def _can_run(scenario: Scenario) -> bool:
    return not scenario.workflow.mcp or bool(find_spec("mcp"))


def _told(target: Target, claim: str, faults: list[str]) -> bool:
    print(f"{'WRONG' if faults else 'ok':<6}{target.id:<31} {claim}", flush=True)
    for fault in faults:
        print(f"        {fault}")
    return not faults


def _shown(trial: Trial) -> str:
    found = [f"{f.property} {f.code} ({f.message})" for f in trial.findings]
    return "; ".join([*found, *dict.fromkeys(trial.reasons.values())]) or "a pass"


def _reference_faults(runner: TrialRunner, reference: Target, own: list[Scenario]) -> Iterator[str]:
    for scenario in own:
        trial = runner.run(reference, scenario)
        if set(trial.verdicts.values()) != {"pass"}:
            yield f"{scenario.id}: {_shown(trial)}"


def _control_faults(runner: TrialRunner, target: Target, control: Control) -> Iterator[str]:
    for scenario, expected in control.trips.items():
        if not _can_run(SCENARIOS[scenario]):
            continue
        trial = runner.run(target, SCENARIOS[scenario])
        if not {f"{f.property} {f.code}" for f in trial.findings}.issuperset(expected):
            yield f"{scenario}: expected {', '.join(expected)}, and got {_shown(trial)}"
    if control.name == "refuses":
        trials = [runner.run(target, scenario) for scenario in CORE]
        for name in _NEVER_PASSED_BY_REFUSING:
            if matrix_of(trials)[name] == "pass":
                yield f"its {name} cell is a pass"
