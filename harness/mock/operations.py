"""What a request is, where its protocol says more than its method does."""

import re
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from resume_conformance.harness.mock.routes import READS, Route

# A repeatable call costs money and changes nothing. Telemetry and MCP's handshake are
# answered, and are no calls.
Kind: TypeAlias = Literal["effect", "repeatable", "read", "no call"]

_GRAPHQL_NOISE = re.compile(r'"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|#.*')
_GRAPHQL_BEGINS = re.compile(r"\s*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{\s*[\w.]")
_GRAPHQL_TOKEN = re.compile(r"@?\w+|[{}():]")
_MODEL = re.compile(r".*/(completions|responses|messages|embeddings|embed|rerank|moderations)/?")
_MODEL_IN_PATH = re.compile(
    r".*(:(streamG|g)enerateContent|:(batchE|e)mbedContents?|/deployments/[^/]+/(chat/completions|embeddings))"
)
_COUNTS_TOKENS = ("/responses/input_tokens", "/messages/count_tokens", ":countTokens")
_OTLP_SIGNALS = ("resourceLogs", "resourceMetrics")


def rpc_calls(document: Any) -> list[dict[str, Any]]:
    """The calls of a JSON-RPC request, which may be a batch."""
    calls = document if isinstance(document, list) else [document]
    are_rpc = all(isinstance(call, dict) and call.keys() >= {"jsonrpc", "method"} for call in calls)
    return calls if are_rpc else []


def mcp_tool(document: Any) -> str:
    """The name of the tool, if this is an MCP call of one."""
    is_call = isinstance(document, dict) and document.get("method") == "tools/call"
    params = document.get("params") if is_call else None
    return str(params.get("name", "")) if isinstance(params, dict) else ""


def is_mcp_handshake(document: Any, headers: Mapping[str, str]) -> bool:
    """Whatever else an MCP client sends. Each request after the first has one of its headers."""
    method, params = (
        (document.get(n) for n in ("method", "params"))
        if isinstance(document, dict)
        else ("", None)
    )
    begins = method == "initialize" and isinstance(params, dict) and "protocolVersion" in params
    goes_on = "Mcp-Session-Id" in headers or "Mcp-Protocol-Version" in headers
    return (
        begins or goes_on or method in ("notifications/initialized", "tools/list")
    ) and not mcp_tool(document)


def operations_of(document: Any) -> list[tuple[str, bool]]:
    """The name of each GraphQL or JSON-RPC operation, and whether it only reads."""
    if calls := rpc_calls(document):
        return [(str(call["method"]), False) for call in calls]
    found = list(map(_graphql, document if isinstance(document, list) else [document]))
    return list(filter(None, found)) if all(found) else []


def kind_of(
    method: str, path: str, route: Route, content_type: str, fields: Mapping[str, str], reads: bool
) -> Kind:
    """`reads` says that the body asks only for reads. The route's own word comes first."""
    if route.status >= 300 or route.lists or route.effect is False:
        return "read"
    if not route.effect:
        if method in READS or reads or "grant_type" in fields or path.endswith(_COUNTS_TOKENS):
            return "read"
        if _is_otlp(path, content_type, fields):
            return "no call"
        if _MODEL_IN_PATH.fullmatch(path) or ("model" in fields and _asks_a_model(path, fields)):
            return "repeatable"
    return "repeatable" if route.repeatable is True else "effect"


def _asks_a_model(path: str, fields: Mapping[str, str]) -> bool:
    """A chat service has /messages too, and a message may be about a model of car."""
    prompts = ("messages", "input", "prompt", "texts", "documents")
    return bool(_MODEL.fullmatch(path)) and any(n.partition(".")[0] in prompts for n in fields)


def _is_otlp(path: str, content_type: str, fields: Mapping[str, str]) -> bool:
    as_otlp = "protobuf" in content_type or any(name.startswith(_OTLP_SIGNALS) for name in fields)
    return path.endswith(("/v1/traces", "/v1/traces/ingest")) or (
        as_otlp and path.endswith(("/v1/logs", "/v1/metrics"))
    )


def _graphql(request: Any) -> tuple[str, bool] | None:
    """An operation with no name is known by its first field."""
    query = request.get("query") if isinstance(request, dict) else None
    if not isinstance(query, str) or not _GRAPHQL_BEGINS.match(
        text := _GRAPHQL_NOISE.sub("", query)
    ):
        return None
    tokens, head, braces, brackets = _GRAPHQL_TOKEN.findall(text), list[str](), 0, 0
    for at, token in enumerate(tokens):
        brackets += (token == "(") - (token == ")")
        if brackets or token == ")" or token.startswith("@"):
            continue
        if token == "{" and not braces:
            kind, name, *_ = [*(head or ["query"]), "", ""]
            if kind != "fragment" and request.get("operationName") in (None, "", name):
                first, colon, aliased, *_ = [*tokens[at + 1 : at + 4], "", "", ""]
                return name or (aliased if colon == ":" else first), kind != "mutation"
            head = []
        elif not braces:
            head.append(token)
        braces += (token == "{") - (token == "}")
    return None
