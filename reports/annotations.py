"""GitHub Actions annotations, which the action prints by running this module."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from resume_conformance.reports.baseline import Baseline, load_baseline
from resume_conformance.reports.changes import Change, is_new
from resume_conformance.reports.compare import compare, explanations
from resume_conformance.reports.digest import Violation, reasons_of, violations_of
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.harm import HARMS, harm_of, rank
from resume_conformance.reports.matrix import INCOMPLETE
from resume_conformance.reports.results import Results
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.text import printable

# GitHub shows this many errors of a step, and as many warnings. It drops the rest in silence.
MOST = 10


def annotations(results: Results, baseline: Baseline | None) -> Iterator[str]:
    """An error for each regression or, with no baseline, a warning for each distinct violation."""
    yield from _at_most("error", list(_errors(results, baseline)))
    if baseline is None:
        violations = violations_of(results.trials)
        yield from _at_most("warning", list(map(_warning, violations)))


def _at_most(level: str, found: list[tuple[str, ...]]) -> Iterator[str]:
    if len(found) > MOST:
        rest = f"And {len(found) - MOST + 1} more. The report has them all."
        found = [*found[: MOST - 1], ("Resume conformance", rest)]
    return (_command(level, *each) for each in found)


def _warning(violation: Violation) -> tuple[str, ...]:
    finding, trial = violation.finding, violation.trial
    return f"{trial.target} fails {finding.property}", finding.message, finding.advice, trial.rerun


def _errors(results: Results, baseline: Baseline | None) -> Iterator[tuple[str, ...]]:
    if not results.complete:
        yield "Resume conformance", INCOMPLETE
    for reason in reasons_of((t for t in results.trials if not is_new(baseline, t)), "error"):
        trial = reason.trials[0]
        yield f"{trial.target}: error", *reason.text.split("\n"), trial.rerun
    if baseline is None:
        return
    comparison = compare(baseline, results, selected=lambda target, scenario: False)
    changes = [change for change in comparison.regressions if change.new != "error"]
    for change in sorted(changes, key=_worst_harm):
        trial = change.trial
        title = f"{trial.target} {trial.scenario}: {change}"
        why = explanations(trial, [change.property])
        yield title, *why, comparison.versions[trial.target], trial.rerun


def _worst_harm(change: Change) -> int:
    found = (finding for finding in change.trial.findings if finding.property == change.property)
    return min((rank(harm_of(finding, change.trial)) for finding in found), default=len(HARMS))


def _command(level: str, title: str, *lines: str) -> str:
    message = "%0A".join(printable(line).replace("%", "%25") for line in lines if line)
    escapes = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})
    return f"::{level} title={printable(title).translate(escapes)}::{message}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("baseline", type=Path, nargs="?")
    args = parser.parse_args()
    try:
        expected = load_baseline(args.baseline) if args.baseline else None
        for annotation in annotations(load_results(args.results), expected):
            print(annotation)
    except InputError as error:
        print(_command("error", "Resume conformance", str(error)))
        sys.exit(2)
