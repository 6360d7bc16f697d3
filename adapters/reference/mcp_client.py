"""The reference agent's client for tools on an MCP server."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlsplit

from resume_conformance.adapters.agent_api import Tool

_HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


@dataclass
class RemoteTool:
    url: str
    name: str
    description: str
    needs_approval: bool

    def call(self, order: str, call_id: str = "") -> str:
        params = {"name": self.name, "arguments": {"order": order}}
        request = {"jsonrpc": "2.0", "id": call_id, "method": "tools/call", "params": params}
        connection = HTTPConnection(urlsplit(self.url).netloc)
        connection.request("POST", urlsplit(self.url).path, json.dumps(request), _HEADERS)
        return str(json.load(connection.getresponse())["result"]["content"][0]["text"])


def over_mcp(tools: Sequence[Tool]) -> list[RemoteTool]:
    from resume_conformance.adapters.mcp_server import serve_over_mcp

    url = serve_over_mcp(tools)
    return [RemoteTool(url, tool.name, tool.description, tool.needs_approval) for tool in tools]
