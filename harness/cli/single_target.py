"""What `explore` and `replay` share: options that name a target, and the closing report."""

import argparse
import dataclasses
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from resume_conformance.harness.planning.config import resolve_config
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.planning.plan import Plan, make_plan
from resume_conformance.harness.recording.publish import results_of
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.reports import terminal
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.results import TargetResult, Trial

_SHARED = ("out", "isolation", "repeat", "deadline", "keep", "langgraph-saver", "with", "python")


def add_target_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", action="append", metavar="T", help="the id of a target")
    for name in (*_SHARED, "exclude-newer", "upgrade-from"):
        parser.add_argument(f"--{name}", dest=name, **OPTIONS[name])
    parser.add_argument("-v", action="store_true", help="show each history as it happens")


def plan_for(args: argparse.Namespace) -> Plan:
    given = {name: value for name, value in vars(args).items() if name in OPTIONS}
    if not (given["target"] or given["langgraph-saver"]):
        raise InputError("Name a target, as in --target langgraph/sync.")
    plan = make_plan(replace(resolve_config(given, Path.cwd()), against="", scenario=()))
    check_writable(Path(plan.config.out))
    # These commands run graphs, so a framework's name does not stand for its agents.
    graphs = [target for target in plan.targets if target.kind == "graph"]
    return dataclasses.replace(plan, targets=graphs or plan.targets)


def runner_for(plan: Plan, verbose: bool) -> TrialRunner:
    return TrialRunner(plan.settings(print if verbose else None))


def conclude(
    plan: Plan, rows: Sequence[TargetResult], trials: Sequence[Trial], complete: bool = True
) -> int:
    """Write and show the report, and return the exit status."""
    results = results_of(rows, trials, complete=complete)
    write_reports(results, Path(plan.config.out))
    if trials:
        width = min(shutil.get_terminal_size((100, 24)).columns, 100)
        color, folder = sys.stdout.isatty(), plan.config.out
        print("\n" + terminal.summary(results, width=width, color=color, folder=folder), end="")
    verdicts = {verdict for trial in trials for verdict in trial.verdicts.values()}
    return 3 if "error" in verdicts else int("fail" in verdicts)
