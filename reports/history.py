"""The history of a trial: what happened, in order, recorded outside the killed process."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import msgspec
from msgspec import Struct

EventKind: TypeAlias = Literal[
    "plan",  # An independent run begins. A trial may hold several, such as the unharmed one.
    "spawn",  # A process begins: a start, a recovery, a reply or a fork.
    "enter",  # A step's body begins.
    "return",  # A step's body returns.
    "request",  # A call reaches the service.
    "effect",  # The service applies the request just before.
    "model",  # The scripted model refuses a request.
    "check",  # A command with which the user checks a sweep's run has ended.
    "write",  # A store write has ended.
    "kill",  # A process is sent a signal.
    "fault",  # Any other planned fault fires.
    "outcome",  # A process says how it ended, or hangs.
    "snapshot",  # The store and the service are copied.
    "rewind",  # Both are put back as they were at the snapshot.
    "end",  # The outcome with which the run's user is left.
]

Scope: TypeAlias = Literal["all", "repeats", "counts", "all-or-none"]
WITHOUT_IDS = " (without ids)"


class Event(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """`seq` is its index in the history, and `at` is seconds since the trial began.

    `text` says it in a few words. `process` is empty for what the harness does by itself.
    `detail` holds the fields that are particular to its kind.
    """

    seq: int
    kind: EventKind
    text: str = ""
    process: str = ""
    step: str = ""
    round: int = 0
    at: float = 0.0
    detail: dict[str, Any] = {}


class TypedEvent(Struct, kw_only=True, omit_defaults=True, tag_field="event", gc=False):
    """An event as the harness writes and reads it. A subclass's own fields are its `detail`."""

    seq: int = 0
    text: str = ""
    process: str = ""
    step: str = ""
    round: int = 0
    at: float = 0.0

    def stored(self) -> Event:
        detail = msgspec.to_builtins(self)
        common = {name: detail.pop(name) for name in TypedEvent.__struct_fields__ if name in detail}
        return Event(**{"seq": 0, **common}, kind=detail.pop("event"), detail=detail)


class Planned(TypedEvent, tag="plan"):
    """A trial's run has its `scenario`, and the `role` "main", or "twin" for the unharmed run.

    A sweep's run has its `point`, the name of the point's fault as its `role`, and in `struck` the
    `seq` of the request that the fault came to. `answers` are the commands that answer it, and
    `judges` limits what counts against it. `impossible` says why the fault could not be made here,
    and `unreached` what it was meant to test and did not. `waited` is for how long a server was
    given to make an effect that was missing.
    In its later events, `round` counts the answers given so far.
    """

    role: str = ""
    scenario: dict[str, Any] = {}
    point: str = ""
    struck: int = 0
    answers: tuple[str, ...] = ()
    judges: Scope = "all"
    impossible: str = ""
    unreached: str = ""
    waited: float = 0
    notes: tuple[str, ...] = ()


class Spawned(TypedEvent, tag="spawn"):
    """A process that brings an `answer` has the `prompt` of its question. For an agent,
    `decisions` says of each call's arguments whether they were approved."""

    role: str = ""
    prompt: str = ""
    answer: str = ""
    decisions: dict[str, bool] = {}


class Entered(TypedEvent, tag="enter", kw_only=True):
    """`missed_message` marks a model's turn whose request lacks the user's new message."""

    state: dict[str, Any]
    missed_message: bool = False


class Returned(TypedEvent, tag="return"):
    update: dict[str, Any] = {}


class Requested(TypedEvent, tag="request"):
    """`token` and `answers` are what a trial's step had seen. The rest is a sweep's.

    A sweep keeps no value, only digests under a key that it throws away. `fields` are as sent. In
    `shape`, what is new in each run has a fixed name, and a name that ends in WITHOUT_IDS has the
    value without its generated ids. `ids` has those ids, and `issued` those of the response.
    `of_run` names the fields that hold the run's id. `resource` is the path of a PUT or DELETE.

    `route` is the number of the config's route that it matched, from 1. `takes_key` is False for
    a service that is known to take none. `applied` is the `seq` of
    its effect, and `repeats` that of the request whose stored response it got. `status` is the
    error that it got, and `refusal` the service's own reason for that. Of a model's call, `script`
    says what the script lacked, and `single` that it forbade parallel tool calls.
    """

    key: str = ""
    token: Any = None
    answers: dict[str, Any] | None = None
    site: str = ""
    treated_as: Literal["effect", "repeatable", "read"] = "effect"
    route: int = 0
    takes_key: bool = True
    fields: dict[str, str] = {}
    shape: dict[str, str] = {}
    ids: dict[str, tuple[str, ...]] = {}
    issued: tuple[str, ...] = ()
    of_run: tuple[str, ...] = ()
    resource: str = ""
    script: Literal["", "missing", "ended", "repeats"] = ""
    single: bool = False
    status: int = 0
    refusal: str = ""
    applied: int = 0
    repeats: int = 0
    answered: bool = False


class Applied(TypedEvent, tag="effect"):
    key: str = ""


class ModelRefused(TypedEvent, tag="model"):
    error: str = ""


class Wrote(TypedEvent, tag="write"):
    """In a sweep, `to_store` tells a commit to a database server from a write to a file. `hold`
    counts the places since the last answer at which a racer can be held, up to this write's."""

    to_store: bool = False
    hold: int = 0


class Disturbed(TypedEvent):
    """`fault` is an index into the scenario's faults, and `cause` completes "after ...".
    `trigger` is the class of the fault, a key of `triggers.TRIGGERS`.

    A worker is `settled` if its store writes were over, and `quiet` if its parallel steps had got
    as far as they could too. Each is None where it has no meaning.
    """

    fault: int | None = None
    kind: str = ""
    trigger: str = ""
    cause: str = ""
    settled: bool | None = None
    quiet: bool | None = None


class Killed(Disturbed, tag="kill"):
    pass


class Faulted(Disturbed, tag="fault"):
    """`address` and `site` are those of a connection that the guard refused, and `variable` is
    the one in the environment that held this address.

    `store_unchanged` says that damage or erasure changed nothing in the store's folder.
    """

    address: str = ""
    site: str = ""
    variable: str = ""
    store_unchanged: bool = False


class Stopped(TypedEvent):
    """`prompts` are the open questions. Of a program that failed, `raised` is the exception's type,
    and `output` the end of what it printed, if the user asked for that.
    Of the children that a command `left_behind`, one was `cut_off` if it was still at work."""

    status: str = ""
    state: dict[str, Any] | None = None
    error: str = ""
    prompts: tuple[str, ...] = ()
    raised: str = ""
    output: str = ""
    left_behind: int = 0
    cut_off: bool = False


class Reported(Stopped, tag="outcome"):
    pass


class Ended(Stopped, tag="end"):
    pass


class Checked(Stopped, tag="check"):
    pass


class Copied(TypedEvent, tag="snapshot"):
    pass


class Rewound(TypedEvent, tag="rewind"):
    pass


_ANY_KIND = (
    Planned | Spawned | Entered | Returned | Requested | Applied | Wrote
    | Killed | Faulted | Reported | Ended | Copied | Rewound | ModelRefused | Checked
)  # fmt: skip


def typed(history: Iterable[Event]) -> list[TypedEvent]:
    flat = [
        {**{n: getattr(e, n) for n in TypedEvent.__struct_fields__}, **e.detail, "event": e.kind}
        for e in history
    ]
    events: list[TypedEvent] = msgspec.convert(flat, list[_ANY_KIND])
    return events
