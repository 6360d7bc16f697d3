"""One target in full: its answers, then each cause with what to do about it."""

from resume_conformance.reports.console import Sheet
from resume_conformance.reports.digest import (
    Violation,
    reasons_of,
    violations_of,
    why_nothing_ran,
)
from resume_conformance.reports.harm import HARMS, with_unjudged_doubles
from resume_conformance.reports.matrix import INCOMPLETE, MEANINGS, Row, rows_of, short_list
from resume_conformance.reports.questions import answers_of
from resume_conformance.reports.results import Results, Trial
from resume_conformance.reports.text import counted, versions_text

MAX_REASON_LINES = 12


def explanation(results: Results, target: str, *, width: int, color: bool) -> str:
    rows = rows_of(results)
    [row] = (row for row in rows if row.target.id == target)
    sheet = Sheet(width, color)
    sheet.heading(row.label)
    for text in (row.target.summary, versions_text(row.target.versions)):
        sheet.say(text, "dim")
    if not results.complete:
        sheet.heading(INCOMPLETE, "bold red")
    sheet.gap()
    for answer in answers_of(rows)[target]:
        sheet.say(answer.question.text, "bold")
        sheet.say(answer.sentence, indent=2)
    _print_list(sheet, "Its adapter does this, and you would have to as well", row.target.user_must)
    print_violations(sheet, row, in_full=True)
    print_errors(sheet, row.trials)
    for verdict in ("unknown", "unsupported"):
        # A trial with a finding has been explained by its cause.
        reasons = reasons_of((trial for trial in row.trials if not trial.findings), verdict)
        lines = tuple(f"{counted(len(r.trials), 'trial')}: {r.text}" for r in reasons)
        _print_list(sheet, f"{verdict.capitalize()} ({MEANINGS[verdict]})", lines)
    _print_list(sheet, "Notes", (*filter(None, [why_nothing_ran(row.trials)]), *row.target.notes))
    return str(sheet)


def _print_list(sheet: Sheet, title: str, lines: tuple[str, ...]) -> None:
    if lines:
        sheet.heading(title)
    for line in lines:
        sheet.say(line, indent=2)


def print_violations(sheet: Sheet, row: Row, *, in_full: bool = False) -> None:
    violations = violations_of(row.trials, [row.target])
    if violations:
        sheet.heading(f"{row.label}: {counted(len(violations), 'violation')}")
    advised = set()
    for violation in violations:
        cause = violation.cause
        if in_full:
            sheet.gap()
        harm = HARMS[violation.harm].capitalize()
        sheet.say(f"{harm} ({' '.join(violation.properties)}): {cause.title}", "bold red", 2)
        marks = f" ({'; '.join(violation.marks)})" if violation.marks else ""
        sheet.say(violation.finding.message + marks, indent=6)
        if cause.advice and (in_full or cause.advice not in advised):
            advised.add(cause.advice)
            proved = f"Workaround, proved by {cause.workaround}"
            label = proved if cause.workaround else "Advice, not proved"
            sheet.say(f"{label}: {cause.advice}", "" if in_full else "dim", 6)
        if in_full:
            _print_sources(sheet, violation)
        sheet.command(violation.trial.rerun)
    if doubled := with_unjudged_doubles(row.trials):
        count = counted(len(doubled), "trial")
        sheet.heading(f"{row.label}: a call took effect twice in {count} with no verdict on that")
        sheet.say(short_list([trial.scenario for trial in doubled]), indent=6)
        sheet.command(doubled[0].rerun)


def _print_sources(sheet: Sheet, violation: Violation) -> None:
    cause = violation.cause
    if others := [trial.scenario for trial in violation.trials if trial is not violation.trial]:
        sheet.say(f"Also in: {short_list(others)}", "dim", 6)
    sheet.say(cause.since and f"Since: {cause.since}", "dim", 6)
    for label, place in (
        ("Its docs", cause.announced),
        ("Reported", cause.upstream_report),
        ("With the framework alone", cause.reproduction),
    ):
        sheet.unwrapped(place and f"{label}: {place}")


def print_errors(sheet: Sheet, trials: tuple[Trial, ...]) -> None:
    reasons = reasons_of(trials, "error")
    if reasons:
        sheet.heading(f"Errors ({MEANINGS['error']})", "bold magenta")
    for reason in reasons:
        targets = short_list(list(dict.fromkeys(trial.target for trial in reason.trials)))
        sheet.say(f"{targets}, {counted(len(reason.trials), 'trial')}:", "bold", indent=2)
        lines = reason.text.split("\n")
        if len(lines) > MAX_REASON_LINES:
            lines[1 : 2 - MAX_REASON_LINES] = ["... (the report has the rest)"]
        for line in lines:
            sheet.say(line, indent=6)
        sheet.command(reason.trials[0].rerun)
