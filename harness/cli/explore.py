"""`explore`: searches for violations in generated workflows and faults."""

import argparse
import secrets
import sys
from pathlib import Path

from msgspec.structs import replace
from rich.progress import track

from resume_conformance.adapters.api import Unsupported
from resume_conformance.harness.cli.single_target import (
    add_target_arguments,
    conclude,
    plan_for,
    runner_for,
)
from resume_conformance.harness.explore.saved import save_scenario
from resume_conformance.harness.explore.search import Found, Search, examples
from resume_conformance.harness.planning.plan import Plan
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.recording.retries import EXPLORE_TRIES, another_try
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.results import Trial
from resume_conformance.reports.text import counted, printable
from resume_conformance.scenarios.abilities import ABILITIES
from resume_conformance.scenarios.catalog.core import CLEAN


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser)
    parser.add_argument("--examples", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--seed", type=int, metavar="S", help="default: a random one, printed")


def main(args: argparse.Namespace) -> int:
    if args.examples < 1:
        raise InputError(f"--examples must be more than 0, not {args.examples}.")
    plan = plan_for(args)
    target, *others = plan.targets
    if others:
        raise InputError(f"explore takes one target. Name it in full, as in --target {target.id}.")
    if target.kind != "graph":
        raise InputError(f"explore generates graphs, and {target.id} is an agent. Use `run` on it.")
    seed = secrets.randbelow(1 << 32) if args.seed is None else args.seed
    with runner_for(plan, args.v) as runner:
        try:
            lacks = runner.lacks(target)
        except Unsupported as reason:
            raise InputError(f"{target.id} cannot be explored: {reason}") from None
        except TrialError:
            trial = runner.run(target, CLEAN)
            return conclude(plan, [runner.row(target)], [trial])
        print(f"Exploring {printable(target.id)} with --seed {seed}.", flush=True)
        search = Search(lambda scenario: runner.run(target, scenario))
        trials: list[Trial] = []
        try:
            drawn = examples([a for a in ABILITIES if a not in lacks], args.examples, seed)
            for example in track(drawn, "", transient=True, disable=not sys.stdout.isatty()):
                trials += [_keep(found, plan, search) for found in search.examine(example)]
        except KeyboardInterrupt:
            conclude(plan, [runner.row(target)], trials, complete=False)
            _count(search, seed, trials)
            raise
        status = conclude(plan, [runner.row(target)], trials)
    _count(search, seed, trials)
    return 3 if search.errors else status


def _count(search: Search, seed: int, trials: list[Trial]) -> None:
    tally = ", ".join(f"{count} {verdict}" for verdict, count in search.tally.most_common())
    print(f"\n{counted(search.tally.total(), 'example')} with --seed {seed}: {tally}.")
    print(f"{counted(len(trials), 'minimal scenario')} saved.")
    for reason, count in search.errors.most_common():
        print(printable(f"{counted(count, 'trial')} ended in error: {reason}"))


def _keep(found: Found, plan: Plan, search: Search) -> Trial:
    """Save a minimal scenario, and run it once more to see whether its violation recurs."""
    scenario, target = found.scenario, plan.targets[0]
    path = Path(plan.config.out) / f"{scenario.id}.json"
    save_scenario(scenario, path)
    what = found.finding.message if found.finding else "the trial ended in error"
    tries = [found.trial]
    while another_try(tries, EXPLORE_TRIES):
        tries.append(search.run(scenario))
    recurs = all(map(found.recurs_in, tries))
    remark = "" if recurs else " (intermittent)"
    print(printable(f"{path}: {scenario.summary} {what}{remark}"), flush=True)
    return replace(
        found.trial,
        scenario=scenario.id,
        tries=sum(each.tries for each in tries),
        failed_tries=sum(each.failed_tries for each in tries if found.recurs_in(each)),
        intermittent=not recurs or any(each.intermittent for each in tries),
        rerun=plan.command(["replay", str(path)], target.id),
    )
