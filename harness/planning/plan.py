"""Turns a run's options into what to run, and how. Every mistake in them is refused here."""

import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning import environments
from resume_conformance.harness.planning.catalog_versions import first_catalogs
from resume_conformance.harness.planning.config import Config
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.environments import package_name
from resume_conformance.harness.planning.node_projects import built_project
from resume_conformance.harness.planning.saver import COUNTERPARTS, packages_of, saver_targets
from resume_conformance.harness.planning.selection import (
    ONLY_WHEN_NAMED,
    absent_requirements,
    matches,
    select_scenarios,
    select_targets,
    what_it_lacks,
)
from resume_conformance.harness.processes.node import find_node, is_npm
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.trials.settings import DEADLINE, Settings
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.text import printable
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.scenario import Scenario

COMMAND = "resume-conformance"


@dataclass(frozen=True)
class Plan:
    config: Config
    known: dict[str, Target]
    patterns: tuple[str, ...]
    targets: list[Target]
    scenarios: list[Scenario]
    against: str
    python: str
    old_python: str
    project: Path
    old_project: Path | None
    notes: tuple[str, ...]
    first_catalogs: dict[str, int]
    counterparts: dict[str, str]
    """For the targets that are not compared with `against`, the one that stands in for it."""

    def first_catalog(self, target: str, scenario: str) -> int:
        return max(self.first_catalogs.get(target, 1), self.first_catalogs.get(scenario, 1))

    def settings(self, show: Echo | None = None) -> Settings:
        """`show` gets each line of the histories and of the workers' output, fit for a terminal."""
        config = self.config
        redact = Redactor({k: v for target in self.targets for k, v in target.env.items()})
        return Settings(
            spawn=config.isolation == "spawn",
            python=self.python,
            old_python=self.old_python,
            project=self.project,
            old_project=self.old_project,
            repeat=config.repeat,
            deadline=config.deadline,
            thorough=config.thorough,
            keep=Path(config.keep).absolute() if config.keep else None,
            echo=(lambda line: show(printable(redact(line)))) if show else None,
        )

    def command(self, verb: Sequence[str], target: str, *arguments: str) -> str:
        """A command on one target, with the options that bear on its verdicts."""
        config = self.config
        words = [COMMAND, *verb, "--target", target, *arguments]
        if target.startswith("langgraph/custom"):
            words += ["--langgraph-saver", config.langgraph_saver]
        words += [word for pin in config.with_ for word in ("--with", pin)]
        words += ["--exclude-newer", config.exclude_newer] if config.exclude_newer else []
        words += [word for pin in config.upgrade_from for word in ("--upgrade-from", pin)]
        words += ["--python", config.python] if config.python else []
        words += ["--isolation", "spawn"] if config.isolation == "spawn" else []
        words += ["--repeat", str(config.repeat)] if config.repeat > 1 else []
        words += ["--deadline", f"{config.deadline:g}"] if config.deadline != DEADLINE else []
        # A rerun must not replace the report that it was copied from.
        out = Path(config.out, "rerun")
        words += ["--out", str(out.relative_to(Path.cwd()) if Path.cwd() in out.parents else out)]
        return self._redact(shlex.join(words))

    @cached_property
    def _redact(self) -> Redactor:
        return Redactor()

    def covers(self, target: str, scenario: str) -> bool:
        """Whether the options ask for a trial, even one that cannot run here any more."""
        known, thorough = self.known.get(target), self.config.thorough
        if not any(t.id == target for t in self.targets):
            by_default = known is None or known.default or thorough
            if not (by_default and any(matches(pattern, target) for pattern in self.patterns)):
                return False
        if scenario in SCENARIOS:
            return SCENARIOS[scenario] in self.scenarios
        return any(matches(pattern, scenario) for pattern in self.config.scenario or ["*"])


def make_plan(config: Config, plugins: Iterable[object] = (), say: Echo = print) -> Plan:
    found = discover(Path.cwd(), plugins)
    known, patterns = found.targets, config.target
    scenarios = select_scenarios(config.scenario, config.thorough)
    savers = saver_targets(config.langgraph_saver) if config.langgraph_saver else []
    known = known | {target.id: target for target in savers}
    if not any(target.id in patterns for target in savers):
        patterns = (*patterns, *(target.id for target in savers))
    if pins := (*config.with_, *config.upgrade_from):
        patterns = patterns or _using(pins, known.values(), config.thorough)
    python, installed = _interpreter(config)
    try:
        targets = select_targets(patterns or ["*"], known, config.thorough, installed)
        others = select_targets(filter(None, [config.against]), known, True, installed)
    except InputError as error:
        raise InputError(" ".join([str(error), *found.broken])) from None
    if others and (len(others) > 1 or targets == others):
        raise InputError(f"--against takes the id of one other target, such as {others[0].id}.")
    counterparts = {
        target.id: other.id
        for target in (targets if others else ())
        if (other := known.get(COUNTERPARTS.get(target.id, "")))
        and not what_it_lacks(other, installed)
    }
    for other in (*others, *map(known.__getitem__, counterparts.values())):
        targets += [] if other in targets else [other]
    needed = [requirement for target in targets for requirement in target.requires]
    _check_languages((*config.with_, *config.upgrade_from), targets)
    new_python, project = _built(config.with_, needed, say, config.exclude_newer)
    old_python, old_project = _built(config.upgrade_from, needed, say)
    python = new_python or python
    if savers:
        packages = packages_of(savers[0], python, config.deadline)
        targets = [replace(t, also_report=packages) if t in savers else t for t in targets]
    if patterns:
        named = [t for t in known.values() if any(matches(pattern, t.id) for pattern in patterns)]
        dropped = [t for t in named if t not in targets and (t.default or config.thorough)]
        hints = _left_out(dropped, targets, installed, thorough=True)
    else:
        hints = _left_out(known.values(), targets, installed, config.thorough)
    if config.keep:
        _make_folder(Path(config.keep))
    against = others[0].id if others else ""
    notes = (*found.broken, *hints)
    catalogs, patterns = first_catalogs([*found.built_in, *COUNTERPARTS]), patterns or ("*",)
    return Plan(
        config,
        known,
        patterns,
        targets,
        scenarios,
        against,
        python,
        old_python,
        project or Path.cwd(),
        old_project,
        notes,
        catalogs,
        counterparts,
    )


