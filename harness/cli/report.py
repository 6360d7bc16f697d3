"""Draw every report again from a results file."""

import argparse
import os
import shutil
import sys
from pathlib import Path

from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.results import Results
from resume_conformance.reports.results_file import load_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", type=Path, metavar="RESULTS", help="a results.json, or the folder that holds it"
    )
    add_out_argument(parser)


def add_out_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("resume-report"),
        metavar="DIR",
        help="where the reports go (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> int:
    check_writable(args.out)
    publish(load_results(args.results), args.out)
    return 0


def publish(results: Results, folder: Path) -> None:
    from resume_conformance.reports.terminal import summary  # Rich is slow to import.

    write_reports(results, folder)
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    width = shutil.get_terminal_size((100, 24)).columns
    print(summary(results, width=width, color=color, folder=str(folder)))
    print(f"Report: {folder / 'index.html'}")
