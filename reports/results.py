"""The types of `results.json`, the one stored format."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from resume_conformance.reports.history import Event

FORMAT = 3
# The version of the set of built-in targets and scenarios. It rises in a release that adds one.
CATALOG = 3

Property: TypeAlias = Literal["PC", "EO", "FD", "CV", "CO", "RD", "LV"]
Verdict: TypeAlias = Literal["fail", "error", "unknown", "pass", "unsupported"]
Harm: TypeAlias = Literal[
    "unapproved", "twice", "lost", "repeated-request", "changed-data", "repeated-work", "other"
]
# Whether an agent's tool sees the same tool-call id when it runs again after a crash.
CallId: TypeAlias = Literal["", "same", "changed", "not shown"]

PROPERTIES: dict[Property, str] = {
    "PC": "prefix continuation",
    "EO": "effect exactly once",
    "FD": "fork determinism",
    "CV": "checkpoint validity",
    "CO": "consume once",
    "RD": "recovery determinism",
    "LV": "liveness",
}
WORST_FIRST: tuple[Verdict, ...] = ("fail", "error", "unknown", "pass", "unsupported")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return min(verdicts, key=WORST_FIRST.index)


class Finding(Struct, frozen=True, forbid_unknown_fields=True):
    """One violation. Reports group a target's findings by `cause`, or else by `code`.

    `events` are indexes into the trial's history. `announced` is the address at which the
    framework's own docs say that this happens. `cause` is the id of one of its target's causes,
    if it is a known one, and `harm` says what it costs a user. In a sweep, `call` names the call
    that it is about, such as "POST /emails".
    """

    property: Property
    code: str
    message: str
    events: tuple[int, ...] = ()
    advice: str = ""
    announced: str = ""
    cause: str = ""
    harm: Literal[Harm, ""] = ""
    call: str = ""


class Cause(Struct, frozen=True, forbid_unknown_fields=True):
    """A known reason for findings.

    `announced` and `upstream_report` are addresses. `reproduction` is the path, in this project,
    of a script that uses only the framework. `workaround` is the id of the target that proves the
    advice, or empty if none does. `since` says from which release the cause shows.
    """

    id: str
    title: str
    advice: str = ""
    announced: str = ""
    upstream_report: str = ""
    reproduction: str = ""
    workaround: str = ""
    since: str = ""


class TryResult(Struct, frozen=True, forbid_unknown_fields=True):
    """One try of a trial. `findings` has the codes that were found in each property."""

    verdicts: dict[Property, Verdict]
    findings: dict[Property, tuple[str, ...]] = {}


class Trial(Struct, frozen=True, forbid_unknown_fields=True):
    """One scenario on one target.

    `reasons` explains each `unknown`, `unsupported` and `error`. Of `tries` repeats,
    `failed_tries` had a violation, and `history` is that of the worst. `intermittent` says that
    the repeats differed; `unconfirmed`, that a change from the baseline was too rare to count.
    `varied` has every try, if they differed in a verdict or in a kind of finding. `catalog` is the
    first that had both the target and the scenario; a user's own count as 1.
    """

    target: str
    scenario: str
    verdicts: dict[Property, Verdict]
    findings: tuple[Finding, ...] = ()
    reasons: dict[Property, str] = {}
    notes: tuple[str, ...] = ()
    summary: str = ""
    entries: dict[str, int] = {}
    requests: dict[str, int] = {}
    effects: dict[str, int] = {}
    delivery: Literal["", "at least once", "at most once"] = ""
    tries: int = 1
    failed_tries: int = 0
    intermittent: bool = False
    unconfirmed: bool = False
    seconds: float = 0.0
    rerun: str = ""
    history: tuple[Event, ...] = ()
    call_id: CallId = ""
    varied: tuple[TryResult, ...] = ()
    catalog: int = 1

    def shown(self) -> TryResult:
        """The try whose history this is."""
        codes = {
            name: tuple(sorted({f.code for f in self.findings if f.property == name}))
            for name in dict.fromkeys(finding.property for finding in self.findings)
        }
        return TryResult(self.verdicts, codes)


class TargetResult(Struct, frozen=True, forbid_unknown_fields=True):
    """One row. `versions` has the main package first; `matrix` the worst verdict of its trials.

    `user_must` is what its adapter does that a user would have to do too. `workaround_for` names
    the target to which this row applies a recipe. `clean_runs` are the histories with which a
    sweep's points are compared. A sweep says in phrases what it `checked`, what was `not_checked`,
    and what the user's own options `left_out`.
    """

    id: str
    versions: dict[str, str] = {}
    matrix: dict[Property, Verdict] = {}
    summary: str = ""
    calls: dict[str, str] = {}
    settings: dict[str, Any] = {}
    notes: tuple[str, ...] = ()
    causes: tuple[Cause, ...] = ()
    user_must: tuple[str, ...] = ()
    workaround_for: str = ""
    clean_runs: tuple[tuple[Event, ...], ...] = ()
    checked: tuple[str, ...] = ()
    not_checked: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()


class Results(Struct, frozen=True, forbid_unknown_fields=True):
    """`complete` is False if the run stopped before all of its selected trials had run.

    `catalog` is the version of the set of built-in targets and scenarios that the run had.
    """

    format: int
    targets: tuple[TargetResult, ...]
    trials: tuple[Trial, ...]
    complete: bool = True
    tool_version: str = ""
    created: str = ""
    notes: tuple[str, ...] = ()
    catalog: int = 1
