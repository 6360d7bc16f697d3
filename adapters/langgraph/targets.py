"""LangGraph's rows of the matrix."""

import os
from collections.abc import Sequence
from typing import Any

from resume_conformance import Target
from resume_conformance.adapters.langgraph.cluster import DSN_VARIABLE, find_binaries
from resume_conformance.adapters.langgraph.factory import split_factory
from resume_conformance.adapters.langgraph.known_issues import KNOWN

_PACKAGE = "resume_conformance.adapters.langgraph"
_SQLITE = ("langgraph>=0.6.0", "langgraph-checkpoint-sqlite>=2.0.11")
RECIPE, RECIPE_NEEDS = "adapters/langgraph/recipe.py", "langgraph>=1.2.20"
_USER_MUST = {
    "functional": ["Raise max_concurrency, since a task that waits for another holds a thread."],
    "remit": ["Set remit_inspect when you only read a parked run, or the read claims its answer."],
}


def resume_conformance_targets() -> list[Target]:
    on_sqlite = {
        "sync": "saving before each next step",
        "async": "saving beside the next step (LangGraph's default)",
        "exit": "saving only when the graph exits",
    }
    rows = [
        *(
            _target(mode, "sqlite:OnSqlite", f"StateGraph on SqliteSaver, {how}", _SQLITE, mode)
            for mode, how in on_sqlite.items()
        ),
        _target("memory", "adapter:InMemory", "StateGraph on InMemorySaver", ["langgraph>=0.6.0"]),
        _target(
            "functional", "functional:Functional", "@entrypoint and @task on SqliteSaver", _SQLITE
        ),
        _target(
            "remit",
            "remit:Remit",
            "StateGraph on SqliteSaver under REMIT, with its validator and cross-process gate",
            [*_SQLITE, "remit-contract>=0.1.1"],
        ),
        _postgres_target(),
    ]
    factory, needs = f"{_PACKAGE}.workaround:WithRecipe", (RECIPE_NEEDS, _SQLITE[1])
    return [
        *rows,
        rows[0].workaround("langgraph", factory, RECIPE, requires=needs),
        *on_postgres(rows[-1], "langgraph", _PACKAGE, RECIPE),
    ]


def on_postgres(row: Target, name: str, package: str, recipe: str, **changes: Any) -> list[Target]:
    """The recipe's rows on PostgreSQL: its `Thread` on one connection, `AsyncThread` on a pool."""
    server = _postgres_target()
    needs = [*row.requires, *server.requires]
    changes |= {
        "requires": (RECIPE_NEEDS, *(n for n in dict.fromkeys(needs) if n != _SQLITE[0])),
        "env": {**row.env, **server.env},
        "missing": server.missing,
    }
    return [
        row.workaround(
            f"{name}-postgres{suffix}",
            f"{package}.postgres_workaround:{factory}",
            recipe,
            summary=f"{row.id} with the recipe in {recipe}, on {saver}",
            **changes,
        )
        for suffix, factory, saver in (
            ("", "OnConnection", "PostgresSaver"),
            ("-async", "OnAsyncPool", "AsyncPostgresSaver with a pool"),
        )
    ]


def custom_targets(factory: str, search_path: Sequence[str]) -> list[Target]:
    """The rows for the saver from `MODULE:FACTORY`. Other text is an `AdapterMistake`."""
    module, _ = split_factory(factory)
    return [
        _target(
            profile,
            "custom:Custom",
            f"StateGraph on the saver from {factory}{how}",
            ["langgraph>=0.6.0"],
            durability,
            options={"saver": factory},
            search_path=search_path,
            preload=[module],
        )
        for profile, durability, how in (
            ("custom", "sync", ""),
            ("custom-async", "async", ", with LangGraph's default durability"),
        )
    ]


def _postgres_target() -> Target:
    dsn = os.environ.get(DSN_VARIABLE, "")
    missing = f"Postgres's server: install it (apt install postgresql), or set {DSN_VARIABLE}"
    return _target(
        "postgres",
        "postgres:OnPostgres",
        "StateGraph on PostgresSaver",
        ["langgraph>=0.6.0", "langgraph-checkpoint-postgres>=2.0.23", "psycopg[binary]>=3.2.9"],
        env={DSN_VARIABLE: dsn} if dsn else {},
        default=False,
        missing="" if dsn or find_binaries() else missing,
    )


def _target(
    profile: str,
    factory: str,
    summary: str,
    requires: Sequence[str],
    durability: str = "sync",
    **details: Any,
) -> Target:
    details["options"] = {"durability": durability, **details.get("options", {})}
    tail = f'durability="{durability}")'
    calls = {
        "start": f"invoke({{}}, config, {tail}",
        "recover": f"invoke(None, config, {tail}",
        "reply": f"invoke(Command(resume={{interrupt_id: answer}}), config, {tail}",
        "fork": f"invoke(None, parked_config, {tail}",
    }
    if profile == "functional":
        del calls["fork"]
    return Target(
        id=f"langgraph/{profile}",
        factory=f"{_PACKAGE}.{factory}",
        summary=summary,
        requires=requires,
        also_report=["langgraph-checkpoint"],
        calls=calls,
        parked=f"{_PACKAGE}.parked.runs:LangGraphRuns",
        known=KNOWN[profile],
        warm_up=profile in ("sync", "async", "exit", "memory", "functional"),
        user_must=_USER_MUST.get(profile, ()),
        **details,
    )
