"""What can be seen of a graph's nodes without running them."""

import ast
import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from resume_conformance.adapters.langgraph.parked.loading import Graph

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


def function_of(runnable: object) -> Any:
    """The function that a node, a router or a tool wraps, or None."""
    found = (getattr(runnable, name, None) for name in ("func", "afunc", "coroutine"))
    return next(filter(None, found), None)


def tree_of(runnable: object) -> Function | None:
    function = function_of(runnable)
    return _parsed(function) if inspect.isfunction(function) else None


@cache
def _parsed(function: Callable[..., object]) -> Function | None:
    # A decorator may change both what the function gets and what it returns.
    if not hasattr(function, "__wrapped__"):
        with suppress(OSError, SyntaxError):
            tree = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
            if function.__name__ != "<lambda>":
                return tree if isinstance(tree, Function) else None
            lambdas = [node for node in ast.walk(tree) if isinstance(node, ast.Lambda)]
            return lambdas[0] if len(lambdas) == 1 else None
    return None


def mentions(runnable: object, *words: str) -> bool:
    tree = tree_of(runnable)
    return tree is not None and any(word in ast.unparse(tree) for word in words)


def used_by(function: object, depth: int = 2) -> Iterator[object]:
    """The objects that a function names, and those that the functions among them name."""
    if inspect.ismethod(function):
        yield function.__self__
    elif inspect.isfunction(function) and depth:
        with suppress(ValueError):
            names = inspect.getclosurevars(function)
            for value in (*names.nonlocals.values(), *names.globals.values()):
                yield value
                yield from used_by(value, depth - 1)


def always_after(graph: Graph, node: str) -> set[str]:
    edges = getattr(getattr(graph, "builder", None), "edges", ())
    return {end for start, end in edges if start == node and end in graph.nodes}


def maybe_after(graph: Graph, node: str) -> set[str]:
    """Every node, where the graph does not declare what follows this one."""
    builder: Any = getattr(graph, "builder", None)
    if builder is None:
        return set(graph.nodes)
    after = always_after(graph, node)
    after |= {end for starts, end in builder.waiting_edges if node in starts}
    for branch in builder.branches.get(node, {}).values():
        after |= set(branch.ends.values() if branch.ends else graph.nodes)
    if spec := builder.nodes.get(node):
        after |= set(spec.ends or (graph.nodes if mentions(spec.runnable, "goto") else ()))
    return after & set(builder.nodes)


def reached(
    graph: Graph, nodes: Iterable[str], after: Callable[[Graph, str], set[str]] = maybe_after
) -> set[str]:
    found, new = set[str](), set(nodes)
    while new:
        found |= new
        new = {later for node in new for later in after(graph, node)} - found
    return found
