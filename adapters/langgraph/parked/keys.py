"""Keys that a thread's state has lost or never had. LangGraph checks neither of a TypedDict, and
it is usual for a key to be unset, so this looks at which keys the remaining nodes read and set."""

import ast
from collections.abc import Collection, Iterator
from functools import cache

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked import source
from resume_conformance.adapters.langgraph.parked.loading import Graph
from resume_conformance.adapters.langgraph.parked.wording import named

_BRANCHING = (
    ast.Try, ast.TryStar, ast.While, ast.AsyncFor, ast.Match, ast.With, ast.AsyncWith,
    ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, source.Function,
)  # fmt: skip


def dropped_keys(graph: Graph, saved: Collection[str]) -> Iterator[Obstacle]:
    """Beside a key that was never saved, a key that the graph lacks may have been renamed."""
    dropped = sorted(key for key in saved if _is_state(key) and key not in graph.channels)
    if dropped and any(_is_state(key) and key not in saved for key in graph.channels):
        yield Obstacle(
            "unknown",
            f"The new state has no {', '.join(map(named, dropped))}, so the saved value is "
            "dropped. If that is a rename, keep the old key until these threads have finished.",
        )


def missing_keys(
    graph: Graph, waiting: Collection[str], present: Collection[str], in_store: Collection[str]
) -> Iterator[Obstacle]:
    """`in_store` are the keys that any thread has had."""
    builder = getattr(graph, "builder", None)
    absent = {key for key in graph.channels if _is_state(key) and key not in present}
    if builder is None or not (absent := absent - set(builder.managed)):
        return
    sure, ahead = (
        source.reached(graph, waiting, source.always_after),
        source.reached(graph, waiting),
    )
    sets = {node: _keys_set(source.tree_of(graph.nodes[node].bound)) for node in ahead}
    for node in sorted(ahead):
        routers = [branch.path for branch in builder.branches.get(node, {}).values()]
        for reader in (graph.nodes[node].bound, *routers):
            first = reader not in routers and node in waiting
            before = [] if first else [
                sets[other] for other in ahead
                if (other != node or reader in routers)
                and (other in waiting or node in source.reached(graph, [other]))
            ]  # fmt: skip
            for key, always in _keys_read(source.tree_of(reader)).items():
                if key not in absent or any(key in keys for keys in before if keys):
                    continue
                text = f"reads the key {named(key)}, which the saved state lacks."
                if None in before:
                    # A node whose result cannot be read may set it. If it did, a thread has had it.
                    if key not in in_store:
                        doubt = "No thread has had it, but an earlier node may set it."
                        yield Obstacle("unknown", f"The node {named(node)} {text} {doubt}")
                elif always and node in sure:
                    yield Obstacle("state-invalid", f"The node {named(node)} {text}")
                elif key not in in_store:
                    yield Obstacle("unknown", f"On some paths, the node {named(node)} {text}")


def _is_state(channel: str) -> bool:
    return ":" not in channel and not channel.startswith("_")


@cache
def _keys_read(function: source.Function | None) -> dict[str, bool]:
    """Each key in a `state["key"]`, and whether that runs every time. A key that the function
    names in any other way, as in `"key" in state`, is taken to be looked after."""
    if function is None or not function.args.args:
        return {}
    state, nodes = function.args.args[0].arg, list(ast.walk(function))
    if any(
        isinstance(n, ast.Name) and n.id == state and isinstance(n.ctx, ast.Store) for n in nodes
    ):
        return {}
    reads = {
        node.slice: str(node.slice.value)
        for node in nodes
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Load)
        and isinstance(node.value, ast.Name) and node.value.id == state
        and isinstance(node.slice, ast.Constant)
    }  # fmt: skip
    returned = {key for node in nodes if isinstance(node, ast.Dict) for key in node.keys}
    others = {
        n.value for n in nodes if isinstance(n, ast.Constant) and n not in {*reads, *returned}
    }
    always = {reads[node] for node in _always_run(function) if node in reads}
    return {key: key in always for key in reads.values() if key not in others}


def _always_run(function: source.Function) -> Iterator[ast.AST]:
    for statement in function.body if isinstance(function.body, list) else [function.body]:
        pending: list[ast.AST] = [statement]
        while pending:
            yield (node := pending.pop())
            if isinstance(node, ast.If | ast.IfExp):
                pending.append(node.test)
            elif isinstance(node, ast.BoolOp):
                pending.append(node.values[0])
            elif isinstance(node, ast.For):
                pending.append(node.iter)
            elif not isinstance(node, _BRANCHING):
                pending += ast.iter_child_nodes(node)
        if any(isinstance(node, ast.Return) for node in ast.walk(statement)):
            return


@cache
def _keys_set(function: source.Function | None) -> set[object] | None:
    """None unless all that it returns is written out."""
    if function is None:
        return None
    results: list[ast.expr | None] = [
        n.value for n in ast.walk(function) if isinstance(n, ast.Return)
    ]
    keys: set[object] = set()
    for result in [function.body] if isinstance(function, ast.Lambda) else results:
        if isinstance(result, ast.Call) and ast.unparse(result.func) == "Command":
            result = next((k.value for k in result.keywords if k.arg in ("update", None)), None)
        if isinstance(result, ast.Dict) and all(isinstance(k, ast.Constant) for k in result.keys):
            keys |= {key.value for key in result.keys if isinstance(key, ast.Constant)}
        elif result is not None and not isinstance(result, ast.Constant):
            return None
    return keys
