"""`replay`: runs saved scenarios."""

import argparse
from dataclasses import replace
from pathlib import Path

import msgspec

from resume_conformance.harness.cli.single_target import (
    add_target_arguments,
    conclude,
    plan_for,
    runner_for,
)
from resume_conformance.harness.explore.saved import load_scenario
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.text import printable
from resume_conformance.scenarios.scenario import Scenario


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a saved scenario")
    add_target_arguments(parser)


def main(args: argparse.Namespace) -> int:
    saved: dict[Path, Scenario] = {}
    for path in args.files:
        scenario = load_scenario(path)
        taken = any(earlier.id.lower() == scenario.id.lower() for earlier in saved.values())
        saved[path] = replace(scenario, id=f"{scenario.id}-{len(saved) + 1}") if taken else scenario
    plan = plan_for(args)
    with runner_for(plan, args.v) as runner:
        trials = [
            msgspec.structs.replace(
                runner.run(target, scenario), rerun=plan.command(["replay", str(path)], target.id)
            )
            for target in plan.targets
            for path, scenario in saved.items()
        ]
        rows = [runner.row(target) for target in plan.targets]
    if all(trial.verdicts["LV"] == "unsupported" for trial in trials):
        first = trials[0]
        raise InputError(f"{first.target} cannot run {first.scenario}: {first.reasons['LV']}")
    status = conclude(plan, rows, trials)
    for trial in trials:
        for name in (name for name, verdict in trial.verdicts.items() if verdict == "unknown"):
            print(printable(f"{trial.scenario}: {name} is unknown: {trial.reasons[name]}"))
    return status
