"""What a sweep says at its end, in the terminal or in a failed test."""

from collections import Counter
from collections.abc import Iterator

from resume_conformance.reports.digest import reasons_of, verdict_of, violations_of
from resume_conformance.reports.matrix import INCOMPLETE
from resume_conformance.reports.results import Results, Trial
from resume_conformance.reports.text import counted, printable

SAFE, FOUND, UNTESTED = 0, 1, 3
_WORDS = {"pass": "safe", "fail": "UNSAFE"}
_EXAMPLES = 3


def exit_status(results: Results) -> int:
    verdicts = set(map(verdict_of, results.trials))
    if "fail" in verdicts:
        return FOUND
    return SAFE if verdicts == {"pass"} and results.complete else UNTESTED


def progress_line(trial: Trial) -> str:
    codes = ", ".join(dict.fromkeys(finding.code for finding in trial.findings))
    return printable(f"{_word(trial):<9} {trial.scenario}  {codes}".rstrip())


def summary(results: Results) -> str:
    parts = [*_findings(results), *_doubts(results), _notes(results), _total(results)]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts if lines)


def _word(trial: Trial) -> str:
    return _WORDS.get(verdict_of(trial), "untested")


def _findings(results: Results) -> Iterator[list[str]]:
    for violation in violations_of(results.trials):
        found = [(trial, finding) for finding, trial in violation.found]
        lines = [f"{violation.finding.code}, at {counted(len(violation.trials), 'point')}"]
        # One example for each call: a message begins with the call, and goes on with its keys.
        examples = {f.message.partition(": ")[0]: (t, f) for t, f in reversed(found)}
        shown = sorted(examples.values(), key=found.index)
        for trial, finding in shown[:_EXAMPLES]:
            lines += [f"  {trial.summary}:", f"    {finding.message}"]
        if len(shown) > _EXAMPLES:
            lines.append(f"  The report has {len(shown) - _EXAMPLES} more like these.")
        yield [*lines, f"  Fix: {found[0][1].advice}", f"  Rerun: {found[0][0].rerun}"]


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
    lines = [f"Note, at {counted(count, 'point')}: {note}" for note, count in notes.items()]
    return lines + [f"Note: {note}" for target in results.targets for note in target.notes]


def _total(results: Results) -> list[str]:
    if [trial.scenario for trial in results.trials] == ["clean"]:
        return ["No point was tested, since the clean run must work first."]
    words = Counter(_word(trial).lower() for trial in results.trials)
    counts = ", ".join(f"{count} {word}" for word, count in sorted(words.items()))
    total = f"{counted(len(results.trials), 'point')}: {counts or 'none was run'}."
    return [total] if results.complete else [total, INCOMPLETE]
