"""What `sweep` or `parked` found in the user's program: the verdict, and what it covers."""

from collections import Counter
from typing import Literal, TypeAlias

from resume_conformance.reports.digest import verdict_of
from resume_conformance.reports.harm import harm_of, rank
from resume_conformance.reports.matrix import Row, is_own_program, is_parked
from resume_conformance.reports.results import Finding, Harm, Trial, Verdict
from resume_conformance.reports.text import counted

Word: TypeAlias = Literal["unsafe", "untested", "safe", "not possible"]
_WORDS: dict[Verdict, Word] = {"fail": "unsafe", "pass": "safe", "unsupported": "not possible"}
MOST_CALLS_NAMED = 3
_POINT = "A point is one run, with one fault."
# With the calls that it happened to, and where no call is to blame.
_HARMS: dict[Harm, tuple[str, str]] = {
    "unapproved": ("{} was sent without approval", "the program acted without approval"),
    "twice": ("{} took effect twice", "a call took effect twice"),
    "lost": ("the run was lost or left unfinished, at {}", "the run was lost or left unfinished"),
    "repeated-request": ("{} was repeated, and only its key stopped it", "a request was repeated"),
    "changed-data": ("{} was sent with changed data", "data was changed"),
    "repeated-work": ("{} was redone", "finished work was redone"),
    "other": ("{} broke another rule", "another rule was broken"),
}


def word_for(trial: Trial) -> Word:
    """A fault that is not possible here is listed as not checked, and decides nothing."""
    return _WORDS.get(verdict_of(trial), "untested")


def verdict(row: Row, complete: bool) -> tuple[Word, list[str]]:
    """The word, and what backs it up, the worst first."""
    words = Counter(map(word_for, row.trials))
    if is_parked(row.target.id):
        return _of_threads(words, complete)
    if words["unsafe"]:
        return "unsafe", _harms(row) or [f"{counted(words['unsafe'], 'point')} failed"]
    if not words["safe"]:
        return "untested", ["no point could be tested"]
    if words["untested"]:
        return "untested", [f"{words['untested']} of {words.total()} points could not be tested"]
    if not complete:
        return "untested", [f"the sweep stopped after {counted(words['safe'], 'safe point')}"]
    return "safe", [f"no harm was seen at {counted(words['safe'], 'point')}"]


def _of_threads(words: Counter[Word], complete: bool) -> tuple[Word, list[str]]:
    threads = counted(words.total(), "unfinished thread")
    if words["unsafe"]:
        return "unsafe", [f"the new code strands {words['unsafe']} of {threads}"]
    if words["untested"]:
        return "untested", [f"{words['untested']} of {threads} could not be judged"]
    if not complete:
        return "untested", [f"the check stopped after {threads}"]
    return "safe", [f"the new code resumes {threads}" if words else "no thread is unfinished"]


def headlines(row: Row, complete: bool) -> list[str]:
    """What such a row has in place of the three answers, for reports in plain text."""
    word, reasons = verdict(row, complete)
    left_out, not_checked = ("; ".join(each) for each in (row.target.left_out, coverage(row)[1]))
    lines = [
        f"{word.capitalize()}: {'; '.join(reasons)}.",
        left_out and f"Your options left out {left_out}.",
        not_checked and f"Not checked: {not_checked}.",
    ]
    return list(filter(None, lines))


def totals(row: Row) -> str:
    words = Counter(map(word_for, row.trials))
    if is_parked(row.target.id):
        resumed, stranded, unknown = words["safe"], words["unsafe"], words["untested"]
        return f"{resumed} would resume, {stranded} stranded, {unknown} unknown."
    counts = ", ".join(f"{count} {word}" for word, count in sorted(words.items()))
    return f"{counted(len(row.trials), 'point')}: {counts or 'none was run'}. {_POINT}"


def _harms(row: Row) -> list[str]:
    calls: dict[Harm, dict[str, None]] = {}
    for trial in row.trials:
        for finding in trial.findings:
            calls.setdefault(harm_of(finding, trial), {})[call_of(finding, trial)] = None
    phrases = []
    for harm in sorted(calls, key=rank):
        named, unnamed = _HARMS[harm]
        phrases.append(named.format(some) if (some := some_calls([*calls[harm]])) else unnamed)
    return phrases


def some_calls(calls: list[str]) -> str:
    named = [call for call in dict.fromkeys(calls) if call]
    if len(named) > MOST_CALLS_NAMED:
        kept = MOST_CALLS_NAMED - 1
        named[kept:] = [f"{len(named) - kept} more calls"]
    return " and ".join(filter(None, [", ".join(named[:-1]), *named[-1:]]))


def call_of(finding: Finding, trial: Trial) -> str:
    """Formats 1 and 2 have the call only in the finding's events."""
    events = (trial.history[seq] for seq in sorted(finding.events) if 0 <= seq < len(trial.history))
    steps = [event.step for event in events if event.kind in ("request", "effect")]
    return finding.call or (steps[-1] if steps else "")


def coverage(row: Row) -> tuple[list[str], list[str], list[str]]:
    """What was checked, what was not, and the other notes. Formats 1 and 2 have all as notes."""
    target = row.target
    lists = {"Checked": [*target.checked], "Not checked": [*target.not_checked]}
    notes = []
    for note in target.notes:
        label, _, phrases = note.partition(": ")
        if label in lists:
            lists[label] = lists[label] or phrases.removesuffix(".").split("; ")
        else:
            notes.append(note)
    return lists["Checked"], lists["Not checked"], notes


def plain_notes(row: Row) -> list[str]:
    """A row's notes, without those that `headlines` has given."""
    return coverage(row)[2] if is_own_program(row.target.id) else list(row.target.notes)
