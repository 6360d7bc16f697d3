"""A run's tools, as LlamaIndex's agents take them."""

from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

from llama_index.core.tools import FunctionTool

from resume_conformance import Ability, AgentRun, Tool

# The name of a package below one that is missing raises.
_HAS_MCP = find_spec("llama_index.tools") and find_spec("llama_index.tools.mcp")
LACKS_MCP: Mapping[Ability, str] = (
    {} if _HAS_MCP else {"mcp": "it needs the llama-index-tools-mcp package"}
)


async def tools_of(run: AgentRun) -> list[FunctionTool]:
    """None of them asks for approval: LlamaIndex has no setting for that."""
    if not run.mcp:
        return [*map(function_tool, run.tools)]
    from llama_index.tools.mcp import BasicMCPClient, McpToolSpec  # type: ignore[import-untyped]

    from resume_conformance.adapters.mcp_server import serve_over_mcp

    client: Any = BasicMCPClient(serve_over_mcp(run.tools))
    return [*await McpToolSpec(client).to_tool_list_async()]


def function_tool(given: Tool) -> FunctionTool:
    async def call(order: str) -> str:
        return await given.acall(order)

    return FunctionTool.from_defaults(async_fn=call, name=given.name, description=given.description)
