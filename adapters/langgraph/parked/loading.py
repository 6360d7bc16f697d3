"""From what --graph names to a compiled graph, without running it or writing to its saver."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    ExitStack,
    contextmanager,
    suppress,
)
from pkgutil import resolve_name
from typing import Any, NoReturn, TypeAlias
from unittest.mock import patch

from langgraph.graph import StateGraph
from langgraph.pregel import Pregel

from resume_conformance import AdapterMistake

Graph: TypeAlias = Pregel[Any, Any, Any, Any]

_SAVERS = (
    "sqlite:SqliteSaver",
    "sqlite.aio:AsyncSqliteSaver",
    "postgres:PostgresSaver",
    "postgres.aio:AsyncPostgresSaver",
)
# Long-term memory, whose tables are often in the same database.
_MEMORIES = (
    "sqlite:SqliteStore",
    "sqlite.aio:AsyncSqliteStore",
    "postgres:PostgresStore",
    "postgres.aio:AsyncPostgresStore",
)
_WRITES = ("put", "put_writes", "delete_thread", "aput", "aput_writes", "adelete_thread")
# A context manager's clean-up would run, outside `_disarmed`, if it were collected.
_entered: list[object] = []


def load_graph(find: Callable[[], object]) -> Graph:
    with _disarmed():
        found = find()
        if callable(found) and not isinstance(found, Pregel | type):
            found = _result_of(found)
        if isinstance(found, StateGraph):
            found = found.compile()
    if not isinstance(found, Pregel):
        raise AdapterMistake(
            f"--graph gives the type {type(found).__name__}. Name a compiled graph, a StateGraph, "
            "or a function that returns one."
        )
    return found


def _result_of(function: Callable[..., object]) -> object:
    signature = inspect.signature(function)
    needed = [
        name
        for name, given in signature.parameters.items()
        if given.default is given.empty
        and given.kind not in (given.VAR_POSITIONAL, given.VAR_KEYWORD)
    ]
    if others := [name for name in needed if name not in ("checkpointer", "saver")]:
        raise AdapterMistake(
            f"The function of --graph needs {', '.join(others)}. "
            "Name one that takes no arguments, or only `checkpointer`."
        )
    result = function(**dict.fromkeys(needed))
    _entered.append(result)
    if isinstance(result, AbstractContextManager):
        return result.__enter__()
    if isinstance(result, AbstractAsyncContextManager):
        result = result.__aenter__()
    if inspect.isawaitable(result):
        _entered.append(loop := asyncio.new_event_loop())
        return loop.run_until_complete(result)
    return result


@contextmanager
def _disarmed() -> Iterator[None]:
    """Applications call `setup()` as they start, and it would migrate the real store."""
    with ExitStack() as patches:
        for name in ("stream", "astream"):
            patches.enter_context(patch.object(Pregel, name, _refuse))
        for path in _SAVERS:
            with suppress(ImportError):
                saver = resolve_name(f"langgraph.checkpoint.{path}")
                patches.enter_context(patch.object(saver, "setup"))
                for name in _WRITES:
                    patches.enter_context(patch.object(saver, name, _refuse, create=True))
        for path in _MEMORIES:
            with suppress(ImportError):
                memory = resolve_name(f"langgraph.store.{path}")
                patches.enter_context(patch.object(memory, "setup"))
        yield


def _refuse(*arguments: object, **keywords: object) -> NoReturn:
    raise AdapterMistake(
        "Loading --graph runs a graph or writes to its saver, which was stopped. "
        'Move that under `if __name__ == "__main__":`.'
    )
