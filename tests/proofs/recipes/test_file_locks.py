"""Each recipe's file lock keeps others out, and ends with its holder."""

import fcntl
import os
import signal
import sqlite3
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
from proofs.recipes.helpers import die, killed
from support import ROOT

RECIPES = sorted(
    f"{path.parent.name}.{path.stem}"
    for path in ROOT.glob("adapters/*/*recipe.py")
    if "fcntl" in path.read_text()
)


async def take(recipe, stack):
    if hasattr(recipe, "Thread"):
        from langgraph.checkpoint.sqlite import SqliteSaver
        from langgraph.func import entrypoint

        Path("state").mkdir()
        graph = entrypoint(SqliteSaver(sqlite3.connect("state/threads.db")))(lambda given: given)
        await recipe.Thread(graph, "1")._lock(stack)
    elif hasattr(lock := recipe._locked(Path("state/run")), "__aenter__"):
        await stack.enter_async_context(lock)
    else:
        stack.enter_context(lock)


def is_free():
    (path,) = [*Path().glob("state/*.lock"), *Path().glob("state/*.locks/*")]
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.mark.parametrize("name", RECIPES)
def test_a_holder_that_dies_frees_the_lock_though_its_fork_lives(name, ledger):
    recipe = pytest.importorskip(f"resume_conformance.adapters.{name}")

    async def hold():
        await take(recipe, stack := AsyncExitStack())  # noqa: F841
        started, tell = os.pipe()
        if not (child := os.fork()):
            os.write(tell, b".")
            signal.pause()
        os.read(started, 1)
        ledger.pay(f"{child} {is_free()}")
        die()

    try:
        killed(hold)
        assert (ledger.paid[1], is_free()) == ("False", True)
    finally:
        os.kill(int(ledger.paid[0]), signal.SIGKILL)
