"""The Graph API on a saver that the user's factory makes."""

import asyncio
import inspect
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AbstractContextManager, AsyncExitStack
from pathlib import Path
from typing import Any
from uuid import uuid4

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Durability

from resume_conformance import AdapterMistake, Damage, Run, Unsupported
from resume_conformance.adapters.langgraph.adapter import LangGraph, Saver
from resume_conformance.adapters.langgraph.factory import HOOKS, how_to_supply, load_factory


class Custom(LangGraph):
    def __init__(self, saver: str, durability: Durability = "sync") -> None:
        super().__init__(durability)
        self._name = saver
        self._factory = load_factory(saver)
        self._hooks: dict[str, Callable[..., Any]] = {
            hook: getattr(self._factory, hook) for hook in HOOKS if hasattr(self._factory, hook)
        }
        self._opened = AsyncExitStack()
        if "damage_store" not in self._hooks:
            how = how_to_supply(saver, "damage_store")
            self.lacks = {"damage-store": f"only the saver knows its format; {how}"}

    async def open(self, run: Run) -> None:
        # On the loop even for a plain function, since async savers take the loop when built.
        made = self._factory(run.store)
        awaited = False
        if inspect.iscoroutine(made):
            made, awaited = await made, True
        # A saver that is a context manager too is entered, as its users would.
        if isinstance(made, AbstractContextManager) and not _enters_async(made, awaited):
            made = _or_itself(self._opened.enter_context(made), made)
        elif isinstance(made, AbstractAsyncContextManager):
            made, awaited = _or_itself(await self._opened.enter_async_context(made), made), True
        if not isinstance(made, BaseCheckpointSaver):
            raise AdapterMistake(_not_a_saver(self._name, made))
        self.asynchronous = _is_async(made, awaited)
        self.use(run, made)

    async def close(self, run: Run) -> None:
        await self._opened.aclose()

    def damage_store(self, run: Run, damage: Damage) -> Any:
        return self._hooks["damage_store"](run, damage)

    def erase_store(self, run: Run) -> Any:
        if "erase_store" in self._hooks:
            return self._hooks["erase_store"](run)
        self._require_files(run, "erase_store")
        return super().erase_store(run)

    def copy_store(self, run: Run, to: Path) -> Any:
        if "copy_store" in self._hooks:
            to.mkdir(parents=True)
            return self._hooks["copy_store"](run, to)
        self._require_files(run, "copy_store", "restore_store")
        return super().copy_store(run, to)

    def restore_store(self, run: Run, saved: Path) -> Any:
        return self._hooks.get("restore_store", super().restore_store)(run, saved)

    def _require_files(self, run: Run, *hooks: str) -> None:
        if not any(path.is_file() for path in run.store.rglob("*")):
            how = how_to_supply(self._name, *hooks)
            raise Unsupported(f"the saver keeps nothing in the folder that it was given; {how}")


def _enters_async(made: object, awaited: bool) -> bool:
    return isinstance(made, AbstractAsyncContextManager) and (awaited or _holds_loop(made))


def _or_itself(entered: object, manager: object) -> object:
    return manager if entered is None and isinstance(manager, BaseCheckpointSaver) else entered


def _holds_loop(saver: object) -> bool:
    values = getattr(saver, "__dict__", {}).values()
    return any(isinstance(value, asyncio.AbstractEventLoop) for value in values)


def _is_async(saver: Saver, awaited: bool) -> bool:
    """Whether the saver is meant for `ainvoke`."""
    if type(saver).aput is BaseCheckpointSaver.aput:
        return False
    # The sync methods of a saver that holds a loop hand their work to it, and would wait for ever.
    if _holds_loop(saver) or type(saver).put is BaseCheckpointSaver.put:
        return True
    # Many savers define the other half of the interface only to refuse it, so ask.
    try:
        saver.get_tuple({"configurable": {"thread_id": str(uuid4()), "checkpoint_ns": ""}})
    except RuntimeError:  # NotImplementedError, or `asyncio.run` inside a loop
        return True
    except Exception:  # a fault of the store, which the run itself will meet
        return awaited
    return False


def _not_a_saver(name: str, made: object) -> str:
    if inspect.isgenerator(made):
        fix = "decorate it with @contextlib.contextmanager"
    elif inspect.isasyncgen(made):
        fix = "decorate it with @contextlib.asynccontextmanager"
    else:
        fix = "return a BaseCheckpointSaver instance, or a context manager that yields one"
    what = f"the class {made.__name__}" if isinstance(made, type) else type(made).__name__
    return f"{name} gave {'None' if made is None else what}, which is not a saver. Fix: {fix}."
