"""Reading and writing `results.json`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import encode_json, load_json
from resume_conformance.reports.harm import with_harms
from resume_conformance.reports.results import FORMAT, Results
from resume_conformance.reports.text import printable

FILE_NAME = "results.json"
LIMIT_BYTES = 1 << 30


def encode_results(results: Results) -> bytes:
    # Results that were read from an older format have the newest fields by now.
    return encode_json(replace(results, format=FORMAT)) + b"\n"


def load_results(path: Path) -> Results:
    """`path` is a results file, or the report folder that holds one."""
    with suppress(OSError):  # Reading says what is wrong.
        if path.is_dir():
            path = path / FILE_NAME
    results = load_json(path, Results, limit_bytes=LIMIT_BYTES, newest_format=FORMAT)
    for place, cause in _contradictions(results):
        raise InputError(f"{path}, at {place}: {printable(cause)}.")
    return replace(results, trials=tuple(map(with_harms, results.trials)))


def _contradictions(results: Results) -> Iterator[tuple[str, str]]:
    scenarios_of: dict[str, set[str]] = {}
    for index, target in enumerate(results.targets):
        if target.id in scenarios_of:
            yield f"$.targets[{index}]", f"the target {target.id} stands twice"
        scenarios_of[target.id] = set()
    for index, trial in enumerate(results.trials):
        place = f"$.trials[{index}]"
        if trial.target not in scenarios_of:
            yield place, f"the target {trial.target} is not among $.targets"
        elif trial.scenario in scenarios_of[trial.target]:
            yield place, f"{trial.scenario} on {trial.target} stands twice"
        else:
            scenarios_of[trial.target].add(trial.scenario)
