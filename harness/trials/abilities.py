"""What an adapter can do, worked out from its worker's description of it."""

from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.worker.messages import Description
from resume_conformance.scenarios.abilities import ABILITIES, Ability

_FROM_METHOD: dict[Ability, str] = {
    "questions": "reply",
    "unaddressed-reply": "reply_unaddressed",
    "fork": "fork",
    "fork-with-answer": "fork_with_answer",
    "damage-store": "damage_store",
    "breakpoint": "release",
}
_FROM_AGENT_METHOD: dict[Ability, str] = {
    "questions": "decide",
    "kill-in-step": "recover",
    "new-message": "send_message",
    "fork": "fork",
    "damage-store": "damage_store",
    "breakpoint": "release",
}
_BY_DEFAULT: tuple[Ability, ...] = ("kill-in-step", "copy-store", "erase-store", "repeated-replies")


def all_lacks(adapter: Description) -> dict[Ability, str]:
    """Each ability that it lacks, with its own reason or ours."""
    for ability in (*adapter.supports, *adapter.lacks):
        if ability not in ABILITIES:
            raise TrialError(
                f"{adapter.name} names the unknown ability {ability!r}. "
                f"In `supports` and `lacks`, use: {', '.join(ABILITIES)}."
            )
    return {ability: why for ability in ABILITIES if (why := _why_lacking(adapter, ability))}


def is_ours(reason: str) -> bool:
    """An adapter's own reason speaks of the framework, and so says more."""
    return reason.startswith("the adapter")


def _why_lacking(adapter: Description, ability: Ability) -> str:
    if ability in adapter.lacks:
        return adapter.lacks[ability] or "the adapter gives no reason"
    methods = _FROM_AGENT_METHOD if adapter.kind == "agent" else _FROM_METHOD
    if method := methods.get(ability):
        return "" if method in adapter.operations else f"the adapter has no `{method}` method"
    if ability in _BY_DEFAULT or ability in adapter.supports:
        return ""
    return f"the adapter's `supports` does not list {ability!r} ({ABILITIES[ability]})"
