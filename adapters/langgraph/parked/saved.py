"""What a checkpoint says by itself. The new graph cannot tell: to it, a thread that waits at a
node that is gone looks finished."""

import io
import json
import pickle
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import ormsgpack
from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer

from resume_conformance import Obstacle

START, SENDS = "__start__", "__pregel_tasks"
# The codes of LangGraph's msgpack extensions. Up to `_LAST_CLASS`, each names a class.
_ONE_ARGUMENT, _PYDANTIC, _LAST_CLASS, _DELTA_SNAPSHOT = 0, (4, 5), 5, 7
# Before this format, an edge had no channel that names its target.
NAMES_TARGETS = 3


@dataclass(frozen=True, eq=False)
class Saved:
    """An object as it was saved. `packed` is a Pydantic model's module, name and fields."""

    module: str
    name: str
    content: Any
    packed: bytes = b""


class Unloadable(Exception):
    def __init__(self, obstacle: Obstacle, needs_serializer: bool = False) -> None:
        self.obstacle, self.needs_serializer = obstacle, needs_serializer


class Watched:
    """The application's serializer, whose errors are told apart from the saver's."""

    def __init__(self, serde: SerializerProtocol) -> None:
        self._serde = serde

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return self._serde.dumps_typed(obj)

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        try:
            return self._serde.loads_typed(data)
        except Exception as error:
            text = f"A saved value no longer loads ({type(error).__name__})."
            needs_serializer = isinstance(error, NotImplementedError)
            raise Unloadable(Obstacle("value-unreadable", text), needs_serializer) from None


class Inert(Watched):
    """Loads each object as a `Saved`, and imports no class. If `shallow`, only what starts nodes
    is right. A format that it does not know is left to the application's serializer."""

    def __init__(self, serde: SerializerProtocol, shallow: bool = False) -> None:
        super().__init__(serde)
        self._shallow = shallow
        self._cipher = serde.cipher if isinstance(serde, EncryptedSerializer) else None

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        """`PostgresSaver` saves and loads the Sends of an old checkpoint once more."""
        self._again = obj
        return "again", b""

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        with suppress(Exception):
            (kind, _, cipher), content = data[0].partition("+"), data[1]
            if cipher:
                assert self._cipher
                content = self._cipher.decrypt(cipher, content)
            if kind == "msgpack":
                return self._unpack(content)
            if kind == "json":
                return json.loads(content, object_hook=_from_json)
            if kind == "pickle" and self._shallow:
                return _WithoutClasses(io.BytesIO(content)).load()
            if kind == "again":
                return self._again
        return super().loads_typed(data)

    def _unpack(self, data: bytes) -> Any:
        return ormsgpack.unpackb(data, ext_hook=self._object, option=ormsgpack.OPT_NON_STR_KEYS)

    def _object(self, code: int, data: bytes) -> Any:
        if code == _DELTA_SNAPSHOT and not self._shallow:
            return Saved("", "", {"value": self._unpack(data)})
        if code > (_ONE_ARGUMENT if self._shallow else _LAST_CLASS):
            return None
        module, name, content, *_ = self._unpack(data)
        return Saved(module, name, content, data if code in _PYDANTIC else b"")


class _Placeholder:
    def __init__(self, *arguments: object, **keywords: object) -> None:
        pass

    __setstate__ = __setitem__ = extend = __init__


class _WithoutClasses(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _Placeholder


def _from_json(members: dict[str, Any]) -> Any:
    if members.get("lc") not in (1, 2) or members.get("type") != "constructor":
        return members
    *module, name = members["id"]
    arguments = members.get("args") or [None]
    content = members.get("kwargs") or (arguments if arguments[1:] else arguments[0])
    return Saved(".".join(module), name, content)


def may_be_unfinished(checkpoint: Mapping[str, Any]) -> bool:
    # Up to format 3, PostgreSQL keeps the Sends elsewhere, where only the saver looks.
    return checkpoint["v"] <= NAMES_TARGETS or any(True for _ in waiting_at(checkpoint))


def waiting_at(checkpoint: Mapping[str, Any]) -> Iterator[str]:
    """The nodes that the code which saved it would run next."""
    for channel, value in checkpoint["channel_values"].items():
        if channel == START:
            yield START
        elif channel == SENDS:
            yield from map(target_of, value or ())
        elif channel.startswith(("branch:", "start:")) or is_full_join(channel, value):
            yield channel.rpartition(":")[2]
    yield from map(target_of, checkpoint.get("pending_sends") or ())


def target_of(send: Any) -> str:
    return str(send.content[0] if isinstance(send, Saved) else getattr(send, "node", ""))


def arrived_at(join: Any) -> list[str]:
    """The nodes that a join has heard from. That of a deferred node also holds a flag."""
    names = join[0] if isinstance(join, list | tuple) else join
    return list(names.content if isinstance(names, Saved) else names)


def is_join(channel: str) -> bool:
    return channel.startswith("join:")


def is_full_join(channel: str, value: Any) -> bool:
    if not is_join(channel):
        return False
    return set("+".join(arrived_at(value)).split("+")) == set(channel.split(":")[1].split("+"))
