"""What differs between the releases of Pydantic AI, and which optional parts are installed."""

from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from resume_conformance import Ability


def find(name: str) -> Any:
    """`module:name`, or None if it is not installed."""
    try:
        return resolve_name(name)
    except (ImportError, AttributeError):
        return None


def lacks_without(part: object, ability: Ability, reason: str) -> dict[Ability, str]:
    return {} if part else {ability: reason}


MCP_CLIENT = find("pydantic_ai.mcp:MCPToolset") or find("pydantic_ai.mcp:MCPServerStreamableHTTP")
RETRIES = find("pydantic_ai.capabilities:RetryOnModelErrors")


def mcp_lacks() -> dict[Ability, str]:
    release = tuple(map(int, version("pydantic-ai-slim").split(".")[:2]))
    # mcp_types came with version 2 of the MCP SDK, which these releases allow but cannot use.
    if release < (2, 29) and find_spec("mcp_types"):
        return {"mcp": "before 2.29, its MCP client needs mcp<2"}
    return lacks_without(MCP_CLIENT, "mcp", "it needs pydantic-ai-slim[mcp]")


def dbos_workflow(build: Callable[..., Any], **settings: Any) -> Any:
    """A DBOS workflow that runs the agent of `build`. It takes and returns what `run` does."""
    capability = find("pydantic_ai.durable_exec.dbos:DBOSDurability")
    if not capability:
        # Before 2.14, a wrapper around the agent made the workflow.
        wrapper = resolve_name("pydantic_ai.durable_exec.dbos:DBOSAgent")
        return wrapper(build(), **settings).dbos_wrapped_run_workflow
    durable = build(capabilities=[capability(**settings)])

    async def turn(**given: Any) -> Any:
        return await durable.run(**given)

    return resolve_name("dbos:DBOS").workflow(name="turn")(turn)
