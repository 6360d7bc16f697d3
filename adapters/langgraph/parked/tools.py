"""The tool calls that a thread has yet to make, against the new graph's tools."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import BaseTool
from langgraph.prebuilt import ToolNode

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked import source
from resume_conformance.adapters.langgraph.parked.loading import Graph
from resume_conformance.adapters.langgraph.parked.wording import kind_of, named

Call = Mapping[str, Any]


def pending_calls(graph: Graph, state: Any, sent: Any = None) -> list[Call]:
    """Those that a Send brings, or else the unanswered ones of the model's last message."""
    if isinstance(sent, dict) and "tool_call" in sent:
        sent = sent["tool_call"]
    brought = sent if isinstance(sent, list) else [sent]
    if brought and all(isinstance(c, dict) and c.get("type") == "tool_call" for c in brought):
        return brought
    keys = [
        getattr(node, "_messages_key", None) or getattr(node, "messages_key", "")
        for node in _tool_nodes(graph, graph.nodes)
    ]
    lists = [state.get(key) for key in (*keys, "messages")] if isinstance(state, dict) else [state]
    answered = set()
    for message in reversed(next((found for found in lists if isinstance(found, list)), [])):
        if isinstance(message, AIMessage):
            return [call for call in message.tool_calls if call["id"] not in answered]
        if not isinstance(message, ToolMessage):
            break
        answered.add(message.tool_call_id)
    return []


def tools_for(graph: Graph, node: str, calls: Sequence[Call]) -> list[BaseTool]:
    bound = graph.nodes[node].bound
    tools = bound.tools_by_name if isinstance(bound, ToolNode) else {}
    return [tools[call["name"]] for call in calls if call["name"] in tools]


def tool_obstacles(graph: Graph, node: str, calls: Sequence[Call]) -> Iterator[Obstacle]:
    bound = graph.nodes[node].bound
    near = _tool_nodes(graph, [node]) or _tool_nodes(graph, source.maybe_after(graph, node))
    # A call may be a question to a person, which the node answers by itself.
    answers = source.mentions(bound, "tool_call_id", "ToolMessage")
    if answers and not near and _tool_nodes(graph, graph.nodes):
        return
    runners = near or _tool_nodes(graph, source.reached(graph, [node]))
    tools = {name: tool for runner in runners for name, tool in runner.tools_by_name.items()}
    # An agent's middleware leads to the tools. A node that may go anywhere need not.
    goes_to_tools = bool(near) or node.endswith(".after_model")
    goes_to_tools &= not (answers and node in source.maybe_after(graph, node))
    for call in calls:
        name = named(call["name"])
        if tool := tools.get(call["name"]):
            if misfit := _misfit(tool, call["args"]):
                text = f"The pending call no longer fits the tool {name} ({misfit})."
                yield Obstacle("tool-changed", text)
        elif goes_to_tools and not any(map(_may_supply_tools, runners)):
            yield Obstacle("tool-gone", f"The pending tool {name} is gone.")
        else:
            text = f"No ToolNode has the pending tool {name}. Your own code may run it."
            yield Obstacle("unknown", text)


def approval_obstacles(
    graph: Graph, node: str, calls: Sequence[Call], questions: Sequence[Any]
) -> Iterator[Obstacle]:
    """LangChain's middleware works out anew which calls it asked about, and pairs the decisions
    with those. If there are none, it runs the calls whatever the decision."""
    middleware = getattr(source.function_of(graph.nodes[node].bound), "__self__", None)
    if not isinstance(rules := getattr(middleware, "interrupt_on", None), dict):
        return
    for question in (q for q in questions if isinstance(q, dict) and "action_requests" in q):
        asked = {request["name"] for request in question["action_requests"]}
        for name in sorted({call["name"] for call in calls}):
            if name in asked and name not in rules:
                text = (
                    f"The pending tool {named(name)} no longer needs approval, so a no is ignored."
                )
                yield Obstacle("approval-changed", text)
            elif name not in asked and name in rules and not rules[name].get("when"):
                text = (
                    f"The pending tool {named(name)} now needs a decision that was not asked for."
                )
                yield Obstacle("approval-changed", text)
        for offer in question.get("review_configs", ()):
            offered, name = offer["allowed_decisions"], offer["action_name"]
            allowed = rules[name]["allowed_decisions"] if name in rules else offered
            if refused := ", ".join(named(kind) for kind in offered if kind not in allowed):
                text = f"The question about {named(name)} offered {refused}, now an error."
                yield Obstacle("approval-changed", text)


def _tool_nodes(graph: Graph, nodes: Any) -> list[ToolNode]:
    return [bound for n in sorted(nodes) if isinstance(bound := graph.nodes[n].bound, ToolNode)]


def _may_supply_tools(runner: ToolNode) -> bool:
    """A wrapper of the user's own may run a tool that the node does not have."""
    wrappers = [getattr(runner, name, None) for name in ("_wrap_tool_call", "_awrap_tool_call")]
    for wrapper in filter(None, wrappers):
        parts = [part for part in source.used_by(wrapper, 8) if hasattr(part, "wrap_tool_call")]
        makers = [wrapper, *(type(part) for part in parts if not isinstance(part, type))]
        if not all(maker.__module__.startswith(("langchain.", "langsmith.")) for maker in makers):
            return True
    return False


def _misfit(tool: BaseTool, arguments: Mapping[str, Any]) -> str:
    schema: Any = tool.args_schema
    if schema is None:
        return ""
    if isinstance(schema, dict):
        if missing := [name for name in schema.get("required", ()) if name not in arguments]:
            return ", ".join(f"{named(name)}: missing" for name in missing)
        known = set(schema.get("properties", arguments))
        takes_any = bool(schema.get("additionalProperties"))
    else:
        shown: Any = tool.tool_call_schema
        fields = getattr(schema, "model_fields", None) or getattr(schema, "__fields__", {})
        # The schema that the model sees has no injected arguments, but no validators either.
        injected = set(fields) - set(getattr(shown, "model_fields", fields))
        try:
            (shown if injected else schema)(**arguments)
        except Exception as error:
            return kind_of(error)
        known = {*fields, *(field.alias for field in fields.values())}
        takes_any = (
            "kwargs" in fields or getattr(schema, "model_config", {}).get("extra") == "allow"
        )
    ignored = [] if takes_any else sorted(set(arguments) - known)
    return ", ".join(f"{named(name)}: ignored" for name in ignored)
