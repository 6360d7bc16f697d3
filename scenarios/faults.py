"""Faults, as data. Each fires once, the first time that the run gets to its place."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from resume_conformance.scenarios.abilities import Ability

# Liveness is judged in every scenario, so none lists it.
Judged: TypeAlias = Literal["PC", "EO", "FD", "CV", "CO", "RD"]
# What happens to the store between a kill and its recovery.
Aftermath: TypeAlias = Literal["", "copy", "erase", "cut", "empty", "stateless"]
Group: TypeAlias = Literal["crash", "reply", "fork", "bad-value", "bad-store", "timing", "by-name"]
Trigger: TypeAlias = Literal[
    "crash", "pause", "exception", "extra reply", "extra start", "race", "breakpoint", "fork",
    "redeploy", "bad value", "bad store", "late recovery", "fault",
]  # fmt: skip


class Kind(NamedTuple):
    """One row of the table of faults.

    `place` is what a fault's `at` names; a "call" is a step that calls, and a "turn" is a model's.
    `words` complete "after ...". `explore` draws a `group` together, and never "by-name".
    Reports name the `trigger`, the class of the fault.
    """

    place: Literal["step", "call", "turn", "question", "run"]
    group: Group
    trigger: Trigger
    words: str
    needs: tuple[Ability, ...] = ()

    @property
    def judges_only(self) -> Judged | None:
        """After a fault of timing no framework can know what is finished, so effects count."""
        only: dict[Group, Judged] = {"bad-value": "CV", "bad-store": "CV", "timing": "EO"}
        return only.get(self.group)


_KILL: tuple[Ability, ...] = ("kill-in-step",)
_WRITE: tuple[Ability, ...] = ("write-faults",)
_RACE: tuple[Ability, ...] = ("concurrent-replies",)
_TYPED: tuple[Ability, ...] = ("typed-state",)
_STREAM: tuple[Ability, ...] = ("streaming",)
_MESSAGE: tuple[Ability, ...] = ("new-message",)
_CANCEL: tuple[Ability, ...] = ("new-message", "cancel")

KINDS: dict[str, Kind] = {
    "kill-on-entry": Kind("step", "crash", "crash", "a crash on entering {at}", _KILL),
    "kill-request-lost": Kind(
        "call", "crash", "crash", "a crash during {at}'s call, which was not applied", _KILL
    ),
    "kill-during-call": Kind("call", "crash", "crash", "a crash during {at}'s call", _KILL),
    "kill-after-call": Kind("call", "crash", "crash", "a crash after {at}'s call", _KILL),
    "sigterm": Kind("step", "crash", "crash", "SIGTERM on entering {at}", _KILL),
    "sigint": Kind("step", "crash", "crash", "SIGINT on entering {at}", _KILL),
    "kill-before-write": Kind(
        "run", "crash", "crash", "a crash before store write {count}", _WRITE
    ),
    "kill-after-write": Kind("run", "crash", "crash", "a crash after store write {count}", _WRITE),
    "exception": Kind("step", "crash", "exception", "an exception in {at}"),
    "recover-finished": Kind("run", "crash", "late recovery", "recovery of a finished run"),
    "racing-replies": Kind("question", "reply", "extra reply", "{count} replies at once", _RACE),
    "conflicting-replies": Kind("question", "reply", "extra reply", "a yes raced a no", _RACE),
    "racing-threads": Kind("question", "reply", "race", "{count} threads replied at once", _RACE),
    "duplicate-reply": Kind("question", "reply", "extra reply", "a duplicate reply"),
    "unaddressed-duplicate": Kind(
        "question", "reply", "extra reply", "a duplicate reply", ("unaddressed-reply",)
    ),
    "late-reply": Kind(
        "question", "reply", "extra reply", "a duplicate reply while the first was at work", _RACE
    ),
    "recover-parked": Kind("question", "reply", "crash", "recovery of a parked run"),
    "free-replies": Kind("question", "by-name", "extra reply", "{count} replies at once", _RACE),
    "isolated-replies": Kind(
        "question", "by-name", "extra reply", "{count} replies that shared only the store", _RACE
    ),
    "duplicate-start": Kind("run", "by-name", "extra start", "a second start", ("named-start",)),
    "start-while-parked": Kind(
        "run", "by-name", "extra start", "a second start", ("questions", "named-start")
    ),
    "recover-at-breakpoint": Kind(
        "question", "by-name", "breakpoint", "recovery at a breakpoint", ("breakpoint",)
    ),
    "fork": Kind("question", "fork", "fork", "a fork from {at}", ("fork",)),
    "fork-with-answer": Kind("question", "fork", "fork", "a fork from {at}", ("fork-with-answer",)),
    "invalid-state": Kind(
        "step", "bad-value", "bad value", "{at} returned a value of the wrong type", _TYPED
    ),
    "reply-to-missing-run": Kind(
        "question",
        "bad-store",
        "bad store",
        "an answer to a run whose store is gone",
        ("erase-store",),
    ),
    "reply-to-damaged-run": Kind(
        "question", "by-name", "bad store", "an answer to a damaged run", ("damage-store",)
    ),
    "redeploy-add": Kind(
        "question", "bad-store", "redeploy", "a redeploy that adds a state field", _TYPED
    ),
    "redeploy-drop": Kind(
        "question", "bad-store", "redeploy", "a redeploy that drops a state field", _TYPED
    ),
    "redeploy-rename": Kind(
        "question", "bad-store", "redeploy", "a redeploy that renames a step", ("renamed-step",)
    ),
    "lagging-store": Kind(
        "call",
        "timing",
        "crash",
        "a crash after {at}'s call with the store lagging",
        _WRITE + _KILL,
    ),
    "lagging-start": Kind(
        "call",
        "by-name",
        "crash",
        "a crash after {at}'s call with the store lagging from its first write",
        _WRITE + _KILL,
    ),
    "slow-call": Kind(
        "call",
        "timing",
        "race",
        "a second recovery began during {at}'s slow call",
        ("concurrent-recovery",),
    ),
    "write-error": Kind("step", "timing", "exception", "a failed store write after {at}", _WRITE),
    "slow-store": Kind("run", "by-name", "pause", "a pause on a slow store", _WRITE),
    "router-error": Kind(
        "step", "by-name", "exception", "an exception in the router that follows {at}"
    ),
    "model-error": Kind("turn", "by-name", "exception", "a 500 from the model in {at}", _KILL),
    "model-outage": Kind(
        "turn", "by-name", "exception", "an outage of the model in {at}", ("retries",)
    ),
    "stream-cut": Kind(
        "turn", "by-name", "exception", "a stream that ended cleanly inside a tool call", _STREAM
    ),
    "stream-dropped": Kind(
        "turn", "by-name", "exception", "a connection that dropped inside a tool call", _STREAM
    ),
    "token-limit": Kind("turn", "by-name", "exception", "an answer that ended at the token limit"),
    "token-limit-streamed": Kind(
        "turn", "by-name", "exception", "a stream that ended at the token limit", _STREAM
    ),
    "kill-then-message": Kind(
        "call", "by-name", "crash", "a crash during {at}'s call, and a new message", _MESSAGE
    ),
    "sigterm-in-call": Kind("call", "by-name", "crash", "SIGTERM during {at}'s call", _KILL),
    "cancel-then-message": Kind(
        "call", "by-name", "crash", "a cancel during {at}'s call, and a new message", _CANCEL
    ),
    "close-then-message": Kind(
        "call",
        "by-name",
        "crash",
        "a stream that was closed during {at}'s call, and a new message",
        _CANCEL + _STREAM,
    ),
    "message-after-end": Kind("run", "by-name", "pause", "a new message", _MESSAGE),
    "partial-answer": Kind("question", "by-name", "fault", "an answer to {at} alone"),
    "edit-arguments": Kind(
        "question",
        "by-name",
        "fault",
        "an answer that changed the arguments of {at}",
        ("edited-arguments",),
    ),
}

AFTERMATHS: dict[Aftermath, Kind] = {
    "copy": Kind("run", "crash", "fault", "the store and the service are copied", ("copy-store",)),
    "erase": Kind("run", "bad-store", "bad store", "the store was lost", ("erase-store",)),
    "cut": Kind(
        "run", "bad-store", "bad store", "the newest checkpoint was cut short", ("damage-store",)
    ),
    "empty": Kind(
        "run", "bad-store", "bad store", "the newest checkpoint was emptied", ("damage-store",)
    ),
    "stateless": Kind(
        "run", "bad-store", "bad store", "the newest checkpoint lost its state", ("damage-store",)
    ),
}


def kinds_of(group: Group) -> tuple[str, ...]:
    return tuple(name for name, kind in KINDS.items() if kind.group == group)


KILLS = ("kill-on-entry", "kill-request-lost", "kill-during-call", "kill-after-call")
# The faults that leave a model's answer unfinished, and how each ends it.
ENDINGS = {
    "model-outage": "outage",
    "stream-cut": "cut",
    "stream-dropped": "reset",
    "token-limit": "limit",
    "token-limit-streamed": "limit",
}
EXCEPTIONS = ("exception", "model-error", *ENDINGS)
# The faults that send a signal: on entering a step, and during a call. SIGINT cancels a task.
SIGNALS = {"sigterm": "SIGTERM", "sigint": "SIGINT"}
STOPS = {
    "sigterm-in-call": "SIGTERM",
    "cancel-then-message": "SIGINT",
    "close-then-message": "SIGINT",
}
ONLY_FOR_AGENTS = (
    *STOPS,
    "lagging-start",
    "kill-then-message",
    "message-after-end",
    "partial-answer",
    "edit-arguments",
)
# The faults that harm the store of a parked run, and how.
RUINS: dict[str, Aftermath] = {"reply-to-missing-run": "erase", "reply-to-damaged-run": "cut"}
LAGS = ("lagging-store", "lagging-start")
WRITE_KILLS = ("kill-before-write", "kill-after-write")
RACES = (
    "racing-replies",
    "conflicting-replies",
    "racing-threads",
    "free-replies",
    "isolated-replies",
)
DUPLICATES = ("duplicate-reply", "unaddressed-duplicate")
REDEPLOYS = ("redeploy-add", "redeploy-drop", "redeploy-rename")
FORKS = kinds_of("fork")
DAMAGES: tuple[Aftermath, ...] = ("cut", "empty", "stateless")


@dataclass(frozen=True)
class Fault:
    """`kind` is a key of KINDS. `round` counts from 0, in a loop. `count` is the number of racers,
    or of the store write from 1; a kill at write 0 stands for one run for each write. Free racers
    are never held, and each starts at a random time within `jitter_ms`."""

    kind: str
    at: str = ""
    round: int = 0
    count: int = 0
    then: Aftermath = ""
    jitter_ms: int = 0

    @property
    def place(self) -> str:
        return KINDS[self.kind].place

    @property
    def words(self) -> str:
        return KINDS[self.kind].words.format(at=self.at, count=self.count)

    @property
    def needs(self) -> tuple[Ability, ...]:
        return KINDS[self.kind].needs + (AFTERMATHS[self.then].needs if self.then else ())

    @property
    def ruins_store(self) -> bool:
        return self.kind in RUINS or self.then in ("erase", *DAMAGES)

    def __str__(self) -> str:
        parts = {
            " {}": self.count,
            " at {}": self.at,
            " in round {}": self.round and self.round + 1,
        }
        where = "".join(form.format(part) for form, part in parts.items() if part)
        return self.kind + where + (f", then {self.then}" if self.then else "")
