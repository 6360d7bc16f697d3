"""Serves a run's tools over MCP, with the official SDK. Importing it needs the `mcp` package."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from threading import Thread
from typing import Any

import mcp.server
import uvicorn

from resume_conformance import Tool

_PLAIN_JSON = {"stateless_http": True, "json_response": True}


def serve_over_mcp(tools: Sequence[Tool]) -> str:
    """The address of a streamable HTTP server on loopback. It runs in the worker, so a kill ends
    it too, as it would a server that the application had started."""
    sdk: Any = mcp.server
    if hasattr(sdk, "MCPServer"):
        server, settings = sdk.MCPServer("orders", log_level="ERROR"), _PLAIN_JSON
    else:
        server, settings = sdk.FastMCP("orders", log_level="ERROR", **_PLAIN_JSON), {}
    for tool in tools:
        server.add_tool(_body(tool), name=tool.name, description=tool.description)
    listener = socket.create_server(("127.0.0.1", 0))
    config = uvicorn.Config(server.streamable_http_app(**settings), log_config=None, ws="none")
    # Its own `run` would set the process's event loop policy.
    serving = uvicorn.Server(config).serve([listener])
    Thread(target=asyncio.run, args=[serving], daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


def _body(tool: Tool) -> Callable[[str], Awaitable[str]]:
    async def call(order: str) -> str:
        return await tool.acall(order)

    return call
