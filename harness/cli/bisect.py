"""`bisect`: finds the release at which a trial's verdict changed."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from resume_conformance.harness.bisection import wording
from resume_conformance.harness.bisection.releases import Release, parse_ends, releases_between
from resume_conformance.harness.bisection.search import Skipped, Tested, neighbours
from resume_conformance.harness.bisection.tester import Tester
from resume_conformance.harness.explore.saved import load_scenario
from resume_conformance.harness.planning.config import Config, resolve_config
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.environments import package_name
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.planning.selection import matching
from resume_conformance.harness.recording.publish import results_of
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.merge import merge
from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.text import printable
from resume_conformance.scenarios.catalog import SCENARIOS

_SHARED = ("out", "isolation", "deadline", "keep")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="PACKAGE==OLD", help="the older release, or npm:PACKAGE@OLD")
    parser.add_argument("new", metavar="PACKAGE==NEW", help="the newer release, or npm:PACKAGE@NEW")
    parser.add_argument("--target", required=True, metavar="T", help="the id of a target")
    parser.add_argument(
        "--scenario", required=True, metavar="S", help="the id of a scenario, or a saved one's file"
    )
    parser.add_argument("--repeat", metavar="N", help="tries on each release (default: 5)")
    parser.add_argument(
        "--with", action="append", metavar="REQUIREMENT", help="also install this in each release"
    )
    for name in _SHARED:
        parser.add_argument(f"--{name}", dest=name, **OPTIONS[name])
    parser.add_argument("-v", action="store_true", help="show each history as it happens")


def main(args: argparse.Namespace) -> int:
    ends = parse_ends(args.old, args.new)
    config = _config(args, ends[0].package)
    tester = _tester(args, config)
    check_writable(Path(config.out))
    releases = releases_between(*ends)
    _say(wording.opening(releases))
    tries = 0
    # A race that shows late casts doubt on the releases before it, so the search starts again.
    while tries < tester.tries:
        tries = tester.tries
        before, after = first, last = _end(tester, releases[0]), _end(tester, releases[-1])
        if first.verdicts != last.verdicts:
            before, after = neighbours(releases, first, last, tester.test)
    parts = [(str(each.release), results_of([each.row], [each.trial])) for each in (before, after)]
    write_reports(merge(parts), Path(config.out))
    _say(["", f"Both releases are side by side in {Path(config.out) / 'index.html'}"])
    if before.verdicts == after.verdicts:
        same = f"{first.release} and {last.release} agree: {wording.verdicts(first)}."
        _say([f"{same} Choose releases that differ, or raise --repeat if it is a rare race."])
        return 1
    skipped = [each for each in releases if isinstance(tester.results.get(each), Skipped)]
    _say(wording.conclusion(before, after, last, skipped))
    return 0


def _config(args: argparse.Namespace, package: str) -> Config:
    given = {name: vars(args)[name] for name in (*_SHARED, "repeat", "with")}
    if package in map(package_name, given["with"] or ()):
        raise InputError(f"--with names {package}, whose version bisect chooses. Leave it out.")
    target = _only(matching(args.target, discover(Path.cwd()).targets, "target"), "target")
    config = resolve_config(given, Path.cwd())
    # What pyproject.toml says of the run's selection and environment does not apply.
    return replace(
        config,
        target=(target,),
        with_=tuple(given["with"] or ()),
        scenario=(),
        against="",
        langgraph_saver="",
        python="",
        upgrade_from=(),
    )


def _tester(args: argparse.Namespace, config: Config) -> Tester:
    verb: Sequence[str]
    if args.scenario.lower().endswith(".json") or Path(args.scenario).is_file():
        scenario, verb, more = load_scenario(Path(args.scenario)), ["replay", args.scenario], []
    else:
        scenario = SCENARIOS[_only(matching(args.scenario, SCENARIOS, "scenario"), "scenario")]
        verb, more = ["run"], ["--scenario", scenario.id]

    def show(result: Tested | Skipped) -> None:
        _say([wording.progress(result)])

    return Tester(config, scenario, verb, more, show, print if args.v else None)


def _only(ids: Sequence[str], noun: str) -> str:
    if len(ids) > 1:
        raise InputError(f"bisect takes one {noun}. Name it in full, as in --{noun} {ids[0]}.")
    return ids[0]


def _end(tester: Tester, release: Release) -> Tested:
    result = tester.test(release)
    if isinstance(result, Skipped):
        raise InputError(f"{release} cannot be tested, as said above. Choose a release near it.")
    return result


def _say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line), flush=True)
