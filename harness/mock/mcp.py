"""The Model Context Protocol over streamable HTTP: the mock as a server, or in front of one."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web

from resume_conformance.harness.mock.content import document_of
from resume_conformance.harness.mock.lists import written
from resume_conformance.harness.mock.request import Request
from resume_conformance.harness.mock.routes import Route

Json = dict[str, Any]
LIST_TOOLS = b'{"jsonrpc": "2.0", "id": "resume-conformance", "method": "tools/list"}'
_EMPTY_LISTS = {
    "resources/list": "resources",
    "resources/templates/list": "resourceTemplates",
    "prompts/list": "prompts",
}


def handshake(request: Request, routes: Sequence[Route]) -> web.Response:
    """The answer to anything but a call of a tool. The mock keeps no session and no stream."""
    asked = request.document
    if request.method != "POST":
        return web.Response(status=405)
    if not isinstance(asked, dict) or "id" not in asked or "method" not in asked:
        return web.Response(status=202)
    method, result = asked["method"], Json()
    if method == "initialize":
        result["protocolVersion"] = asked["params"]["protocolVersion"]
        result |= {"capabilities": {"tools": {}}, "serverInfo": {"name": "mock", "version": "1"}}
    elif method == "tools/list":
        tools = {route.tool: route for route in reversed(routes) if route.tool}
        result["tools"] = [_tool(route) for route in reversed(tools.values())]
    elif method in _EMPTY_LISTS:
        result[_EMPTY_LISTS[method]] = []
    elif method != "ping":
        return answer(request, {"error": {"code": -32601, "message": "Method not found"}})
    return answer(request, {"result": result})


def answer(request: Request, outcome: Json) -> web.Response:
    """`outcome` has the result or the error. A repeat gets it under its own id."""
    return web.json_response({**outcome, "jsonrpc": "2.0", "id": request.document.get("id")})


def result_of(request: Request) -> Json:
    given = {} if request.route.response is None else request.route.response
    text = written({"id": "{id}"} | given if isinstance(given, dict) else given, request)
    return {"result": {"content": [{"type": "text", "text": text}], "isError": False}}


def outcome_in(body: bytes) -> Json:
    """A server answers with JSON, or with a stream of events that ends in the same."""
    text = body.decode(errors="replace")
    events = [line.removeprefix("data:") for line in text.splitlines() if line.startswith("data:")]
    for document in map(document_of, reversed(events or [text])):
        if isinstance(document, dict) and document.keys() & {"result", "error"}:
            return document
    return {}


def has_failed(outcome: Json) -> bool:
    result = outcome.get("result")
    return not isinstance(result, dict) or bool(result.get("isError"))


def hints_in(outcome: Json) -> dict[str, Json]:
    """What a server's list says of each tool."""
    tools = [] if has_failed(outcome) else outcome["result"].get("tools", [])
    return {tool["name"]: tool.get("annotations") or {} for tool in tools}


def _tool(route: Route) -> Json:
    properties = {name: {"type": kind} for name, kind in route.arguments.items()}
    return {
        "name": route.tool,
        "description": route.tool,
        "inputSchema": {"type": "object", "properties": properties},
        "annotations": {"readOnlyHint": route.effect is False},
    }
