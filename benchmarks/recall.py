"""How many public bug reports the agent scenarios catch.

For each report, the release that has the bug must fail a trial with the expected finding, and the
release that fixed it must pass. Each release gets a cached environment, as with `--with`.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

from common import target

from resume_conformance.harness.planning.environments import built_environment
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.reports.results import Trial
from resume_conformance.scenarios.catalog import SCENARIOS

# In the LangGraph report two threads race, and only some orders show the reported finding.
TRIES = 12
SETUPS = Path(__file__).parent / "recall_setups"


@dataclass(frozen=True)
class Report:
    """`setup` is an adapter in recall_setups, for a bug that the row's own one cannot reach."""

    name: str
    row: str
    scenario: str
    finding: str
    bad: tuple[str, ...]
    good: tuple[str, ...]
    setup: str = ""


REPORTS = (
    Report(
        "openai-agents-python 4244",
        "openai-agents/context",
        "agent/approve",
        "still-waiting",
        bad=("openai-agents==0.19.4",),
        good=("openai-agents==0.28.0",),
    ),
    Report(
        "openai-agents-python 2487",
        "openai-agents/session",
        "agent/sub-agent",
        "still-waiting",
        bad=("openai-agents==0.9.0", "openai==2.21.0"),
        good=("openai-agents==0.28.0",),
    ),
    Report(
        "pydantic-ai 6486",
        "pydantic-ai/history",
        "agent/mixed-turn",
        "refused",
        bad=("pydantic-ai-slim[openai]==2.9.0",),
        good=("pydantic-ai-slim[openai]==2.82.0",),
        setup="output_tool:WithOutputTool",
    ),
    Report(
        "langgraph 6533",
        "langchain/agent",
        "agent/same-tool-twice",
        "answer-strayed",
        bad=("langgraph==1.3.6",),
        good=(),
        setup="tool_node:AskingTools",
    ),
    Report(
        "strands sdk-python 859",
        "strands/snapshot",
        "agent/new-message",
        "history-refused",
        bad=("strands-agents[openai]==1.14.0",),
        good=("strands-agents[openai]==1.15.0",),
        setup="file_session:OnFileSession",
    ),
)


def run(report: Report, pins: tuple[str, ...], tries: int = 1) -> Trial:
    row = target(report.row)
    python = built_environment(pins, row.requires, lambda text: print(text, file=sys.stderr))
    if report.setup:
        row = replace(row, factory=report.setup, options={}, requires=(), search_path=[str(SETUPS)])
    with TrialRunner(Settings(python=python)) as runner:
        for _ in range(tries):
            trial = runner.run(row, SCENARIOS[report.scenario])
            if any(finding.code == report.finding for finding in trial.findings):
                break
    said = [f"{finding.code}: {finding.message}" for finding in trial.findings]
    print(f"  {pins[0]}:", *(said or set(trial.reasons.values()) or ["pass"]), sep="\n    ")
    return trial


caught = 0
for each in REPORTS:
    print(f"{each.name}, by {each.scenario}")
    fails = any(finding.code == each.finding for finding in run(each, each.bad, TRIES).findings)
    passes = not each.good or set(run(each, each.good).verdicts.values()) == {"pass"}
    caught += fails and passes
print(f"Recall: {caught} of {len(REPORTS)}")
sys.exit(0 if caught == len(REPORTS) else 1)
