"""The paper's claims about single frameworks, and its claim that no two behave alike."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import combinations, product
from typing import NamedTuple

from paper_eras import ERAS, print_table, subject

from resume_conformance.reports.matrix import matrix_of
from resume_conformance.reports.results import PROPERTIES, Trial
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.catalog.core import CORE


class Check(NamedTuple):
    """A trial that bears on a claim, and the step whose entries are worth counting."""

    target: str
    scenario: str
    step: str = ""


KILL = "linear/kill-between-steps"
CLAIMS = {
    "LangGraph redoes finished work after a crash": [
        Check("langgraph/sync", KILL, "charge"),
        Check("langgraph/functional", KILL, "charge"),
    ],
    "LangGraph ignores a fork's new answer": [
        Check("langgraph/sync", "approval/fork-with-answer"),
        Check("langgraph/sync", "approval/fork"),
    ],
    "LangGraph stores invalid state": [Check("langgraph/sync", "linear/invalid-state")],
    "CrewAI redoes finished methods": [
        Check("crewai/persist", KILL, "charge"),
        Check("crewai/checkpoint-json", KILL, "charge"),
        Check("crewai/checkpoint-json", "linear/kill-twice", "charge"),
    ],
    "LlamaIndex replays the code before a pause": [
        Check("llama-index/snapshot", "approval/call-before-question", "question"),
        Check("llama-index/snapshot-pair", "approval/call-before-question", "question"),
    ],
    "pydantic-graph cannot resume inside a node": [
        Check("pydantic-graph/file", "linear/kill-after-call", "charge"),
    ],
    "REMIT repairs forks": [Check("langgraph/remit", "approval/fork-with-answer")],
    "REMIT repairs double consumption": [
        Check("langgraph/remit", "approval/racing-replies-16", "send"),
        Check("langgraph/remit", "approval/racing-threads-64", "send"),
        Check("langgraph/remit", "approval/late-reply", "send"),
        Check("langgraph/remit", "approval/recover-parked", "send"),
    ],
}
COMPARED = (
    "langgraph/sync",
    "crewai/persist",
    "llama-index/snapshot",
    "pydantic-graph/file",
    "autogen/team",
)

# By era, target and scenario.
Trials = Mapping[tuple[str, str, str], Trial]


def measure() -> tuple[Trials, dict[str, dict[str, str]]]:
    """The trials, and each package's version in each era."""
    wanted = defaultdict(list, {target: [s.id for s in CORE] for target in COMPARED})
    for checks in CLAIMS.values():
        for check in checks:
            wanted[check.target].append(check.scenario)
    trials = {}
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    for target, era in product(wanted, ERAS):
        with subject(target, era) as tested:
            for scenario in dict.fromkeys(wanted[target]):
                trials[era, target, scenario] = tested.run(SCENARIOS[scenario])
            for package, version in tested.versions().items():
                versions[package][era] = version
    return trials, versions


def outcome(trial: Trial, step: str) -> str:
    if trial.findings:
        text = "fail " + " ".join(dict.fromkeys(finding.property for finding in trial.findings))
    else:
        text = ", ".join(sorted(set(trial.verdicts.values())))
    return f"{text}; {step} ran {trial.entries.get(step, 0)}x" if step else text


def print_checks(trials: Trials) -> None:
    rows = [
        [
            "" if number else claim,
            f"`{target}`",
            f"`{scenario}`",
            *(outcome(trials[era, target, scenario], step) for era in ERAS),
        ]
        for claim, checks in CLAIMS.items()
        for number, (target, scenario, step) in enumerate(checks)
    ]
    print_table(["Claim", "Target", "Scenario", *ERAS], rows)


def print_profiles(trials: Trials) -> None:
    core = {(e, t): [trials[e, t, s.id] for s in CORE] for e, t in product(ERAS, COMPARED)}
    rows = {key: matrix_of(row) for key, row in core.items()}

    def cell(verdicts: list[str]) -> str:
        return " / ".join(dict.fromkeys(verdicts))

    print_table(
        ["Target", *PROPERTIES],
        (
            [f"`{t}`", *(cell([rows[era, t][name] for era in ERAS]) for name in PROPERTIES)]
            for t in COMPARED
        ),
    )
    for era in ERAS:
        pairs = list(combinations(COMPARED, 2))
        alike = [f"{a} and {b}" for a, b in pairs if rows[era, a] == rows[era, b]]
        fewest = min(differences(core[era, a], core[era, b]) for a, b in pairs)
        print(
            f"{era}: equal rows: {'; '.join(alike) or 'none'}. Each pair differs in at least "
            f"{fewest} of the core scenarios that both support."
        )
    changed = [
        f"{new.target} {new.scenario}"
        for target in COMPARED
        for old, new in zip(*(core[era, target] for era in ERAS), strict=True)
        if old.verdicts != new.verdicts
    ]
    print(f"Core trials that differ between then and now: {'; '.join(changed) or 'none'}.\n")


def differences(ones: list[Trial], others: list[Trial]) -> int:
    return sum(
        one.verdicts != other.verdicts
        for one, other in zip(ones, others, strict=True)
        if "unsupported" not in (*one.verdicts.values(), *other.verdicts.values())
    )


def claims() -> None:
    trials, versions = measure()
    print_table(
        ["Package", *ERAS], ([name, *(of[era] for era in ERAS)] for name, of in versions.items())
    )
    print_checks(trials)
    print_profiles(trials)
