"""`matrix.md`, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator

from resume_conformance.reports.digest import reasons_of, violations_of, why_nothing_ran
from resume_conformance.reports.harm import HARMS
from resume_conformance.reports.matrix import (
    COUNTS_MEAN,
    INCOMPLETE,
    MEANINGS,
    PLAINLY,
    Cell,
    Row,
    columns_of,
    is_own_program,
    is_parked,
    rows_of,
)
from resume_conformance.reports.own_program import headlines, plain_notes, totals
from resume_conformance.reports.published import part_run_note
from resume_conformance.reports.questions import QUESTIONS, Answer, answers_of
from resume_conformance.reports.results import Results, Verdict
from resume_conformance.reports.text import (
    counted,
    is_web_address,
    main_version,
    printable,
    versions_text,
)
from resume_conformance.reports.threads import groups_of

# GitHub refuses a comment of more than 65,536 characters.
LIMIT_CHARACTERS = 60_000
_SIGNS: dict[Verdict, str] = {
    "pass": "✅",
    "fail": "❌",
    "unknown": "❔",
    "unsupported": "",
    "error": "⚠️",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#]")
# GitHub links mentions and addresses even when escaped, but not across a comment.
_AUTOLINK = re.compile(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)", re.IGNORECASE)


def escape(text: str) -> str:
    """Text that stays text anywhere but at the very start of a line."""
    return _AUTOLINK.sub("<!---->", _MARKUP.sub(r"\\\g<0>", printable(text)))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if len(fence) > 1 else ""
    return f"{fence}{pad}{printable(text)}{pad}{fence}"


def render_markdown(results: Results) -> str:
    rows = rows_of(results)
    blocks = ["## Resume conformance"]
    if not results.complete:
        blocks.append(f"**{INCOMPLETE}**")
    if results.trials or any(is_own_program(row.target.id) for row in rows):
        sweeps = [row for row in rows if is_own_program(row.target.id)]
        blocks += (escape(line) for row in sweeps for line in headlines(row, results.complete))
        if others := [row for row in rows if not is_own_program(row.target.id)]:
            blocks += filter(None, [answers_table(others), escape(part_run_note(others))])
            blocks += [matrix_table(others), legend(others)]
    else:
        blocks.append("No trial was run.")
    blocks += [f"Note: {escape(note)}" for note in results.notes]
    blocks += [
        f"Note on {escape(row.target.id)}: {escape(reason)}"
        for row in rows
        if (reason := why_nothing_ran(row.trials))
    ]
    room = LIMIT_CHARACTERS - sum(len(block) + 2 for block in blocks)
    left_out = 0
    for details in map(_details, rows):
        if len(details) + 2 <= room:
            blocks.append(details)
            room -= len(details) + 2
        else:
            left_out += 1
    if left_out:
        blocks.append(f"For the details of {counted(left_out, 'more target')}, see `index.html`.")
    return "\n\n".join(blocks) + "\n"


def _cell(cell: Cell | None) -> str:
    return f"{_SIGNS[cell.verdict]} {cell}".strip() if cell else "-"


def answers_table(rows: list[Row]) -> str:
    answers = answers_of(rows)
    lines = ([escape(row.label), *map(_answer, answers[row.target.id])] for row in rows)
    return table(["Target", *(question.text for question in QUESTIONS)], lines)


def _answer(answer: Answer) -> str:
    sign = {"yes": _SIGNS["fail"], "unjudged": _SIGNS["unknown"]}.get(answer.kind, _SIGNS["pass"])
    marks = ", by design" * answer.by_design + "; a workaround is proved" * bool(answer.workarounds)
    return f"{sign} {answer.headline}{marks}"


def matrix_table(rows: list[Row]) -> str:
    names = columns_of(rows)
    lines = (
        [
            escape(row.label),
            escape(main_version(row.target.versions)),
            *(_cell(row.cells.get(name)) for name in names),
        ]
        for row in rows
    )
    return table(["Target", "Version", *names], lines)


def table(headers: list[str], lines: Iterable[list[str]]) -> str:
    every = [headers, ["---"] * len(headers), *lines]
    return "\n".join(f"| {' | '.join(line)} |" for line in every)


def legend(rows: list[Row]) -> str:
    names = " ".join(f"**{name}** {PLAINLY[name]}" for name in columns_of(rows))
    verdicts = " ".join(f"*{verdict}*: {meaning}." for verdict, meaning in MEANINGS.items())
    return f"{names}\n\n{verdicts} {COUNTS_MEAN}"


def _details(row: Row) -> str:
    # A summary line is HTML, where a backslash escapes nothing.
    name = "".join(
        character if character.isalnum() or character in "/-.=" else f"&#{ord(character)};"
        for character in printable(row.label)
    )
    if is_parked(row.target.id):
        title, found = totals(row), _threads(row)
    else:
        title, found = counted(len(violations_of(row.trials)), "violation"), _violations(row)
    items = "\n".join(f"- {item}" for item in (*found, *_facts(row)))
    return f"<details><summary>{name}: {title}</summary>\n\n{items}\n\n</details>"


def _threads(row: Row) -> Iterator[str]:
    for group in groups_of(row):
        # Every second part stood in backticks.
        parts = re.split("`([^`]+)`", group.why)
        why = "".join(_code(part) if i % 2 else escape(part) for i, part in enumerate(parts))
        fix = f"<br>Fix: {escape(group.fix)}" if group.fix else ""
        yield f"**{group.label}**: {why}<br>{escape(group.first_ids)}{fix}"


def _violations(row: Row) -> Iterator[str]:
    for violation in violations_of(row.trials, [row.target]):
        cause = violation.cause
        title = f"**{HARMS[violation.harm].capitalize()}** ({' '.join(violation.properties)})"
        marks = f" ({'; '.join(violation.marks)})" if violation.marks else ""
        source = f" <{cause.announced}>" if is_web_address(cause.announced) else ""
        proved = f"Workaround, proved by {cause.workaround}: {cause.advice}"
        lines = [
            f"{title}: {escape(cause.title)}",
            f"{escape(violation.finding.message)}{marks}{source}",
            cause.workaround and escape(proved),
            violation.trial.rerun and _code(violation.trial.rerun),
        ]
        yield "<br>".join(filter(None, lines))


def _facts(row: Row) -> Iterator[str]:
    for duty in row.target.user_must:
        yield f"Its adapter does this, and you would have to as well: {escape(duty)}"
    for reason in reasons_of(row.trials, "error"):
        yield f"**Error** in {counted(len(reason.trials), 'trial')}: {escape(reason.text)}"
    for note in plain_notes(row):
        yield f"Note: {escape(note)}"
    yield f"Versions: {escape(versions_text(row.target.versions)) or 'not recorded'}"
