"""What the adapter of a tool-calling agent implements, and what the harness hands it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from resume_conformance.adapters.api import Adapter, Asked, MaybeAsync, Outcome, StoreWrite
from resume_conformance.adapters.damage import Damage
from resume_conformance.scenarios.abilities import Ability


class Tool(Protocol):
    """Offer it to the model under its `name`, with one string parameter, `order`."""

    name: str
    description: str
    needs_approval: bool

    def call(self, order: str, call_id: str = "") -> str:
        """Run the tool. Pass the framework's id of the tool call, if a tool can see it."""

    async def acall(self, order: str, call_id: str = "") -> str:
        """The same, without blocking the event loop."""


@dataclass(frozen=True)
class SubAgent:
    """A second agent on the same model, with tools of its own."""

    name: str
    description: str
    tools: Sequence[Tool]


@dataclass(frozen=True)
class Decision:
    """The answer to one approval. `edited` is a new value for the call's `order`."""

    asked: Asked
    approved: bool
    edited: str | None = None


class AgentRun(Protocol):
    """One run of an agent, as one worker process sees it."""

    id: str
    """A fresh UUID for each run, the same in all of its processes."""
    store: Path
    """The folder for everything that the framework persists."""
    scratch: Path
    """A folder outside the store."""
    model_url: str
    """The base address of the scripted model, ending in /v1. Any model name and key will do.
    It differs in each process, so set it again where a framework restores a saved one."""
    message: str
    """What the user first writes."""
    streaming: bool
    """Whether to use the framework's streaming call."""
    breakpoint: bool
    """Whether to wait for approval at a static breakpoint before the tools, and in no other way."""
    tools: Sequence[Tool]
    sub_agent: SubAgent | None
    """An inner agent, which the outer one gets as a tool of its `name`."""
    teammate: SubAgent | None
    """An agent to which the first one can hand the conversation, with the framework's own tool."""
    mcp: bool
    """Whether to reach the tools through the framework's MCP client, at the address that
    `serve_over_mcp(run.tools)` in `resume_conformance.adapters.mcp_server` returns."""
    retries: bool
    """Whether to switch on the framework's own retries: at least 3, with no delay."""

    def writing(self, label: str = "write") -> StoreWrite:
        """Wrap each store write in this, outside the store's locks and transactions."""


if TYPE_CHECKING:
    # A type checker would hold each method to Adapter's, whose `run` is a Run.
    class _Base:
        supports: Collection[Ability]
        lacks: Mapping[Ability, str]
        recovery_delay: float
else:
    _Base = Adapter


class AgentAdapter(_Base):
    """Builds the framework's agent from `run.model_url` and `run.tools`. Only `start` is required.

    An operation returns `Finished(None)`, or `Parked` with an `Asked(order, address)` for each call
    that waits for approval.
    """

    def open(self, run: AgentRun) -> MaybeAsync[None]:
        """Build what an application would at start-up."""
        return None

    def close(self, run: AgentRun) -> MaybeAsync[None]:
        """Shut down in order. A worker that is killed, as a parked one is, never gets here."""
        return None

    def start(self, run: AgentRun) -> MaybeAsync[Outcome | None]:
        """Send `run.message`, and go on until the run ends or parks."""
        raise NotImplementedError

    def recover(self, run: AgentRun) -> MaybeAsync[Outcome | None]:
        """Go on after a crash, as the framework's docs say. If they say nothing, leave this out."""
        raise NotImplementedError

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> MaybeAsync[Outcome]:
        """Answer approvals, which come in the order of `Parked` and may be only some of them."""
        raise NotImplementedError

    def release(self, run: AgentRun, asked: Asked) -> MaybeAsync[Outcome]:
        """Let a run go on from a static breakpoint. See `AgentRun.breakpoint`."""
        raise NotImplementedError

    def fork(self, run: AgentRun, asked: Asked) -> MaybeAsync[Outcome]:
        """Take a finished run back to an approval, or to before it, and go on until it parks."""
        raise NotImplementedError

    def damage_store(self, run: AgentRun, damage: Damage) -> MaybeAsync[bool]:
        """Damage the newest checkpoint, with no `open` before. Return False if there is none."""
        raise NotImplementedError

    def send_message(self, run: AgentRun, text: str) -> MaybeAsync[Outcome]:
        """The user writes again, on the same thread."""
        raise NotImplementedError
