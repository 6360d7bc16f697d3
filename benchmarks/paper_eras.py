"""The two sets of versions at which the paper is checked: its own, and the installed ones."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from resume_conformance.harness.planning.config import Config
from resume_conformance.harness.planning.plan import Plan, make_plan
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.results import Trial
from resume_conformance.scenarios.scenario import Scenario

ERAS = ("then", "now")
PINS = {
    "langgraph": (
        "langgraph==1.2.9",
        "langgraph-checkpoint==4.1.1",
        "langgraph-checkpoint-sqlite==3.1.0",
        "langgraph-checkpoint-postgres==3.1.0",
        "remit-contract==0.1.2",
        "psycopg[binary]==3.3.4",
    ),
    "crewai": ("crewai==1.15.2",),
    "llama-index": ("llama-index-workflows==2.22.2",),
    "pydantic-graph": ("pydantic-graph==1.107.1",),
    "autogen": ("autogen-agentchat==0.7.5",),
}


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def print_table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    names = list(head)
    for cells in (names, ["---"] * len(names), *rows):
        print(f"| {' | '.join(cells)} |")
    print(flush=True)


def plan_for(target: str, era: str) -> Plan:
    """As `run --target TARGET`, with a `--with` for each of the paper's pins if the era is then."""
    pins = PINS[target.partition("/")[0]] if era == "then" else ()
    return make_plan(Config(target=(target,), with_=pins), say=say)


@dataclass(frozen=True)
class Subject:
    """One target in one era."""

    plan: Plan
    runner: TrialRunner

    def run(self, scenario: Scenario) -> Trial:
        trial = self.runner.run(self.plan.targets[0], scenario)
        if errors := [trial.reasons[name] for name, v in trial.verdicts.items() if v == "error"]:
            raise InputError(f"{trial.target} {trial.scenario} could not be judged: {errors[0]}")
        return trial

    def versions(self) -> dict[str, str]:
        return self.runner.row(self.plan.targets[0]).versions


@contextmanager
def subject(target: str, era: str) -> Iterator[Subject]:
    say(f"Running {target}, {era}.")
    plan = plan_for(target, era)
    with TrialRunner(plan.settings()) as runner:
        yield Subject(plan, runner)
