"""`new-adapter`: writes an installable package with a working adapter."""

import argparse
import shlex
from pathlib import Path

from resume_conformance.harness.planning.discovery import installed_frameworks
from resume_conformance.harness.scaffold.package import checked_name, write_package
from resume_conformance.reports.text import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="the framework's name",
    )
    parser.add_argument(
        "--agent", action="store_true", help="for a tool-calling agent, in place of a graph"
    )
    parser.add_argument("--js", action="store_true", help="in JavaScript, as a Node project")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="a new folder for the package (default: ./resume-conformance-NAME)",
    )


def main(args: argparse.Namespace) -> int:
    name = checked_name(args.name, installed_frameworks())
    folder = args.out or Path(f"resume-conformance-{name}")
    write_package(name, folder, args.agent, args.js)
    # Without a slash, pip would take the folder's name for a package's.
    place = shlex.quote(str(folder) if folder.is_absolute() else f"./{folder}")
    print(
        f"Wrote {printable(str(folder))}/. Try it in this environment:\n\n"
        f"  {'cd' if args.js else 'python -m pip install -e'} {printable(place)}\n"
        f"  resume-conformance run --target {name}\n\n"
        f"It drives a sample {'agent' if args.agent else 'engine'}. "
        "Its README says how to put your framework in its place."
    )
    return 0
