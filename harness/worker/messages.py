"""Everything that passes between the controller and a template or a worker, as lines of JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, dataclass_transform

from resume_conformance.adapters.agent_api import Decision
from resume_conformance.adapters.api import Asked

_TAG = "$message"
_KINDS: dict[str, type] = {"Asked": Asked, "Decision": Decision}

Status: TypeAlias = Literal[
    "finished", "parked", "killed", "delivered", "failed", "hung", "raised", "abandoned"
]


@dataclass_transform(field_specifiers=(field,))
class Message:
    """Its subclasses are dataclasses. `ticket` is set if the sender waits for a `Proceed`."""

    ticket = 0

    def __init_subclass__(cls) -> None:
        _KINDS[cls.__name__] = dataclass(cls, eq=False, repr=False, match_args=False)


def encode(message: Message) -> bytes:
    return json.dumps(message, default=_tagged).encode() + b"\n"


def decode(line: bytes) -> Any:
    return json.loads(line, object_hook=_untagged)


def _tagged(value: object) -> dict[str, Any]:
    if not isinstance(value, Message | Asked | Decision):
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
    return {_TAG: type(value).__name__, **vars(value)}


def _untagged(members: dict[str, Any]) -> Any:
    if _TAG not in members:
        return members
    message: object = object.__new__(_KINDS[members.pop(_TAG)])
    vars(message).update(members)
    return message


# To a template, and back.


class WarmUp(Message):
    factory: str
    options: dict[str, Any]


class Import(Message):
    """Modules of `preload` may fail to import. `home` is removed when the template ends."""

    modules: Sequence[str]
    preload: Sequence[str]
    search_path: Sequence[str]
    home: str
    warm_up: WarmUp | None


class Problem(Message):
    """An error that says nothing about the framework. A `plain` text is complete as it is."""

    text: str
    plain: bool
    unsupported: bool = False


class Imported(Message):
    threads: list[str]
    problem: Problem | None


class Fork(Message):
    """A `fresh` worker replaces itself with a new interpreter, which also gets `env`."""

    fresh: bool
    env: dict[str, str]


class Reap(Message):
    pid: int


class Sample(Message):
    """Note which pages this worker has written to."""

    pid: int


class Result(Message):
    value: Any


# To a worker.


class Job(Message):
    """A worker's first message. `entry` names a function of the channel and the job."""

    entry: str
    folder: str
    search_path: Sequence[str]


class RunInfo(Message):
    id: str
    store: str
    scratch: str
    server: Mapping[str, Any]
    workflow: dict[str, Any]
    port: int
    process: str = ""
    extra_field: bool = False
    hold_writes: bool = False
    hold_routers: bool = False
    streaming: bool = False
    isolated: bool = False


class Operation(Message):
    """A method of the adapter. Racers wait at a `barrier`, and may be that many `threads`."""

    method: str
    arguments: Sequence[Any] = ()
    barrier: bool = False
    threads: int = 0


class AdapterJob(Job):
    factory: str
    options: dict[str, Any]
    tracebacks: bool
    operation: Operation
    run: RunInfo | None


class ProgramJob(Job):
    """`program` is a command line or a pickled function. Unless `allow` is None, only its
    [host, port] pairs may be reached. The process is stopped at the system calls in `stops`."""

    program: str
    env: dict[str, str]
    port: int
    allow: Sequence[tuple[str, int]] | None
    stops: Sequence[str]
    is_check: bool


class Proceed(Message):
    """`watch` is the seconds for which an executor is to wait for something new to report."""

    fail: bool = False
    invalid: bool = False
    ending: str = ""
    watch: float = 0


# From a worker that drives an adapter.


class Description(Message):
    kind: str
    lacks: dict[Any, str]
    executor: bool
    serves: bool
    closes: bool
    recovery_delay: float
    delivery_delay: float


class Alive(Message):
    pass


class AtBarrier(Message):
    pass


class Place(Message):
    """`body` tells apart the bodies of one step that run at once."""

    step: str
    round: int
    body: str


class Enter(Place):
    state: dict[str, Any]


class Leave(Place):
    update: dict[str, Any]


class Abort(Place):
    pass


class Choose(Place):
    """The route that follows this step is about to be picked."""


class Write(Message):
    stage: Literal["begin", "end", "abort"]
    write: str
    label: str


class ThreadDone(Message):
    pass


class OperationResult(Message):
    status: Status
    process: str = ""
    state: dict[str, Any] | None = None
    questions: Sequence[Asked] = ()
    error: str = ""

    @property
    def refused(self) -> bool:
        return self.status in ("raised", "failed")


class Outcome(Message):
    """It has a result for each thread that performed the operation."""

    results: list[OperationResult]


# From a worker that runs a user's program.


class CallSite(Message):
    client_port: int
    site: str


class Blocked(Message):
    address: str
    site: str


class Stops(Message):
    """It comes with the descriptor on which the stopped system calls are told."""


class Exited(Message):
    error: str
