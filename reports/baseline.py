"""The baseline: the verdicts that a project expects, and how a run brings them up to date."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from resume_conformance.reports.baseline_format import (
    FORMAT,
    Baseline,
    Entry,
    TargetBaseline,
    encode_baseline,
    parse_baseline,
)
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import read_json_text, write_atomically
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.results import PROPERTIES, Property, Results, Trial
from resume_conformance.reports.text import printable

__all__ = ["Baseline", "baseline_of", "load_baseline", "spelling_in", "update_baseline"]

LIMIT_BYTES = 32 << 20


def load_baseline(path: Path) -> Baseline:
    if not os.path.lexists(path):
        raise InputError(f"The baseline {path} does not exist. Create it with --update-baseline.")
    return parse_baseline(path, read_json_text(path, limit_bytes=LIMIT_BYTES, newest_format=FORMAT))


def baseline_of(results: Results) -> Baseline:
    return _updated(Baseline(), results, None)


def update_baseline(
    path: Path, results: Results, selected: Callable[[str, str], bool] | None = None
) -> None:
    """Record the run's verdicts, and keep all other entries and every reason.

    With `selected`, a target that ran also loses the selected entries that have no trial now.
    """
    refusal = f"{path} was not updated"
    if not results.complete or not results.trials:
        raise InputError(f"{refusal}: the run is incomplete. Let it finish.")
    for trial in results.trials:
        if "error" in trial.verdicts.values():
            where = printable(f"{trial.scenario} on {trial.target}")
            raise InputError(f"{refusal}: {where} ended in error. Mend that, or leave it out.")
    with _turn_to_update(path):
        old = load_baseline(path) if path.exists() else Baseline()
        write_atomically(path, encode_baseline(_updated(old, results, selected)))


def spelling_in(known: Iterable[str], name: str) -> str | None:
    """How `known` spells `name`, letter case aside."""
    if name in known:
        return name
    return next((other for other in known if other.casefold() == name.casefold()), None)


def _updated(
    old: Baseline, results: Results, selected: Callable[[str, str], bool] | None
) -> Baseline:
    targets = dict(old.targets)
    for row in rows_of(results):
        if not row.trials:
            continue
        name = row.target.id
        before = targets.pop(spelling_in(old.targets, name) or name, TargetBaseline()).trials
        entries = {
            scenario: entry
            for scenario, entry in before.items()
            if not (selected and selected(name, scenario))
        }
        for trial in row.trials:
            scenario = spelling_in(before, trial.scenario) or trial.scenario
            entries.pop(scenario, None)
            entries[trial.scenario] = _entry(trial, before.get(scenario, Entry()))
        targets[name] = TargetBaseline(row.target.versions, entries)
    # An update of only a part has not recorded all that is new, so the rest must stay new.
    whole = sum(len(target.trials) for target in targets.values()) == len(results.trials)
    return Baseline(targets, results.catalog if whole else min(old.catalog, results.catalog))


def _entry(trial: Trial, old: Entry) -> Entry:
    # A lucky run does not show that a race is gone. Only the user takes a mark away.
    marked = tuple(name for name in PROPERTIES if old.varies_in(name) or _varied(trial, name))
    # Results of format 1 do not say which properties varied.
    all_marked = (trial.intermittent or trial.unconfirmed) and not trial.varied
    entry = replace(old, intermittent=old.intermittent is True or all_marked or marked or False)
    verdicts = trial.verdicts | {
        name: "fail"
        for name, verdict in trial.verdicts.items()
        if verdict == "pass" and old.varies_in(name) and old.verdicts.get(name) == "fail"
    }
    steady = {p: codes for p, codes in trial.shown().findings.items() if not entry.varies_in(p)}
    return replace(entry, verdicts=verdicts, findings=steady)


def _varied(trial: Trial, name: Property) -> bool:
    return len({(each.verdicts.get(name), each.findings.get(name)) for each in trial.varied}) > 1


@contextmanager
def _turn_to_update(path: Path) -> Iterator[None]:
    """Runs that update one file at once take turns. Locking its folder leaves no lock file."""
    import fcntl  # Not on Windows, where results can still be compared.

    folder = Path(os.path.realpath(path)).parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
