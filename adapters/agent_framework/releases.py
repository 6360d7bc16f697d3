"""What differs between the releases of Agent Framework."""

import json
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import agent_framework

from resume_conformance import Ability

# Importing a name that a release lacks would fail.
_FRAMEWORK: Any = agent_framework
_RELEASE = tuple(map(int, version("agent-framework-core").split(".")[:2]))
_HAS_SESSION_STORE = _RELEASE >= (1, 13)
_Step = Callable[..., Awaitable[Any]]


def missing_packages() -> dict[Ability, str]:
    lacks: dict[Ability, str] = {}
    # mcp_types came with version 2 of the MCP SDK.
    if _RELEASE >= (1, 23) and not (find_spec("mcp_types") and find_spec("tenacity")):
        lacks["mcp"] = "its MCP client needs mcp>=2.2 and tenacity"
    if _RELEASE < (1, 23) and (find_spec("mcp_types") or not find_spec("mcp")):
        lacks["mcp"] = "its MCP client needs mcp>=1.24,<2"
    if not find_spec("agent_framework_orchestrations"):
        lacks["handoff"] = "it needs agent-framework-orchestrations"
    return lacks


def missing_session_store() -> dict[Ability, str]:
    needs_one: tuple[Ability, ...] = ("named-start", "concurrent-replies", "write-faults")
    reason = "before 1.13, storage is left to the application"
    return {} if _HAS_SESSION_STORE else dict.fromkeys(needs_one, reason)


def session_store(folder: Path) -> Any:
    return _FRAMEWORK.FileSessionStore(folder) if _HAS_SESSION_STORE else _SessionFiles(folder)


class _SessionFiles:
    """What the docs left to the application before there was a `FileSessionStore`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def get(self, session_id: str) -> Any:
        saved = self._folder / f"{session_id}.json"
        if not saved.exists():
            return None
        return _FRAMEWORK.AgentSession.from_dict(json.loads(saved.read_text()))

    async def set(self, session_id: str, session: Any) -> None:
        (self._folder / f"{session_id}.json").write_text(json.dumps(session.to_dict()))


def allowing(types: list[str]) -> dict[str, Any]:
    """The setting of a checkpoint storage that lets it load `types`. 1.0.0 loads any."""
    unrestricted = version("agent-framework-core") == "1.0.0"
    return {} if unrestricted else {"allowed_checkpoint_types": types}


def output_from(executor: object) -> dict[str, Any]:
    return {"output_from" if _RELEASE >= (1, 5) else "output_executors": [executor]}


def last_checkpoint_id(workflow: Any) -> Any:
    """None where a workflow does not tell, so that the storage must be asked."""
    return workflow.get_last_checkpoint_id() if _RELEASE >= (1, 19) else None


def keyed_step(key: Callable[..., str]) -> Callable[[_Step], _Step]:
    """`@step`, for a function whose calls are told apart by the `key` of their arguments."""
    if _RELEASE >= (1, 20):
        return lambda body: _FRAMEWORK.step(replay_key=key)(body)
    # Results were found by a step's name and the order of its calls, so each key is a step.
    return lambda body: lambda *given: _FRAMEWORK.step(name=key(*given))(body)(*given)


def functional_workflow(main: _Step, name: str, storage: object) -> Any:
    if _RELEASE >= (1, 14):
        return _FRAMEWORK.workflow(name=name)(main).build(checkpoint_storage=storage)
    return _FRAMEWORK.workflow(name=name, checkpoint_storage=storage)(main)
