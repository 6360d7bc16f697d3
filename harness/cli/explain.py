"""`explain`: a target's causes, workarounds and rerun commands, from saved results."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from resume_conformance.harness.planning.config import resolve_config
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.explain import explanation
from resume_conformance.reports.matrix import framework_of, unpinned
from resume_conformance.reports.results_file import load_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("target", metavar="TARGET", help="a target's id, or a framework's name")
    parser.add_argument(
        "results",
        nargs="?",
        type=Path,
        metavar="RESULTS",
        help="a results.json, or the folder that holds it (default: where `run` writes)",
    )


def main(args: argparse.Namespace) -> int:
    path = args.results or Path(resolve_config({}, Path.cwd()).out)
    if not args.results and not path.exists():
        raise InputError(
            f"There are no results in {path}. Run `resume-conformance run` first, or give the "
            "folder of a report after the target."
        )
    results = load_results(path)
    ids = [target.id for target in results.targets]
    wanted = args.target.strip().lower()
    chosen = [i for i in ids if wanted in map(str.lower, (i, unpinned(i), framework_of(i)))]
    if not chosen:
        nearest = suggest(wanted, ids) or "It has no target at all."
        raise InputError(f"{path} has no results for {args.target}. {nearest}")
    width = shutil.get_terminal_size((100, 24)).columns
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print("\n".join(explanation(results, i, width=width, color=color) for i in chosen), end="")
    return 0
