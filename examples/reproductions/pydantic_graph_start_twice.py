"""pydantic-graph 1.x: `initialize` on a file that holds a run adds a second beginning to it.

After a finished run, all of it runs again. Beside a waiting one, an answer can take the new
beginning's snapshot, and go on with an empty state.
"""

import asyncio
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_graph import BaseNode, End, GraphRunContext
from pydantic_graph.graph import Graph
from pydantic_graph.persistence.file import FileStatePersistence

sent: list[str] = []


@dataclass
class State:
    draft: str = ""


@dataclass
class Send(BaseNode[State, None, None]):
    async def run(self, ctx: GraphRunContext[State]) -> End[None]:
        sent.append(ctx.state.draft)
        return End(None)


@dataclass
class Draft(BaseNode[State, None, None]):
    async def run(self, ctx: GraphRunContext[State]) -> "Wait":
        ctx.state.draft = "the draft"
        return Wait()


@dataclass
class Wait(BaseNode[State, None, None]):
    async def run(self, ctx: GraphRunContext[State]) -> "Wait":
        return Wait()


graph = Graph(nodes=[Draft, Wait, Send], state_type=State, run_end_type=type(None))


async def go_on(path: Path, node: Any = None) -> None:
    async with graph.iter_from_persistence(FileStatePersistence(path)) as run:
        await run.next(node)


async def start(path: Path, first: Any) -> None:
    await graph.initialize(first, FileStatePersistence(path), state=State())
    await go_on(path)


async def main(folder: Path) -> bool:
    for _ in range(2):
        await start(folder / "finished.json", Send())
    print(f"Two starts sent {len(sent)} times.")
    for _ in range(2):
        await start(folder / "waiting.json", Draft())
    await go_on(folder / "waiting.json", Send())
    print(f"After two starts, the answer sent {sent[-1]!r}.")
    return sent == ["", "", ""]


with tempfile.TemporaryDirectory() as name:
    sys.exit(0 if asyncio.run(main(Path(name))) else 1)
