"""`list`: the targets, with what each lacks here, and the scenarios."""

import argparse
import shlex
from pathlib import Path

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.environments import existing_environment, installed_here
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.planning.plan import COMMAND
from resume_conformance.harness.planning.selection import absent_requirements, what_it_lacks
from resume_conformance.reports.text import printable
from resume_conformance.scenarios.catalog import SCENARIOS

_BY_NAME = "runs when named, or under --thorough"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--python", **OPTIONS["python"])


def main(args: argparse.Namespace) -> int:
    found = discover(Path.cwd())
    installed = existing_environment(args.python)[1] if args.python else installed_here
    targets = [target for target in found.targets.values() if target.framework != "control"]
    lines = ["Targets"]
    for target in targets:
        state = what_it_lacks(target, installed) or ("ready" if target.default else _BY_NAME)
        lines += [f"  {target.id:<30} {state}", f"  {'':<30} {target.summary}".rstrip()]
        if absent := absent_requirements(target, installed):
            # Some frameworks cannot be installed beside the others.
            apart = shlex.join([COMMAND, "run", "--target", target.id, "--with", absent[0]])
            lines.append(f"  {'':<30} In an environment of its own: {apart}")
    lines += ["", "Controls: the reference with one fault each. They run only when named."]
    lines += [f"  {t.id:<30} {t.summary}" for t in found.targets.values() if t not in targets]
    lines += ["", "Scenarios, and what each judges besides LV"]
    for scenario in SCENARIOS.values():
        summary = f"{scenario.summary} It {_BY_NAME}." if scenario.thorough else scenario.summary
        lines.append(f"  {scenario.id:<44} {' '.join(scenario.judges):<9} {summary}")
    print("\n".join(map(printable, [*lines, *found.broken])))
    return 0
