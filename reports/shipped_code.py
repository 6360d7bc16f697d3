"""The recipes and reproductions in the installed package, by their paths in this project."""

import re
from pathlib import Path

from resume_conformance.reports.standing import Standing

_PACKAGE = Path(__file__).parent.parent
# Paths come from results, which anyone may have written, so no other file can be named.
_RECIPE = re.compile(r"adapters/\w+/\w*recipe\w*\.py", re.ASCII)
_REPRODUCTION = re.compile(r"examples/reproductions/\w+\.(py|mjs)", re.ASCII)


def shipped_file(path: str) -> Path | None:
    if not (len(path) < 200 and (_RECIPE.fullmatch(path) or _REPRODUCTION.fullmatch(path))):
        return None
    file = _PACKAGE / path.removeprefix("examples/")
    return file.resolve() if file.is_file() else None


def shipped_code(path: str) -> str:
    file = shipped_file(path)
    return file.read_text(encoding="utf-8") if file else ""


def recipes_of(standing: Standing) -> list[str]:
    """The files that a workaround's target tells its user to copy."""
    paths = _RECIPE.findall(" ".join(standing.user_must)) if standing.workaround_for else []
    return list(filter(shipped_file, dict.fromkeys(paths)))