def _interpreter(config: Config) -> tuple[str, Callable[[str], bool]]:
    """Where --with builds an environment, it will have whatever is needed in that language."""
    installed: Callable[[str], bool] = environments.installed_here
    python = sys.executable
    if config.python:
        python, installed = environments.existing_environment(config.python)
    for pin in config.with_:
        if is_npm(pin) or pin.startswith("@"):
            environments.package_name(pin)  # Refuses a bad name before anything is built.
    built = set(map(is_npm, config.with_))
    return python, lambda package: is_npm(package) in built or installed(package)


def _check_languages(pins: Sequence[str], targets: Sequence[Target]) -> None:
    """A pin that reaches no worker would leave its user believing that it was tested."""
    for pin in pins:
        if all(target.on_node != is_npm(pin) for target in targets):
            fix = "Name a JavaScript target" if is_npm(pin) else "For npm, write npm:NAME@VERSION"
            raise InputError(f"{pin} is of another language than {targets[0].id}. {fix}.")


def _built(
    pins: Sequence[str], needed: Sequence[str], say: Echo, day: str = ""
) -> tuple[str, Path | None]:
    """The interpreter and the Node project that have the pins, for each language that has any."""
    python, project = "", None
    if own := list(filterfalse(is_npm, pins)):
        python = environments.built_environment(own, filterfalse(is_npm, needed), say, day)
    if own := list(filter(is_npm, pins)):
        project = built_project(own, filter(is_npm, needed), say, day)
    return python, project


def _using(pins: Sequence[str], targets: Iterable[Target], thorough: bool) -> tuple[str, ...]:
    """With no --target, pins select the targets whose main package is pinned."""
    names = set(map(package_name, pins))
    own = [t for t in targets if t.requires and not t.workaround_for]
    using = [t for t in own if package_name(t.requires[0]) in names]
    if not using:
        raise InputError(f"No target is built on {', '.join(pins)}. Name one with --target.")
    usual = [t for t in using if (t.default or thorough) and not t.missing]
    return tuple(target.id for target in usual or using)


def _left_out(
    known: Iterable[Target], chosen: list[Target], installed: Callable[[str], bool], thorough: bool
) -> list[str]:
    """The frameworks and the slow targets that have no row, with what would give them one."""
    known = [t for t in known if t.framework not in ONLY_WHEN_NAMED and not t.workaround_for]
    present = {target.framework for target in chosen}
    hints: dict[str, str] = {}
    # One line serves for all that need Node first, or that this project does not use at all.
    on_node = [t for t in known if t.on_node and t not in chosen and (t.default or thorough)]
    if on_node and (lack := find_node().lack):
        far, fix = on_node, lack
    else:
        far = [t for t in on_node if t.requires and not installed(package_name(t.requires[0]))]
        fix = f"they are not in node_modules, and `{COMMAND} list` says what each needs"
    if far:
        names = ", ".join(
            dict.fromkeys(t.id if t.framework in present else t.framework for t in far)
        )
        hints[""] = f"Rows in JavaScript were left out ({names}); {fix}"
    absent = {t.framework for t in far} - present
    known = [t for t in known if t not in far and not (t.on_node and t.framework in absent)]
    for target in known:
        usual = target.default and target.framework not in present
        wanted = usual or thorough
        if wanted and (lack := what_it_lacks(target, installed)):
            name = target.id if target.framework in present else target.framework
            # Some frameworks cannot be installed beside the others.
            apart = [
                f", or use run --with {shlex.quote(r)}"
                for r in absent_requirements(target, installed)
                if not target.on_node
            ]
            hints.setdefault(name, f"{name} was left out; {lack}{''.join(apart[:1])}")
    slow = [t.id for t in known if t not in chosen and not hints.keys() & {t.id, t.framework}]
    how = f"Run one with: {COMMAND} run --target NAME"
    return [*hints.values(), *([f"Not run by default: {', '.join(slow)}. {how}"] if slow else [])]


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--keep {folder} cannot be made: {error.strerror}.") from None
