"""A target or a framework in full: its answers, then each cause with what to do about it."""

from collections.abc import Sequence

from resume_conformance.reports.console import Sheet
from resume_conformance.reports.digest import reasons_of, violations_of, why_nothing_ran
from resume_conformance.reports.frameworks import Framework
from resume_conformance.reports.harm import HARMS, with_unjudged_doubles
from resume_conformance.reports.matrix import MEANINGS, Row, is_own_program, is_parked, short_list
from resume_conformance.reports.own_program import headlines, plain_notes
from resume_conformance.reports.questions import QUESTIONS
from resume_conformance.reports.results import Trial
from resume_conformance.reports.shipped_code import recipes_of, shipped_file
from resume_conformance.reports.standing import Problem, Standing, problem_of
from resume_conformance.reports.text import counted, versions_text
from resume_conformance.reports.threads import print_groups

MAX_REASON_LINES = 12


def explain_target(
    sheet: Sheet, standing: Standing, row: Row | None, every: Sequence[Standing], complete: bool
) -> None:
    """`row` is None for a published target."""
    sheet.heading(standing.label)
    for text in (standing.summary, versions_text(standing.versions)):
        sheet.say(text, "dim")
    _print_caveat(sheet, standing)
    sheet.gap()
    if row and is_own_program(standing.id):
        for line in headlines(row, complete):
            sheet.say(line)
    else:
        for question, answer in zip(QUESTIONS, standing.answers, strict=True):
            sheet.say(question.text, "bold")
            sheet.say(answer.sentence, indent=2)
    if row and is_parked(standing.id):
        print_groups(sheet, row)
        _print_list(sheet, "Notes", tuple(plain_notes(row)))
        return
    _print_list(sheet, "Its adapter does this, and you would have to as well", standing.user_must)
    if standing.problems:
        sheet.heading(f"{standing.label}: {counted(len(standing.problems), 'violation')}")
    for problem in standing.problems:
        _print_in_full(sheet, problem, "", every)
    if row is None:
        return
    _print_doubles(sheet, row)
    print_errors(sheet, row.trials)
    for verdict in ("unknown", "unsupported"):
        # A trial with a finding has been explained by its cause.
        reasons = reasons_of((trial for trial in row.trials if not trial.findings), verdict)
        lines = tuple(f"{counted(len(r.trials), 'trial')}: {r.text}" for r in reasons)
        _print_list(sheet, f"{verdict.capitalize()} ({MEANINGS[verdict]})", lines)
    _print_list(sheet, "Notes", (*filter(None, [why_nothing_ran(row.trials)]), *plain_notes(row)))


def explain_framework(
    sheet: Sheet, framework: Framework, rows: Sequence[Row], every: Sequence[Standing]
) -> None:
    sheet.heading(framework.name)
    roles = {framework.best.id: "its best set-up", framework.as_it_comes.id: "as it comes"}
    for standing in sorted(framework.set_ups, key=lambda standing: standing.id not in roles):
        role = "" if framework.is_ours else roles.get(standing.id, "")
        sheet.heading(f"{standing.label}: {role}" if role else standing.label)
        sheet.say(standing.summary, "dim", 2)
        _print_caveat(sheet, standing, indent=2)
        for question, answer in zip(QUESTIONS, standing.answers, strict=True):
            asked = f" ({answer.asked} judged)" if answer.harmless else ""
            sheet.say(f"{question.text} {answer.headline}{asked}.", indent=2)
        for duty in standing.user_must:
            sheet.say(f"You must: {duty}", indent=2)
    if framework.causes:
        sheet.heading(f"{framework.name}: {counted(len(framework.causes), 'cause')}, worst first")
    for cause in framework.causes:
        affects = (
            f"{label}: {short_list(ids)}"
            for label, published in (("Affects", False), ("Affects (published)", True))
            if (ids := [s.id for s, _ in cause.affects if bool(s.published) == published])
        )
        _print_in_full(sheet, cause.example, ". ".join(affects), every)
    own = {standing.id for standing in framework.set_ups}
    print_errors(sheet, tuple(t for row in rows if row.target.id in own for t in row.trials))


def _print_caveat(sheet: Sheet, standing: Standing, indent: int = 0) -> None:
    if standing.caveat:
        sheet.say(f"({standing.caveat})", "yellow", indent)


def _print_list(sheet: Sheet, title: str, lines: tuple[str, ...]) -> None:
    if lines:
        sheet.heading(title)
    for line in lines:
        sheet.say(line, indent=2)


def print_violations(sheet: Sheet, row: Row) -> None:
    """In brief, for the summary of a run."""
    if is_parked(row.target.id):
        print_groups(sheet, row)
        return
    violations = violations_of(row.trials, [row.target])
    if violations:
        sheet.heading(f"{row.label}: {counted(len(violations), 'violation')}")
    advised = set()
    for violation in violations:
        problem = problem_of(violation)
        _print_problem(sheet, problem, violation.marks)
        if problem.cause.advice not in advised:
            advised.add(problem.cause.advice)
            sheet.say(_advice(problem), "dim", 6)
        sheet.command(problem.rerun)
    _print_doubles(sheet, row)


def _print_problem(sheet: Sheet, problem: Problem, marks: Sequence[str]) -> None:
    harm = HARMS[problem.harm].capitalize()
    sheet.say(f"{harm} ({' '.join(problem.properties)}): {problem.cause.title}", "bold red", 2)
    sheet.say(problem.message + (f" ({'; '.join(marks)})" if marks else ""), indent=6)


def _advice(problem: Problem) -> str:
    cause = problem.cause
    label = (
        f"Workaround, proved by {cause.workaround}" if cause.workaround else "Advice, not proved"
    )
    return cause.advice and f"{label}: {cause.advice}"


def _print_in_full(sheet: Sheet, problem: Problem, affects: str, every: Sequence[Standing]) -> None:
    cause = problem.cause
    sheet.gap()
    _print_problem(sheet, problem, problem.marks)
    sheet.say(affects, indent=6)
    sheet.say(_advice(problem), indent=6)
    if any(standing.id == cause.workaround and recipes_of(standing) for standing in every):
        sheet.unwrapped(f"The recipe: resume-conformance explain {cause.workaround} --recipe")
    if others := problem.scenarios[1:]:
        sheet.say(f"Also in: {short_list(list(others))}", "dim", 6)
    sheet.say(cause.since and f"Since: {cause.since}", "dim", 6)
    for label, place in (
        ("Its docs", cause.announced),
        ("Reported", cause.upstream_report),
        ("With the framework alone", shipped_file(cause.reproduction) or cause.reproduction),
    ):
        sheet.unwrapped(f"{label}: {place}" if place else "")
    sheet.command(problem.rerun)


def _print_doubles(sheet: Sheet, row: Row) -> None:
    if doubled := with_unjudged_doubles(row.trials):
        count = counted(len(doubled), "trial")
        sheet.heading(f"{row.label}: a call took effect twice in {count} with no verdict on that")
        sheet.say(short_list([trial.scenario for trial in doubled]), indent=6)
        sheet.command(doubled[0].rerun)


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
