"""`new-adapter`: writes an installable package with a working adapter."""

import argparse
from pathlib import Path

from resume_conformance.harness.planning.discovery import installed_frameworks
from resume_conformance.harness.scaffold.package import checked_name, write_package


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="NAME",
        help="the framework's name; the package is written to ./resume-conformance-NAME",
    )


def main(args: argparse.Namespace) -> int:
    name = checked_name(args.name, installed_frameworks())
    folder = write_package(name, Path.cwd()).name
    print(
        f"Wrote {folder}/. Try it in this environment:\n\n"
        f"  python -m pip install -e ./{folder}\n"
        f"  resume-conformance run --target {name}\n\n"
        "It drives a sample engine. Its README says how to put your framework in its place."
    )
    return 0
