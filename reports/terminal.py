"""The summary that ends a run."""

import shlex

from rich.cells import cell_len
from rich.table import Table
from rich.text import Text

from resume_conformance.reports.console import Sheet
from resume_conformance.reports.digest import why_nothing_ran
from resume_conformance.reports.explain import print_errors, print_violations
from resume_conformance.reports.matrix import (
    COUNTS_MEAN,
    INCOMPLETE,
    MEANINGS,
    PLAINLY,
    Cell,
    Row,
    columns_of,
    framework_of,
    is_own_program,
    rows_of,
    short_list,
)
from resume_conformance.reports.own_program import headlines, plain_notes
from resume_conformance.reports.published import part_run_note
from resume_conformance.reports.questions import QUESTIONS, Answer, Kind, answers_of
from resume_conformance.reports.results import Results, Verdict
from resume_conformance.reports.text import printable, versions_text

# With pytest's own lines and the report's address, a run then prints at most 80.
MAX_LINES = 72
USUAL_FOLDER = "resume-report"
# Seven columns of the full words would not fit.
_SHORT: dict[Verdict, str] = {"unknown": "?", "unsupported": "n/a"}
_STYLES: dict[Verdict, str] = {
    "pass": "green",
    "fail": "bold red",
    "unknown": "yellow",
    "unsupported": "dim",
    "error": "bold magenta",
}
_ANSWER_STYLES: dict[Kind, str] = {
    "yes": "bold red",
    "keys": "green",
    "no": "green",
    "unjudged": "yellow",
}
_HEADERS = {
    "twice": "Charges twice?",
    "unapproved": "Acts without approval?",
    "lost": "Loses a run?",
}


def summary(
    results: Results,
    *,
    width: int,
    color: bool,
    folder: str = USUAL_FOLDER,
    with_findings: bool = True,
) -> str:
    """The answers, the matrix, and as many details as fit. Notes and errors are never left out,
    and nor are the findings of a single target. `folder` holds the report."""
    rows = rows_of(results)
    top, versions, findings, notes, hint = (Sheet(width, color) for _ in range(5))
    for row in rows:
        for line in headlines(row, results.complete) if is_own_program(row.target.id) else ():
            top.say(line)
    if not (results.trials or str(top)):
        top.say("No trial was run.")
    elif others := [row for row in rows if not is_own_program(row.target.id)]:
        _print_answers(top, others)
        top.gap()
        top.show(_matrix(others, top.width))
        _print_legend(top, others)
    _print_notes(notes, results, rows)
    print_errors(notes, results.trials)
    _print_versions(versions, rows)
    if with_findings and _fitting(rows, [top, notes]):
        for row in rows:
            print_violations(findings, row)
    if whole := _fitting(rows, [top, versions, findings, notes]):
        return whole
    if any(trial.findings for trial in results.trials):
        where = f" {shlex.quote(folder)}" if folder != USUAL_FOLDER else ""
        hint.unwrapped(
            f"Causes and workarounds: resume-conformance explain TARGET{where}", indent=0
        )
    return _fitting(rows, [top, versions, notes, hint]) or _joined([top, notes, hint])


def _fitting(rows: list[Row], sheets: list[Sheet]) -> str:
    text = _joined(sheets)
    return text if len(rows) <= 1 or text.count("\n") <= MAX_LINES else ""


def _joined(sheets: list[Sheet]) -> str:
    return "\n".join(filter(None, map(str, sheets)))


def _name(row: Row) -> Text:
    remark = "workaround" if row.target.workaround_for else "ours" if row.remark else ""
    return Text.assemble(printable(row.target.id), (f" ({remark})" if remark else "", "dim"))


