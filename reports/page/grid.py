"""A sweep's points, laid out by place and fault. Both are read from their ids."""

import re
from dataclasses import dataclass

from resume_conformance.reports.matrix import Row
from resume_conformance.reports.results import Trial


@dataclass(frozen=True, slots=True)
class Grid:
    """`places` has each place's title, and its trials by fault."""

    title: str
    faults: list[str]
    places: list[tuple[str, dict[str, Trial]]]


def grids(row: Row) -> list[Grid]:
    """One for each kind of place, since each kind has faults of its own."""
    kinds: dict[str, dict[str, dict[str, Trial]]] = {}
    for trial in row.trials:
        place, _, fault = trial.scenario.rpartition("/")
        if fault == "clean":
            place = f"{place}/clean".lstrip("/")
        kinds.setdefault(_kind(place), {}).setdefault(place, {})[fault] = trial
    return [
        Grid(
            title,
            list(dict.fromkeys(fault for trials in places.values() for fault in trials)),
            [(_title(place, trials), trials) for place, trials in places.items()],
        )
        for title, places in kinds.items()
    ]


def _kind(place: str) -> str:
    kinds = {
        r"clean|": "With no fault",
        r"write-\d+": "Writes",
        r"model-\d+": "The model's turns",
        r"reply(-\d+)?|reject": "Answers",
    }
    name = place.removeprefix("reject/")
    return next((kind for form, kind in kinds.items() if re.fullmatch(form, name)), "Calls")


def _title(place: str, trials: dict[str, Trial]) -> str:
    """A call's own name, such as POST /emails, where its id was made from that."""
    name = place.removeprefix("reject/")
    stem, dot, number = name.partition(".")
    history = next(iter(trials.values())).history
    steps = dict.fromkeys(event.step for event in history if event.kind == "request")
    alike = (
        step
        for step in steps
        if re.sub(r"[\W_]+", "-", re.sub(r" [^/ ]+/", " /", step.lower())).strip("-") == stem
    )
    title = f"{step} #{number}" if (step := next(alike, "")) and dot else step or name
    return title if name == place else f"{title}, after a no"
