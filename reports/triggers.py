"""What it took for harm to happen, in a word or two."""

from itertools import pairwise

from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import is_sweep
from resume_conformance.reports.results import Trial

# From the most ordinary to the rarest.
TRIGGERS = {
    "no fault": "with no fault at all",
    "crash": "after a crash",
    "pause": "after a pause for an answer",
    "exception": "after an exception",
    "late recovery": "after a recovery of a finished run",
    "extra reply": "after a repeated or racing reply",
    "extra start": "when a start is given twice",
    "race": "when two workers have one run",
    "breakpoint": "at a static breakpoint",
    "fork": "after a fork",
    "redeploy": "after a redeploy",
    "bad value": "after a step returns a bad value",
    "bad store": "with a damaged or missing store",
    "fault": "after a fault",
    "": "",
}
# Events of formats 1 and 2 have only their kind of fault. These are all that those formats had.
_STORED_KINDS = {
    "crash": """
        kill-on-entry kill-request-lost kill-during-call kill-after-call sigterm sigint
        kill-before-write kill-after-write recover-parked lagging-store kill-then-message""",
    "exception": """
        exception write-error router-error model-error stream-cut lost-response-error 500-error
        503-error 429-error""",
    "late recovery": "recover-finished",
    "extra reply": """
        racing-replies conflicting-replies duplicate-reply unaddressed-duplicate late-reply
        free-replies""",
    "race": "racing-threads slow-call",
    "fork": "fork fork-with-answer",
    "bad value": "invalid-state",
    "bad store": "reply-to-missing-run erase cut empty stateless",
    "redeploy": "redeploy-add redeploy-drop",
    "pause": "slow-store",
}


def rarity(trigger: str) -> int:
    return list(TRIGGERS).index(trigger)


def trigger_of(trial: Trial, seq: int) -> str:
    """The rarest fault in the run up to this event. It is empty if the history does not say."""
    seen = {trigger for trigger, _ in _triggers(trial, seq)}
    if faults := seen - {"pause"} or seen:
        return max(faults, key=rarity)
    return "no fault" if trial.history and not is_sweep(trial.target) else ""


def last_trigger(trial: Trial, seq: int) -> str:
    """The fault just before this event, which is the one that a finding's message names."""
    named = (t for t, event in _triggers(trial, seq) if t != "pause" or event.detail.get("cause"))
    return ["", *named][-1]


def _triggers(trial: Trial, seq: int) -> list[tuple[str, Event]]:
    seen: list[tuple[str, Event]] = []
    for before, event in pairwise(trial.history[: seq + 1]):
        if event.kind == "plan":
            seen.clear()
        elif event.kind in ("kill", "fault"):
            seen.append((_trigger(before, event), event))
    return seen


def _trigger(before: Event, event: Event) -> str:
    if (trigger := event.detail.get("trigger")) in tuple(TRIGGERS):
        return str(trigger)
    if event.kind == "kill" and "kind" not in event.detail:
        return "pause" if before.kind == "outcome" else "crash"
    kind = event.detail.get("kind")
    return next((name for name, kinds in _STORED_KINDS.items() if kind in kinds.split()), "fault")
