"""For each target, an SVG badge and a shields.io endpoint file that say the same."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from html import escape

from resume_conformance.reports.matrix import Row, is_parked, rows_of
from resume_conformance.reports.results import PROPERTIES, Results
from resume_conformance.reports.text import counted, printable, versions_text

_RED, _GREEN, _AMBER, _GREY = "c62828", "2e7d32", "9a6700", "6e7781"
_CHARACTER_WIDTH = 6.6
_MARGIN = 6


def badge_name(target: str) -> str:
    """A file name that depends on this id alone, and that no other id has in any letter case."""
    if re.fullmatch(r"[a-z0-9-]{1,60}/[a-z0-9-]{1,60}", target):
        return target.replace("/", "_")
    readable = re.sub(r"[^a-z0-9.-]+", "_", target.lower())[:80].strip("._-")
    digest = sha256(target.encode(errors="surrogatepass")).hexdigest()[:12]
    return f"{readable or 'target'}.{digest}"


def badge_files(results: Results) -> Iterator[tuple[str, bytes]]:
    for row in rows_of(results):
        label = printable(f"resume: {row.target.id}")
        message, color = _verdict(row) if results.complete else ("incomplete", _GREY)
        noun = "unfinished thread" if is_parked(row.target.id) else "trial"
        scope = [counted(len(row.trials), noun), versions_text(row.target.versions)]
        title = printable(f"{label}: {message} ({', '.join(filter(None, scope))})")
        endpoint = {"schemaVersion": 1, "label": label, "message": message, "color": color}
        name = badge_name(row.target.id)
        yield f"{name}.svg", _svg(label, message, color, title).encode()
        yield f"{name}.json", json.dumps(endpoint).encode() + b"\n"


def _verdict(row: Row) -> tuple[str, str]:
    if is_parked(row.target.id):
        threads = Counter(trial.verdicts.get("LV") for trial in row.trials)
        if threads["fail"]:
            return f"{threads['fail']} stranded", _RED
        unknown = threads.total() - threads["pass"]
        return (f"{unknown} unknown", _AMBER) if unknown else ("none stranded", _GREEN)
    verdicts = [cell.verdict for cell in row.cells.values()]
    if failed := [name for name, cell in row.cells.items() if cell.verdict == "fail"]:
        return f"fails {' '.join(failed)}", _RED
    if "error" in verdicts:
        return "error", _GREY
    if "pass" not in verdicts:
        return "not judged", _GREY
    message = f"passes {verdicts.count('pass')} of {len(PROPERTIES)}"
    if "unknown" in verdicts:
        return f"{message}, {verdicts.count('unknown')} unknown", _AMBER
    return message, _GREEN


def _svg(label: str, message: str, color: str, title: str) -> str:
    left, right = (round(len(text) * _CHARACTER_WIDTH) + 2 * _MARGIN for text in (label, message))
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img">
  <title>{escape(title)}</title>
  <clipPath id="round"><rect width="{left + right}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#round)">
    <rect width="{left}" height="20" fill="#444"/>
    <rect x="{left}" width="{right}" height="20" fill="#{color}"/>
  </g>
  <g fill="#fff" font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="11">
    <text x="{_MARGIN}" y="14" textLength="{left - 2 * _MARGIN}">{escape(label)}</text>
    <text x="{left + _MARGIN}" y="14" textLength="{right - 2 * _MARGIN}">{message}</text>
  </g>
</svg>
"""
