"""Every fault of a sweep. A new one is a row here, and its action in `actions.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from resume_conformance.harness.sweep import actions
from resume_conformance.harness.sweep.actions import fail_with, kill, take_store_down
from resume_conformance.harness.sweep.race import race
from resume_conformance.harness.sweep.schedule import Step
from resume_conformance.reports.history import Scope

Place: TypeAlias = Literal["call", "write", "answer"]
# What the clean run says of a place.
Trait: TypeAlias = Literal[
    "effect",
    "repeatable",
    "read",
    "mail",
    "client waits",  # A server makes the call while its client waits.
    "after free text",  # The model has said something before it that it could word otherwise.
    "mergeable",  # It is a model's turn with tool calls, and so is the next.
    "host can change",
    "to store",
    "server",
    "more answers",
]


class Cause(NamedTuple):
    title: str
    advice: str


@dataclass(frozen=True)
class Fault:
    """Its `name` ends the id of its points, and `summary` has a gap for the place.

    Each of its `tries` is a run with those steps, and a point ends with the first that shows harm.
    A `quick` one is tried with --no-thorough too. `family` names it among what was checked, and
    `trigger` is its class in reports. `cause` is for harm that no fault without one has shown.
    Those of the lowest `rank` are the likeliest to find something, and run first.
    """

    name: str
    at: Place
    summary: str
    tries: list[list[Step]]
    family: str
    fits: Callable[[set[Trait]], object] = lambda traits: "read" not in traits
    trigger: str = "crash"
    quick: bool = False
    judges: Scope = "all"
    moves_time: bool = False
    rank: int = 2
    cause: Cause | None = None


def _over_http(traits: set[Trait]) -> bool:
    return not traits & {"read", "mail"}


def _may_have_a_key(traits: set[Trait]) -> bool:
    return "effect" in traits and "mail" not in traits


def _always(traits: set[Trait]) -> bool:
    return True


_BEFORE, _AFTER = Step("arrived", kill), Step("applied", kill)
_ERRORS = "lost responses and errors"
_RECOVERY_CRASHED = Cause(
    "A crash during the recovery does harm",
    "Make the recovery as safe as the first run: keep the job, its key and the answer saved until "
    "the response has come.",
)

FAULTS = [
    Fault(
        "before",
        "call",
        "Killed when {} has arrived and is not applied",
        [[_BEFORE]],
        "kills",
        _always,
        quick=True,
        rank=1,
    ),
    Fault(
        "after",
        "call",
        "Killed when {} is applied and not answered",
        [[_AFTER]],
        "kills",
        quick=True,
        rank=0,
    ),
    Fault(
        "lost-response",
        "call",
        "{} is applied, and its response is lost",
        [[Step("applied", actions.lose_response)]],
        _ERRORS,
        trigger="exception",
        rank=1,
    ),
    Fault(
        "500",
        "call",
        "{} is applied, and gets a 500",
        [[Step("applied", fail_with(500))]],
        _ERRORS,
        _over_http,
        trigger="exception",
    ),
    Fault(
        "503",
        "call",
        "{} is not applied, and gets a 503",
        [[Step("arrived", fail_with(503))]],
        _ERRORS,
        _always,
        trigger="exception",
    ),
    Fault(
        "429",
        "call",
        "{} is not applied, and gets a 429",
        [[Step("arrived", fail_with(429))]],
        _ERRORS,
        _over_http,
        trigger="exception",
        rank=3,
    ),
    Fault(
        "timeout",
        "call",
        "{} is applied, and its answer is held until the client gives up",
        [[Step("applied", actions.time_out)]],
        "time-outs",
        trigger="exception",
        moves_time=True,
        cause=Cause(
            "A time-out is taken to mean that nothing happened",
            "A call that timed out may have been applied. Send it again with the same key, and "
            "keep the step open until a response has come.",
        ),
    ),
    Fault(
        "outage",
        "call",
        "Every try of {} gets a 503, until the program gives up",
        [[Step("arrived", actions.outage)]],
        "outages",
        _always,
        trigger="exception",
        moves_time=True,
        cause=Cause(
            "An outage that outlasts the retries does harm",
            "When the retries run out, end with an error and keep what was saved. An outer retry "
            "must go on from the step that failed, and not from the start.",
        ),
    ),
    Fault(
        "sigterm",
        "call",
        "SIGTERM while {} is held, and SIGKILL after a grace period",
        [[Step("arrived", actions.terminate)], [Step("applied", actions.terminate)]],
        "SIGTERM",
        cause=Cause(
            "The shutdown after SIGTERM does harm",
            "Every deploy sends SIGTERM. Do not mark the job as done, or drop its state, in a "
            "`finally` block or a handler. Leave it as a crash would.",
        ),
    ),
    Fault(
        "client-gone",
        "call",
        "The client hangs up for good while {} is held",
        [[Step("arrived", actions.hang_up)], [Step("applied", actions.hang_up)]],
        "a client that hangs up",
        lambda traits: "client waits" in traits and "read" not in traits,
        trigger="exception",
        judges="all-or-none",
        cause=Cause(
            "The run stops halfway when its client hangs up",
            "Do the work in a task that outlives the request, or shield it from cancellation. A "
            "closed tab must not end it.",
        ),
    ),
    Fault(
        "before-twice",
        "call",
        "Killed when {} has arrived, and its recovery killed there too",
        [[_BEFORE, _BEFORE]],
        "a second kill in the recovery",
        cause=_RECOVERY_CRASHED,
        rank=3,
    ),
    Fault(
        "after-twice",
        "call",
        "Killed when {} is applied, and its recovery killed there too",
        [[_AFTER, _AFTER]],
        "a second kill in the recovery",
        cause=_RECOVERY_CRASHED,
        rank=3,
    ),
    Fault(
        "next-day",
        "call",
        "Killed when {} is applied, and recovered a day later",
        [[Step("applied", actions.kill_until_tomorrow)]],
        "a recovery on another day",
        _may_have_a_key,
        judges="repeats",
        moves_time=True,
        cause=Cause(
            "A later recovery sends another key or body",
            "Keep the date and time out of the key and the body, or save them before the first "
            "try and read them back in the recovery.",
        ),
    ),
    Fault(
        "new-host",
        "call",
        "Killed when {} is applied, and recovered on another host",
        [[Step("applied", actions.kill_and_move_host)]],
        "a recovery on another host",
        lambda traits: _may_have_a_key(traits) and "host can change" in traits,
        judges="repeats",
        cause=Cause(
            "A recovery on another host sends another key or body",
            "A new container has a new name. Keep the host's name out of the key and the body.",
        ),
        rank=3,
    ),
    Fault(
        "reworded",
        "call",
        "Killed when {} is applied, and the model then words its answer otherwise",
        [[Step("applied", actions.kill_and_reword)]],
        "a model that rewords",
        lambda traits: {"effect", "after free text"} <= traits,
        judges="repeats",
        cause=Cause(
            "The key or body is made from words that the model does not repeat",
            "Save the model's turn before you act on it, so that a recovery does not ask again. "
            "Make the key from the run's id and the step.",
        ),
    ),
    Fault(
        "merged",
        "call",
        "{} makes the next turn's tool calls too",
        [[Step("arrived", actions.merge_turns)]],
        "two turns' tool calls in one",
        lambda traits: "mergeable" in traits,
        trigger="fault",
        judges="counts",
        cause=Cause(
            "Several tool calls in one turn are mishandled",
            "Run, approve and save each tool call by itself, under a key of its own. Or forbid "
            "parallel tool calls in the request.",
        ),
    ),
    Fault(
        "parked",
        "answer",
        "The server is killed while the run waits for {}",
        [[Step("parked", actions.kill_servers)]],
        "a kill while parked",
        lambda traits: "server" in traits,
        trigger="pause",
        quick=True,
        rank=1,
    ),
    Fault(
        "duplicate",
        "answer",
        "{} comes again after the run has ended",
        [[Step("ended", actions.answer_again)]],
        "a repeated answer",
        trigger="extra reply",
        quick=True,
        rank=1,
    ),
    Fault(
        "stale",
        "answer",
        "{} comes again while the next question is open",
        [[Step("asks again", actions.answer_again)]],
        "an answer that comes late",
        lambda traits: "more answers" in traits,
        trigger="extra reply",
        quick=True,
        rank=1,
    ),
    Fault(
        "race",
        "answer",
        "Two processes give {} at once",
        [[Step("answering", race)]],
        "racing answers",
        trigger="extra reply",
        quick=True,
        rank=1,
    ),
    Fault(
        "before",
        "write",
        "Killed before {}",
        [[Step("write", kill)]],
        "kills",
    ),
    Fault(
        "after",
        "write",
        "Killed after {}",
        [[Step("written", kill)]],
        "kills",
    ),
    Fault(
        "store-down",
        "write",
        "The database is down at {}, or in the recovery from a kill there",
        [
            [Step("write", take_store_down)],
            [Step("write", kill), Step("next commit", take_store_down)],
            [Step("write", kill), Step("next connection", take_store_down)],
        ],
        "a database that goes down",
        lambda traits: "to store" in traits,
        trigger="bad store",
        cause=Cause(
            "A database that restarts does harm",
            "Connect again after a lost connection, as a pool that checks its connections does. "
            "Never take a failed read for an empty one, or a failed write for a finished run.",
        ),
    ),
]
