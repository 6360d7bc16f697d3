"""What differs between the releases of Agno."""

from importlib.metadata import version
from importlib.util import find_spec
from inspect import signature

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.team import Team

from resume_conformance import Ability

# Before version 3, a session's row held all its runs.
_RUN_ROWS = hasattr(SqliteDb, "upsert_run")
RUNS = ("agno_runs", "run_data") if _RUN_ROWS else ("agno_sessions", "runs")
WRITES = ("upsert_session", "upsert_run") if _RUN_ROWS else ("upsert_session",)
_MCP_CLIENT = "mcp" if version("agno").startswith("2.") else "fastmcp"

LACKS: dict[Ability, str] = {}
if "checkpoint" not in signature(Agent).parameters:
    LACKS["kill-in-step"] = "this release continues only a paused run"
    LACKS["fork"] = "this release cannot take a run back"
if not hasattr(Team, "continue_run"):
    LACKS["sub-agent"] = LACKS["handoff"] = "in this release a Team cannot be continued"
if not find_spec(_MCP_CLIENT):
    LACKS["mcp"] = "its MCP client needs the extra agno[mcp]"
