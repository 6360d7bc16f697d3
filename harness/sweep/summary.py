"""What a sweep says at its end, in the terminal or in a failed test."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from resume_conformance.reports.digest import reasons_of, verdict_of, violations_of
from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import INCOMPLETE
from resume_conformance.reports.results import Finding, Results, Trial
from resume_conformance.reports.text import counted, printable

SAFE, FOUND, UNTESTED = 0, 1, 3
_WORDS = {"pass": "safe", "fail": "UNSAFE"}
_EXAMPLES, _CALLS_SHOWN = 3, 30
_OWN_ERRORS = ("verify-failed", "recovery-failed", "reply-failed", "pause-lost")


def exit_status(results: Results) -> int:
    verdicts = set(map(verdict_of, results.trials))
    if "fail" in verdicts:
        return FOUND
    return SAFE if verdicts == {"pass"} and results.complete else UNTESTED


def clean_calls(history: Sequence[Event], redact: Callable[[str], str]) -> list[str]:
    """The calls of a clean run, in order, for the user to compare with what was meant."""
    calls = [event for event in history if event.kind == "request"]
    answer = ', with the answer "no"' if history[0].detail.get("answers") == ("reject",) else ""
    lines = [f"The clean run makes {counted(len(calls), 'call')}{answer}{':' if calls else '.'}"]
    answers = 0
    for call in calls[:_CALLS_SHOWN]:
        if call.round > answers:
            lines.append(f"  after answer {(answers := call.round)}:")
        lines.append(printable(f"{'    ' if answers else '  '}{redact(call.text)}"))
    return lines + [f"  and {len(calls) - _CALLS_SHOWN} more"] * (len(calls) > _CALLS_SHOWN) + [""]


def progress_line(trial: Trial, done: int, total: int) -> str:
    codes = ", ".join(dict.fromkeys(finding.code for finding in trial.findings))
    count = f"{done:>{len(str(total))}} of {total}"
    return printable(f"{count}  {_word(trial):<9} {trial.scenario}  {codes}".rstrip())


def summary(results: Results, report: Path | None = None) -> str:
    """It ends with the row's notes, the last of which say what was checked and what was not."""
    closing = _total(results) + ([f"Report: {report / 'index.html'}"] if report else [])
    closing += [note for target in results.targets for note in target.notes]
    parts = [*_findings(results), *_doubts(results), _notes(results), closing]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def _word(trial: Trial) -> str:
    return _WORDS.get(verdict_of(trial), "untested")


def _findings(results: Results) -> Iterator[list[str]]:
    for violation in violations_of(results.trials):
        found = [(trial, finding) for finding, trial in violation.found]
        lines = [f"{violation.finding.code}, at {counted(len(violation.trials), 'point')}"]
        examples = {_subject(f): (t, f) for t, f in reversed(found)}
        shown = sorted(examples.values(), key=found.index)
        for trial, finding in shown[:_EXAMPLES]:
            lines += [f"  {trial.summary}:", f"    {finding.message}"]
        if len(shown) > _EXAMPLES:
            lines.append(f"  The report has {len(shown) - _EXAMPLES} more like these.")
        yield [*lines, f"  Fix: {found[0][1].advice}", f"  Rerun: {found[0][0].rerun}"]


def _subject(finding: Finding) -> str:
    """One example is shown for each call, with which a message begins, or for each own error."""
    return finding.message if finding.code in _OWN_ERRORS else finding.message.partition(": ")[0]


def _doubts(results: Results) -> Iterator[list[str]]:
    untested = [trial for trial in results.trials if not trial.findings]
    for reason in (*reasons_of(untested, "error"), *reasons_of(untested, "unknown")):
        first, *rest = reason.text.split("\n")
        others = f" and {len(reason.trials) - 1} more" if reason.trials[1:] else ""
        yield [f"Not tested ({reason.trials[0].scenario}{others}): {first}"] + [
            f"  {line.expandtabs()}" for line in rest
        ]


def _notes(results: Results) -> list[str]:
    notes = Counter(note for trial in results.trials for note in trial.notes)
    return [f"Note, at {counted(count, 'point')}: {note}" for note, count in notes.items()]


def _total(results: Results) -> list[str]:
    if [trial.scenario for trial in results.trials] in (["clean"], ["reject/clean"]):
        return ["No point was tested, since the clean run must work first."]
    words = Counter(_word(trial).lower() for trial in results.trials)
    counts = ", ".join(f"{count} {word}" for word, count in sorted(words.items()))
    total = f"{counted(len(results.trials), 'point')}: {counts or 'none was run'}."
    return [total] if results.complete else [total, INCOMPLETE]
