"""The public API. Names load on first use, so importing the package imports nothing else.

PYTEST_DONT_REWRITE
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from resume_conformance.adapters.agent_api import (
        AgentAdapter,
        AgentRun,
        Decision,
        SubAgent,
        Tool,
    )
    from resume_conformance.adapters.api import (
        Adapter,
        AdapterMistake,
        Asked,
        Failed,
        Finished,
        Outcome,
        Parked,
        Run,
        Unsupported,
    )
    from resume_conformance.adapters.damage import (
        Damage,
        damage_newest_file,
        damaged_json,
        rewrite_newest_row,
    )
    from resume_conformance.adapters.parked_api import Obstacle, ParkedRuns
    from resume_conformance.adapters.pydantic_state import state_model
    from resume_conformance.adapters.store_hooks import watch_writes
    from resume_conformance.adapters.target import Known, Target
    from resume_conformance.harness.sweep.fixture import CrashSweep
    from resume_conformance.harness.worker.program.jobs import SweepRun
    from resume_conformance.scenarios.abilities import Ability
    from resume_conformance.scenarios.graph.links import Link
    from resume_conformance.scenarios.graph.workflow import Nested, Step

__all__ = [
    "Ability",
    "Adapter",
    "AdapterMistake",
    "AgentAdapter",
    "AgentRun",
    "Asked",
    "CrashSweep",
    "Damage",
    "Decision",
    "Failed",
    "Finished",
    "Known",
    "Link",
    "Nested",
    "Obstacle",
    "Outcome",
    "Parked",
    "ParkedRuns",
    "Run",
    "Step",
    "SubAgent",
    "SweepRun",
    "Target",
    "Tool",
    "Unsupported",
    "damage_newest_file",
    "damaged_json",
    "rewrite_newest_row",
    "state_model",
    "watch_writes",
]

_HOMES = (
    "adapters.api",
    "adapters.agent_api",
    "adapters.damage",
    "adapters.parked_api",
    "adapters.pydantic_state",
    "adapters.store_hooks",
    "adapters.target",
    "scenarios.graph.links",
    "scenarios.graph.workflow",
    "harness.worker.program.jobs",
    "harness.sweep.fixture",
)


def __getattr__(name: str) -> object:
    if name in __all__:
        for home in _HOMES:
            if hasattr(module := import_module(f"{__name__}.{home}"), name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
