"""The threads of `parked` that do not resume, grouped by cause, for every view."""

from dataclasses import dataclass

from resume_conformance.reports.console import Sheet
from resume_conformance.reports.digest import reasons_of, violations_of
from resume_conformance.reports.matrix import Row
from resume_conformance.reports.results import Trial
from resume_conformance.reports.text import counted

PREFIX = "thread/"
_IDS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class Group:
    stranded: bool
    why: str
    fix: str
    ids: list[str]

    @property
    def label(self) -> str:
        return f"{'Stranded' if self.stranded else 'Unknown'}, {counted(len(self.ids), 'thread')}"

    @property
    def first_ids(self) -> str:
        shown, more = ", ".join(self.ids[:_IDS_SHOWN]), len(self.ids) - _IDS_SHOWN
        return f"{shown}, and {more:,} more in index.html" if more > 0 else shown


def groups_of(row: Row) -> list[Group]:
    """The stranded come first. A thread with two causes is in two groups."""
    stranded = [
        Group(True, found.cause.title, found.cause.advice, [*map(_id, found.trials)])
        for found in violations_of(row.trials, [row.target])
    ]
    doubts = reasons_of(row.trials, "unknown")
    return stranded + [Group(False, doubt.text, "", [*map(_id, doubt.trials)]) for doubt in doubts]


def _id(trial: Trial) -> str:
    return trial.scenario.removeprefix(PREFIX)


def print_groups(sheet: Sheet, row: Row) -> None:
    for group in groups_of(row):
        sheet.heading(f"{group.label}: {group.why}", "bold red" if group.stranded else "yellow")
        sheet.unwrapped(group.first_ids, indent=2)
        sheet.say(group.fix and f"Fix: {group.fix}", indent=2)
