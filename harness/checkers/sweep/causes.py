"""Why a finding happened, where its history says more than its code, and the advice for that."""

import re
from collections.abc import Iterable

from resume_conformance.reports.codes import SWEEP_CODES
from resume_conformance.reports.results import Finding

_NAMED = 5
# Each cause's title and advice. A finding with no such cause has those of its code.
CAUSES = {
    "step-ran-again": (
        "A call that had finished was made again",
        "Save that the step has finished before the next one begins, and have each retry and "
        "recovery go on from there. If a framework keeps that state, it has run the step again.",
    ),
    "new-key-on-retry": (
        "A retry used a new key",
        "After an error or a time-out, the first try may have been applied. Retry with the same "
        "key, and never fall back to a fresh one.",
    ),
    "key-in-body": (
        "The key seems to be in the body",
        "If the service takes its key from that field, add this to the config: {}",
    ),
    "may-be-a-read": (
        "A JSON-RPC call with no key took effect twice",
        "Send an idempotency key made from the run's id and the step. Only if this method changes "
        'nothing, give it a route with contains = "{}" and effect = false.',
    ),
    "error-ignored": (
        "An error was swallowed, and its call never made",
        "Retry the call, or end with an error so that a recovery makes it. Do not go on, or mark "
        "the run as over, when a call has failed.",
    ),
    "stuck-after-error": (
        "After an error, the run could not go on",
        "Keep a run that has failed in a state from which its step can be tried again.",
    ),
    "waits-for-the-dead": (
        "After a crash, the program never ended",
        "Look for a lock or a lease that the dead process still holds. If it runs out by itself, "
        "give a deadline that is longer.",
    ),
    "fails-with-no-fault": (
        "It fails with no fault at all",
        "Mend this first, in the program, the command or the config. No fault has been tried.",
    ),
    "one-key-two-calls": (
        "Two different calls share a key",
        "Give each call a key of its own, made from the run's id and the step.",
    ),
    "field-of-the-attempt": (
        "A field that seems to name the attempt changed",
        "Save the value with the run. Only if the service does nothing with it but log it, add "
        "this to the route: {}",
    ),
    "left-pointing-elsewhere": (
        "A client was left pointing at another address",
        "That address is in a variable. To send this client to the mock, add to the config: {}",
    ),
    "undeclared-server": (
        "The guard refused a connection on this machine",
        "If that is a service, point its client at RESUME_SERVICE_URL. If it is a database that is "
        "only for tests, add this to the config: {}",
    ),
}
# A name chooses only the advice. It never excuses a difference.
NAMED_LIKE_A_KEY = re.compile(r"idempoten|dedup|client_?(request_?)?token", re.IGNORECASE)
NAMED_LIKE_A_TRACE = re.compile(r"trace|span|correlation|user.?agent", re.IGNORECASE)


def finding(
    code: str, message: str, *events: int, call: str = "", cause: str = "", line: str = ""
) -> Finding:
    """`line` goes into the advice, and makes the cause one of its own."""
    known = SWEEP_CODES[code]
    cause = cause or code
    advice = CAUSES[cause][1].format(line) if cause in CAUSES else SWEEP_CODES[cause].advice
    cause += "." + re.sub(r"\W+", "-", line).strip("-") if line else ""
    at = tuple(sorted(set(events) - {0}))
    return Finding(known.property, code, message, at, advice, cause=cause, call=call)


def title_of(cause: str) -> str:
    name = cause.partition(".")[0]
    return CAUSES[name][0] if name in CAUSES else SWEEP_CODES[name].title


def of_fields(fields: set[str]) -> dict[str, str]:
    """The cause and line for fields that differ, if their names suggest one."""
    if not all(map(NAMED_LIKE_A_TRACE.search, fields)):
        return {}
    names = ", ".join(f'"{name}"' for name in sorted(fields)[:_NAMED])
    return {"cause": "field-of-the-attempt", "line": f"varies = [{names}]"}


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = len(ordered) - _NAMED
    shown = (name if len(name) <= 200 else "a field with a long name" for name in ordered[:_NAMED])
    return ", ".join(shown) + (f" and {more} more" if more > 0 else "")
