"""What a sweep says at its end, in the terminal or in a failed test."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeAlias

from resume_conformance.reports.digest import reasons_of, verdict_of, violations_of
from resume_conformance.reports.matrix import INCOMPLETE
from resume_conformance.reports.own_program import word_for
from resume_conformance.reports.results import Results, Trial
from resume_conformance.reports.text import counted, printable

SAFE, FOUND, UNTESTED = 0, 1, 3
_EXAMPLES = 3
# What processes printed, by point and by process.
Errors: TypeAlias = Mapping[str, Mapping[str, str]]


def exit_status(results: Results) -> int:
    verdicts = set(map(verdict_of, results.trials)) - {"unsupported"}
    if "fail" in verdicts:
        return FOUND
    return SAFE if verdicts == {"pass"} and results.complete else UNTESTED


def summary(
    results: Results,
    report: Path | None = None,
    errors: Errors | None = None,
    log: Path | None = None,
) -> str:
    """It ends with what was checked and what was not."""
    (target,) = results.targets
    closing = _total(results) + list(target.notes)
    closing += [f"Report: {report / 'index.html'}"] if report else []
    closing += [f"What failing processes printed: {log}"] if log else []
    if target.not_checked:
        closing.append(f"Checked: {'; '.join(target.checked) or 'nothing'}.")
        closing.append(f"Not checked: {'; '.join(target.not_checked)}.")
    parts = [
        *_findings(results, errors or {}),
        *_untested(results, errors or {}),
        _notes(results),
        closing,
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def _findings(results: Results, errors: Errors) -> Iterator[list[str]]:
    for violation in violations_of(results.trials, results.targets):
        found = [(trial, finding) for finding, trial in violation.found]
        codes = ", ".join(dict.fromkeys(finding.code for _, finding in found))
        lines = [f"{violation.cause.title}: {codes}, at {counted(len(violation.trials), 'point')}"]
        # One example for each call, or for each different error.
        examples = {
            f.call or (f.message, _last_line(errors, t)): (t, f) for t, f in reversed(found)
        }
        shown = sorted(examples.values(), key=found.index)
        for trial, finding in shown[:_EXAMPLES]:
            lines += [f"  {trial.summary}:", f"    {finding.message}"]
            lines += [] if finding.harm == "twice" else _printed(errors, trial)
        if len(shown) > _EXAMPLES:
            lines.append(f"  The report has {len(shown) - _EXAMPLES} more like these.")
        yield [*lines, f"  Fix: {violation.cause.advice}", f"  Rerun: {found[0][0].rerun}"]


def _untested(results: Results, errors: Errors) -> Iterator[list[str]]:
    untested = [trial for trial in results.trials if not trial.findings]
    for reason in (*reasons_of(untested, "error"), *reasons_of(untested, "unknown")):
        first, *rest = reason.text.split("\n")
        others = f" and {len(reason.trials) - 1} more" if reason.trials[1:] else ""
        lines = [f"Not tested ({reason.trials[0].scenario}{others}): {first}"]
        yield lines + [f"  {line}" for line in rest] + _printed(errors, reason.trials[0])


def _printed(errors: Errors, trial: Trial) -> list[str]:
    """A retry often fails as the first try did, which is shown once."""
    names = {text: name for name, text in errors.get(trial.scenario, {}).items()}
    return [
        line
        for text, name in names.items()
        for line in (
            f"    {name} printed:",
            *(f"      {each}" for each in text.expandtabs().splitlines()),
        )
    ]


def _last_line(errors: Errors, trial: Trial) -> str:
    return "".join(_printed(errors, trial)[-1:])


def _notes(results: Results) -> list[str]:
    notes = Counter(note for trial in results.trials for note in trial.notes)
    return [f"Note, at {counted(count, 'point')}: {note}" for note, count in notes.items()]


def _total(results: Results) -> list[str]:
    (target,) = results.targets
    if not target.not_checked:
        return ["No point was tested, since the clean run must work first."]
    words = Counter(map(word_for, results.trials))
    counts = ", ".join(f"{count} {word}" for word, count in sorted(words.items()))
    total = f"{counted(len(results.trials), 'point')}: {counts or 'none was run'}."
    total += f" Left out: {'; '.join(target.left_out)}." if target.left_out else ""
    return [total] if results.complete else [total, INCOMPLETE]