def _print_answers(sheet: Sheet, rows: list[Row]) -> None:
    answers = answers_of(rows)
    table = Table(box=None, padding=(0, 2, 0, 0), pad_edge=False)
    for header in ("target", *(_HEADERS[question.harm] for question in QUESTIONS)):
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(_name(row), *map(_answer_text, answers[row.target.id]))
    sheet.show(table)
    given = [answer for three in answers.values() for answer in three]
    keys = {
        "YES names the most ordinary fault that it took.": any(a.kind == "yes" for a in given),
        "* By design.": any(a.by_design for a in given),
        "+ Each cause has a proved workaround.": any(a.workarounds for a in given),
        "If keys are ignored: no double charge, but only an idempotency key stopped one.": any(
            a.kind == "keys" for a in given
        ),
        "The reference is our own engine, which shows that every trial can be passed.": any(
            framework_of(row.target.id) == "reference" for row in rows
        ),
    }
    sheet.say(" ".join(text for text, needed in keys.items() if needed), "dim")
    sheet.say(part_run_note(rows), "yellow")


def _answer_text(answer: Answer) -> Text:
    marks = "*" * answer.by_design + "+" * bool(answer.workarounds)
    return Text(f"{answer.brief} {marks}".strip(), _ANSWER_STYLES[answer.kind])


def _cell_text(cell: Cell | None) -> Text:
    if cell is None:
        return Text("-", "dim")
    share = "" if cell.verdict == "pass" else cell.share
    return Text(f"{_SHORT.get(cell.verdict, cell.verdict)} {share}".strip(), _STYLES[cell.verdict])


def _matrix_name(row: Row) -> Text:
    return _name(row) if row.target.workaround_for else Text(printable(row.target.id))


def _matrix(rows: list[Row], width: int) -> Table:
    names = columns_of(rows)
    lines = [
        [_matrix_name(row), *(_cell_text(row.cells.get(name)) for name in names)] for row in rows
    ]
    columns = list(zip(*lines, strict=True))
    widths = [max(cell_len(text.plain) for text in column) for column in columns]
    widths[0] = max(widths[0], len("target"))
    # Where room is short, gaps narrow, then counts drop under their verdicts, then ids fold.
    gap = 2 if sum(widths) + 2 * len(names) <= width else 1
    for index in sorted(range(1, len(widths)), key=lambda index: -widths[index]):
        if sum(widths) + gap * len(names) > width:
            widths[index] = max(len(word) for text in columns[index] for word in text.plain.split())
    widths[0] = max(1, min(widths[0], width - sum(widths[1:]) - gap * len(names)))
    table = Table(box=None, padding=(0, gap, 0, 0), pad_edge=False)
    for header, column_width in zip(["target", *names], widths, strict=True):
        table.add_column(header, width=max(column_width, len(header)), overflow="fold")
    for line in lines:
        table.add_row(*line)
    return table


def _print_legend(sheet: Sheet, rows: list[Row]) -> None:
    sheet.say(" ".join(f"{name}: {PLAINLY[name]}" for name in columns_of(rows)), "dim")
    shown = {cell.verdict for row in rows for cell in row.cells.values()}
    keys = [f"{sign} ({v}): {MEANINGS[v]}." for v, sign in _SHORT.items() if v in shown]
    sheet.say(" ".join([COUNTS_MEAN] * bool(shown - {"pass", "unsupported"}) + keys), "dim")


def _print_versions(sheet: Sheet, rows: list[Row]) -> None:
    sharing: dict[str, list[str]] = {}
    for row in rows:
        if row.target.versions:
            sharing.setdefault(versions_text(row.target.versions), []).append(row.target.id)
    if sharing:
        sheet.heading("Versions")
    for versions, ids in sharing.items():
        sheet.say(f"{short_list(ids)}: {versions}", indent=2)


def _print_notes(sheet: Sheet, results: Results, rows: list[Row]) -> None:
    sharing: dict[str, list[str]] = {}
    for row in rows:
        for note in filter(None, (why_nothing_ran(row.trials), *plain_notes(row))):
            sharing.setdefault(note, []).append(row.target.id)
    for note in results.notes:
        sheet.say(note)
    for note, ids in sharing.items():
        sheet.say(f"{short_list(ids)}: {note}")
    if not results.complete:
        sheet.heading(INCOMPLETE, "bold red")
