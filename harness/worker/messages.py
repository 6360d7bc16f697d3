"""Everything that passes between the controller and a template or a worker, as lines of JSON.

docs/protocol.md describes the part that a worker in another language has to speak.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from typing import Any, Literal, TypeAlias, dataclass_transform, get_args

from resume_conformance.adapters.agent_api import Decision
from resume_conformance.adapters.api import Asked

# Raise it when a message or a field of docs/protocol.md goes, or changes its meaning.
PROTOCOL = 1
_KINDS: dict[str, type] = {}

Status: TypeAlias = Literal[
    "finished", "parked", "killed", "delivered", "failed", "hung", "raised", "abandoned"
]


@dataclass_transform(field_specifiers=(field,))
class Message:
    """Its subclasses are dataclasses. `ticket` is set if the sender waits for a `Proceed`."""

    ticket = 0
    wire_name = ""

    def __init_subclass__(cls) -> None:
        cls.wire_name = re.sub(r"\B(?=[A-Z])", "-", cls.__name__).lower()
        _KINDS[cls.wire_name] = dataclass(cls, eq=False, repr=False, match_args=False)


def encode(message: Message) -> bytes:
    return _ENCODER.encode({"type": message.wire_name, **vars(message)}).encode() + b"\n"


def decode(line: bytes) -> Any:
    members = json.loads(line)
    return _built(_KINDS[members.pop("type")], members)


def _members(value: object) -> dict[str, Any]:
    if not isinstance(value, Message | Asked | Decision):
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
    return vars(value)


_ENCODER = json.JSONEncoder(default=_members)


def _built(kind: type, members: Any) -> Any:
    """Only a line says its type. What is inside it has the type that its field declares."""
    if not isinstance(members, dict):
        return members and [_built(kind, each) for each in members]
    for name, inner in _nested(kind):
        if name in members:
            members[name] = _built(inner, members[name])
    built: object = object.__new__(kind)
    vars(built).update(members)
    return built


@cache
def _nested(kind: type) -> list[tuple[str, Any]]:
    declared = ((f.name, each) for f in fields(kind) for each in (f.type, *get_args(f.type)))
    return [(name, each) for name, each in declared if is_dataclass(each)]


def typed_argument(given: Any) -> Any:
    """An argument of an `Operation`, as an adapter takes it."""
    if isinstance(given, list):
        return list(map(typed_argument, given))
    if isinstance(given, dict):
        return _built(Decision if "asked" in given else Asked, dict(given))
    return given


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
    protocol: int = field(default_factory=lambda: PROTOCOL, kw_only=True)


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
    slow_store: bool = False
    streaming: bool = False
    retries: bool = False
    isolated: bool = False
    layout: dict[str, Any] | None = None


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


class NodeJob(Job):
    """The worker becomes the program `node`, loads the `adapter`'s file, and says `Ready`."""

    node: str
    adapter: str
    env: dict[str, str]


class ProgramJob(Job):
    """`program` is a command line or a pickled function. Unless `allow` is None, only its
    [host, port] pairs may be reached. The process is stopped at the system calls in `stops`."""

    program: str
    env: dict[str, str]
    allow: Sequence[tuple[str, int]] | None
    stops: Sequence[str]
    is_check: bool


class Proceed(Message):
    """A step's body makes the `call` and returns the `update`. `watch` is the seconds for which
    an executor is to wait for something new to report."""

    fail: bool = False
    invalid: bool = False
    ending: str = ""
    watch: float = 0
    update: dict[str, Any] | None = None
    call: dict[str, Any] | None = None
    next: str = ""


# From a worker that drives an adapter.


class Description(Message):
    """`operations` are the methods that the adapter has."""

    name: str
    kind: str
    operations: Sequence[str]
    supports: Sequence[str]
    lacks: dict[Any, str]
    recovery_delay: float = 0
    delivery_delay: float = 0

    @property
    def executor(self) -> bool:
        return "watch" in self.operations

    @property
    def serves(self) -> bool:
        return "serve" in self.operations

    @property
    def closes(self) -> bool:
        return "close" in self.operations


class Ready(Message):
    pass


class Alive(Message):
    pass


class AtBarrier(Message):
    pass


class Enter(Message):
    """`body` tells apart the bodies that run at once."""

    body: str
    step: str
    state: dict[str, Any]


class Leave(Message):
    body: str
    update: dict[str, Any]


class Abort(Message):
    body: str


class Choose(Message):
    """The route that follows this step is about to be picked. Given the `state`, the controller
    picks it."""

    step: str
    state: dict[str, Any] | None = None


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
