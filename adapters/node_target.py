"""What the rows of JavaScript frameworks share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from resume_conformance import Target


def node_target(
    id_: str,
    file: str,
    summary: str,
    requires: Sequence[str] = (),
    also_report: Sequence[str] = (),
    **details: Any,
) -> Target:
    """`file` lies below this folder, and the packages are npm's."""
    return Target(
        id_,
        str(Path(__file__).parent / file),
        summary,
        requires=[f"npm:{package}" for package in requires],
        also_report=[f"npm:{package}" for package in also_report],
        **details,
    )
