"""A run's tools, through whichever of LangChain's two MCP clients is installed."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from resume_conformance import Ability, Tool

_BUILT_IN = find_spec("langchain.mcp") and find_spec("fastmcp")
LACKS: Mapping[Ability, str] = (
    {}
    if _BUILT_IN or find_spec("langchain_mcp_adapters")
    else {"mcp": "its MCP client needs the extra langchain[mcp], or langchain-mcp-adapters"}
)


async def served(tools: Sequence[Tool]) -> Any:
    from resume_conformance.adapters.mcp_server import serve_over_mcp

    url = serve_over_mcp(tools)
    if _BUILT_IN:
        return await import_module("langchain.mcp").MCPAdapter(url).list_tools()
    servers = {"orders": {"transport": "streamable_http", "url": url}}
    client = import_module("langchain_mcp_adapters.client").MultiServerMCPClient(servers)
    return await client.get_tools()
