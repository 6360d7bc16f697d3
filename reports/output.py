"""The report folder."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from resume_conformance.reports.badges import badge_files
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import check_replaceable, collector_paused, write_together
from resume_conformance.reports.junit import render_junit
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.page.render import render_page
from resume_conformance.reports.results import Results
from resume_conformance.reports.results_file import FILE_NAME, encode_results

# How each file begins, in every release. A file that does not is the user's own.
_OPENINGS = {
    FILE_NAME: rb'\{\s*"format":\s*\d+,\s*"targets":',
    "matrix.md": rb"## Resume conformance\r?\n",
    "index.html": rb'(?s)<!doctype html>.*<link rel="icon" href="data:,">\s*('
    rb'<meta name="generator" content="resume-conformance">'
    rb"|<title>(Resume conformance|Crash sweep of your program)</title>)",
    "junit.xml": rb'(<\?xml.*\s*)?<testsuites name="resume-conformance"',
}
_BADGES = "badges"
_BADGE_OPENING = rb'<svg .*\s*<title>resume: |\{"schemaVersion": 1, "label": "resume: '


def check_writable(folder: Path) -> None:
    """Refuse a folder that could not take a report. It creates nothing."""
    try:
        for wanted in (folder, folder / _BADGES):
            nearest = next(filter(_is_there, (wanted, *wanted.parents)))
            with tempfile.TemporaryFile(dir=nearest):
                pass
        blocked = [name for name in _OPENINGS if (folder / name).is_dir()]
    except OSError as error:
        raise InputError(
            f"Cannot write the report to {folder}: {error.strerror}. Choose another --out."
        ) from error
    if blocked:
        raise InputError(f"{folder / blocked[0]} is a folder. Move it, or choose another --out.")
    for name in _OPENINGS:
        _check_ours(folder, name)


def _check_ours(folder: Path, name: str) -> None:
    opening = _OPENINGS.get(name, _BADGE_OPENING)
    check_replaceable(folder / name, re.compile(opening))


def _is_there(path: Path) -> bool:
    # From Python 3.14 on, `exists` also hides errors such as a name that is too long.
    try:
        path.lstat()
    except FileNotFoundError:
        return False
    return True


@collector_paused()
def write_reports(results: Results, folder: Path) -> None:
    """Replace the report in `folder`, and touch nothing else there."""

    def checked() -> Iterator[tuple[Path, bytes]]:
        for name, data in _files(results):
            _check_ours(folder, name)
            yield folder / name, data

    write_together(checked())


def _files(results: Results) -> Iterator[tuple[str, bytes]]:
    yield FILE_NAME, encode_results(results)
    yield "matrix.md", render_markdown(results).encode()
    yield "index.html", render_page(results)
    yield "junit.xml", render_junit(results)
    for name, data in badge_files(results):
        yield f"{_BADGES}/{name}", data
