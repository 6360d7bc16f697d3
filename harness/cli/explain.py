"""`explain`: the answers, causes and recipes of a target or a framework. It runs nothing."""

import argparse
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from resume_conformance.harness.planning.config import resolve_config
from resume_conformance.reports.console import Sheet
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.explain import explain_framework, explain_target
from resume_conformance.reports.frameworks import frameworks_of
from resume_conformance.reports.matrix import INCOMPLETE, framework_of, rows_of, unpinned
from resume_conformance.reports.published import load_published, with_published
from resume_conformance.reports.results import FORMAT, Results
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.shipped_code import recipes_of, shipped_code, shipped_file
from resume_conformance.reports.standing import Standing, standings_of
from resume_conformance.reports.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a target's id, or a framework's name")
    parser.add_argument(
        "results",
        nargs="?",
        type=Path,
        metavar="RESULTS",
        help="a results.json, or the folder that holds it (default: where `run` writes); "
        "the published answers stand in for what it lacks",
    )
    parser.add_argument("--recipe", action="store_true", help="print only the recipe's code")


def main(args: argparse.Namespace) -> int:
    path = args.results or Path(resolve_config({}, Path.cwd()).out)
    results = load_results(path) if args.results or path.exists() else Results(FORMAT, (), ())
    rows = rows_of(results)
    every = with_published(standings_of(rows), load_published())
    frameworks = frameworks_of(every)
    wanted = args.target.strip().lower()
    framework = next((f for f in frameworks if wanted in (f.id.lower(), f.name.lower())), None)
    chosen = [
        s for s in every if wanted in map(str.lower, (s.id, unpinned(s.id), framework_of(s.id)))
    ]
    if not (framework or chosen):
        nearest = suggest(wanted, [*(s.id for s in every), *(f.id for f in frameworks)])
        raise InputError(
            f"Neither {path} nor the published answers have {args.target}. {nearest} "
            "If it is a target of your own, run it first."
        )
    if args.recipe:
        first = [framework.best, *framework.set_ups] if framework else chosen
        _print_recipe(args.target, first, every)
        return 0
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    sheet = Sheet(shutil.get_terminal_size((100, 24)).columns, color)
    if not results.complete:
        sheet.heading(INCOMPLETE, "bold red")
    if framework and len(framework.set_ups) > 1:
        explain_framework(sheet, framework, rows, every)
    else:
        by_id = {row.target.id: row for row in rows}
        for standing in framework.set_ups if framework else chosen:
            explain_target(sheet, standing, by_id.get(standing.id), every, results.complete)
    print(sheet, end="")
    return 0


def _print_recipe(name: str, chosen: Sequence[Standing], every: Sequence[Standing]) -> None:
    """Only code goes to stdout, so that it can be redirected to a file."""
    ids = [unpinned(standing.id) for standing in chosen]
    proofs = {problem.cause.workaround for standing in chosen for problem in standing.problems}
    related = [*chosen, *(s for s in every if s.workaround_for in ids)]
    related += (standing for standing in every if standing.id in proofs)
    recipes: dict[str, str] = {}
    for standing in related:
        for path in recipes_of(standing):
            recipes.setdefault(path, standing.id)
    if not recipes:
        raise InputError(f"There is no recipe for {name}. Without --recipe, you get its advice.")
    proof = next(iter(recipes.values()))
    own, *beneath = (path for path, target in recipes.items() if target == proof)
    print(shipped_code(own), end="")
    print(printable(f"That is {own}, as run by {proof}."), file=sys.stderr)
    for path in beneath:
        print(printable(f"It builds on {shipped_file(path)}: copy that too."), file=sys.stderr)
    for other in dict.fromkeys(target for target in recipes.values() if target != proof):
        print(printable(f"Another: resume-conformance explain {other} --recipe"), file=sys.stderr)
