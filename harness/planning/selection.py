"""Which targets and scenarios a user means."""

import shlex
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.environments import package_name
from resume_conformance.harness.processes.node import find_node, npm_parts
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.scenario import Scenario

# These rows are our own code, and no verdict on a framework.
ONLY_WHEN_NAMED = ("control", "workaround")


def matches(pattern: str, id_: str) -> bool:
    """A pattern is an id, the part before the slash, or a glob."""
    pattern, id_ = pattern.strip().lower(), id_.lower()
    prefix = id_.partition("/")[0]
    if prefix in ONLY_WHEN_NAMED and not pattern.startswith(prefix):
        return False
    return pattern in (id_, prefix) or fnmatchcase(id_, pattern)


def matching(pattern: str, ids: Collection[str], noun: str) -> list[str]:
    if found := [id_ for id_ in ids if matches(pattern, id_)]:
        return found
    names = [*ids, *(id_.partition("/")[0] for id_ in ids)]
    endings = [id_ for id_ in ids if id_.partition("/")[2] == pattern.lower()]
    raise InputError(
        f"No {noun} matches {pattern!r}. {suggest(pattern, endings or names)} "
        "`resume-conformance list` shows them all."
    )


def select_scenarios(patterns: Sequence[str], thorough: bool) -> list[Scenario]:
    chosen: set[str] = set()
    for pattern in patterns or ["*"]:
        found = matching(pattern, SCENARIOS, "scenario")
        chosen.update([id_ for id_ in found if thorough or not SCENARIOS[id_].thorough] or found)
    return [scenario for id_, scenario in SCENARIOS.items() if id_ in chosen]


def absent_requirements(target: Target, installed: Callable[[str], bool]) -> list[str]:
    return [r for r in target.requires if not installed(package_name(r))]


def what_it_lacks(target: Target, installed: Callable[[str], bool]) -> str:
    if target.on_node and (lack := find_node().lack):
        return lack
    if absent := absent_requirements(target, installed):
        if target.on_node:
            return f"not installed: npm install {shlex.join(npm_parts(r)[0] for r in absent)}"
        return f"not installed: pip install {shlex.join(absent)}"
    return target.missing


def select_targets(
    patterns: Iterable[str],
    targets: Mapping[str, Target],
    thorough: bool,
    installed: Callable[[str], bool],
) -> list[Target]:
    """A pattern that covers several leaves out those that cannot run here, and the slow ones."""
    chosen: set[str] = set()
    for pattern in patterns:
        found = [targets[id_] for id_ in matching(pattern, targets, "target")]
        found = [target for target in found if target.default or thorough] or found
        usable = [target.id for target in found if not what_it_lacks(target, installed)]
        if not usable:
            raise InputError(f"{found[0].id} cannot run here; {what_it_lacks(found[0], installed)}")
        chosen.update(usable)
    return [target for id_, target in targets.items() if id_ in chosen]
