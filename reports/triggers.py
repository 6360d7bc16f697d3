"""What it took for harm to happen, in a word or two."""

from fnmatch import fnmatchcase
from itertools import pairwise

from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import is_sweep
from resume_conformance.reports.results import Trial

# From the most ordinary to the rarest. Each has its words, and globs for its kinds of fault.
# A kind that none of them matches is only "a fault".
TRIGGERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "no fault": ("with no fault at all", ()),
    "crash": ("after a crash", ("kill*", "sig*", "recover-*", "lagging-store", "new-message")),
    "pause": ("after a pause for an answer", ("slow-store",)),
    "exception": (
        "after an exception",
        ("*exception", "*-error", "*-fails", "*-raises", "stream-cut"),
    ),
    "extra reply": ("after a repeated or racing reply", ("*-reply", "*-replies", "*duplicate")),
    "race": ("when two workers have one run", ("slow-call", "racing-threads")),
    "fork": ("after a fork", ("fork*",)),
    "redeploy": ("after a redeploy", ("redeploy*",)),
    "bad value": ("after a step returns a bad value", ("invalid-state",)),
    "bad store": (
        "with a damaged or missing store",
        ("erase", "cut", "empty", "stateless", "reply-to-missing-run"),
    ),
    "fault": ("after a fault", ("*",)),
    "": ("", ()),
}


def rarity(trigger: str) -> int:
    return list(TRIGGERS).index(trigger)


def trigger_of(trial: Trial, seq: int) -> str:
    """The rarest fault in the run up to this event. It is empty if the history does not say."""
    seen: set[str] = set()
    for before, event in pairwise(trial.history[: seq + 1]):
        if event.kind == "plan":
            seen.clear()
        elif event.kind in ("kill", "fault"):
            seen.add(_trigger(before, event))
    if faults := seen - {"pause"} or seen:
        return max(faults, key=rarity)
    return "no fault" if trial.history and not is_sweep(trial.target) else ""


def _trigger(before: Event, event: Event) -> str:
    if event.kind == "kill" and "kind" not in event.detail:
        return "pause" if before.kind == "outcome" else "crash"
    kind = str(event.detail.get("kind"))
    return next(
        name
        for name, (_, globs) in TRIGGERS.items()
        if any(fnmatchcase(kind, glob) for glob in globs)
    )
