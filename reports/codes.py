"""Every kind of finding, for trials and for sweeps."""

from typing import NamedTuple

from resume_conformance.reports.results import Harm, Property


class Code(NamedTuple):
    """`advice` is what is shown where no known cause has better."""

    property: Property
    harm: Harm
    title: str
    advice: str


TRIAL_CODES = {
    "step-repeated": Code(
        "PC",
        "repeated-work",
        "A finished step ran again",
        "Use a mode that saves after every step, or make each step safe to repeat.",
    ),
    "state-lost": Code(
        "PC",
        "changed-data",
        "A later step did not see what a finished one wrote",
        "Keep what later steps need in a store of your own, under the run's id.",
    ),
    "effect-doubled": Code(
        "EO",
        "twice",
        "A call took effect twice",
        "Derive idempotency keys from the run's id, not from state that a step made.",
    ),
    "call-repeated": Code(
        "EO",
        "repeated-request",
        "A finished call was sent again",
        "Send an idempotency key with every call, to a service that honours it.",
    ),
    "effect-missing": Code(
        "EO",
        "lost",
        "The run claimed success without a call",
        "Confirm each call with the service before you treat the run as done.",
    ),
    "fork-answer-ignored": Code(
        "FD",
        "unapproved",
        "A fork did not use its own answer",
        "Do not fork this framework's runs; start a new one from the saved state instead.",
    ),
    "fork-token-changed": Code(
        "FD",
        "unapproved",
        "A fork acted on a new draft",
        "Do not fork this framework's runs; start a new one from the saved state instead.",
    ),
    "forks-differ": Code(
        "FD",
        "changed-data",
        "Equal forks ended differently",
        "Do not fork this framework's runs; start a new one from the saved state instead.",
    ),
    "invalid-seen": Code(
        "CV",
        "changed-data",
        "A value that breaks the schema got through",
        "Validate what a step returns inside that step.",
    ),
    "store-rejected": Code(
        "CV",
        "lost",
        "The run could not load its own store",
        "Validate what a step returns inside it, and keep old fields in the schema.",
    ),
    "value-changed": Code(
        "CV",
        "changed-data",
        "A value came back changed",
        "Keep only JSON types in the state, and convert at the edges of each step.",
    ),
    "value-dropped": Code(
        "CV",
        "changed-data",
        "A value was silently not saved",
        "Keep only JSON types in the state, and watch the logs for skipped saves.",
    ),
    "default-missing": Code(
        "CV",
        "changed-data",
        "A new field did not get its default",
        "Read a new field with a fallback until the older runs have ended.",
    ),
    "silent-restart": Code(
        "CV",
        "lost",
        "The run silently started again",
        "Check that the run's checkpoint exists and loads before you resume it.",
    ),
    "damage-unnoticed": Code(
        "CV",
        "lost",
        "A damaged store was used without an error",
        "Check that the run's checkpoint exists and loads before you resume it.",
    ),
    "unanswered-entry": Code(
        "CO",
        "unapproved",
        "A step ran without its answer",
        "Check for the answer at the top of the step that needs it.",
    ),
    "answer-strayed": Code(
        "CO",
        "unapproved",
        "An answer reached another question",
        "Put the question's id in each answer, and check it before you resume.",
    ),
    "draft-swapped": Code(
        "CO",
        "unapproved",
        "A step acted on something other than what was approved",
        "Put the draft's id in the answer, and compare it in the step that acts.",
    ),
    "consumed-twice": Code(
        "CO",
        "repeated-request",
        "One answer was acted on twice",
        "Let one reply through for each question, with a unique key in a database of your own.",
    ),
    "answer-replaced": Code(
        "CO",
        "changed-data",
        "An answer was replaced after it was acted on",
        "Let one reply through for each question, with a unique key in a database of your own.",
    ),
    "answer-lost": Code(
        "CO",
        "lost",
        "An answer was lost",
        "Save each answer yourself before you hand it over, and replay it on recovery.",
    ),
    "copies-differ": Code(
        "RD",
        "repeated-work",
        "Two copies of a store recovered differently",
        "Do not rely on where recovery begins: make every step safe to repeat.",
    ),
    "refused": Code(
        "LV",
        "lost",
        "The run could not go on",
        "Alert on this error, and keep enough outside the run to finish it by hand.",
    ),
    "still-waiting": Code(
        "LV",
        "lost",
        "The run still waits for an answer that it has had",
        "Save each answer yourself, and give it again if the run asks again.",
    ),
    "hung": Code("LV", "lost", "The run hung", "Put a timeout around recovery, and alert on it."),
    "false-finish": Code(
        "LV",
        "lost",
        "The run claimed success with work left undone",
        "Check the result for every step's work before you treat the run as done.",
    ),
    "no-refusal": Code(
        "LV",
        "lost",
        "The run went on though its store was gone",
        "Check that the run's checkpoint exists and loads before you resume it.",
    ),
    "rejected-ran": Code(
        "CO",
        "unapproved",
        "A tool ran though its answer was no",
        "Save each answer yourself, under the call's id, and check it at the top of the tool.",
    ),
    "arguments-broken": Code(
        "EO",
        "changed-data",
        "A tool ran with arguments that the model never finished",
        "Run no tool from a streamed answer that has no finish reason, or do not stream.",
    ),
    "history-refused": Code(
        "LV",
        "lost",
        "The saved messages are refused by the model's API",
        "Before you send a saved history, run each tool call that has no result, or give it one.",
    ),
}

# A sweep's advice is for the author of the program, so a code that both have is worded twice.
SWEEP_CODES = {
    "no-key": Code(
        "EO",
        "twice",
        "A call with no idempotency key took effect twice",
        "Send an idempotency key made from the run's id and the step. If the service takes its "
        "key from another header or a field, or a repeat does no harm, "
        "set key-header, key-field or repeatable in the config.",
    ),
    "key-changed": Code(
        "EO",
        "twice",
        "A call took effect twice, under a new key",
        "Make the key from something that outlives a crash: the run's id, or a value that an "
        "earlier step saved. A key made inside the step, or by the SDK, is new each time.",
    ),
    "started-over": Code(
        "EO",
        "twice",
        "The recovery began again, and repeated a finished call",
        "Have the recovery go on from the saved state: in LangGraph, invoke(None, config), since "
        "input starts the graph again. Where it has to begin anew, make keys from the run's id.",
    ),
    "keys-ignored": Code(
        "EO",
        "twice",
        "A call took effect twice, on a route that ignores keys",
        "No key can protect this call. Accept the repeat and mark the route as repeatable, or "
        "move to an API that takes a key.",
    ),
    "key-reused": Code(
        "EO",
        "changed-data",
        "One key came with two bodies",
        "Send the same request with the same key: save what varies, such as a time or a model's "
        "text, in an earlier step. Give different calls different keys.",
    ),
    "effect-lost": Code(
        "EO",
        "lost",
        "The run ended without an error, and an effect is missing",
        "Send first, with an idempotency key, and mark the step as done only after the response.",
    ),
    "effect-unexpected": Code(
        "EO",
        "other",
        "A call took effect that no clean run makes",
        "If the recovery is meant to make this call, mark its route as repeatable in the config.",
    ),
    "answer-lost": Code(
        "CO",
        "lost",
        "An answer was lost",
        "Save the answer before acting on it, and have the recovery go on from it.",
    ),
    "consumed-twice": Code(
        "CO",
        "twice",
        "One answer was acted on twice",
        "Claim the answer in one atomic write, such as an insert under a unique key, or give each"
        " call after it a key that both replies share.",
    ),
    "unanswered": Code(
        "CO",
        "unapproved",
        "A call that needs an answer was made without one",
        "Have the recovery leave a run alone while it waits for an answer.",
    ),
    "recovery-failed": Code(
        "LV",
        "lost",
        "The recovery ended with an error",
        "The recovery must cope with whatever a crash leaves: nothing saved yet, a file that is "
        "half written, a stale lock.",
    ),
    "never-ends": Code(
        "LV",
        "lost",
        "The program never ended",
        "Look for a lock or a lease that the dead process still holds. If the program is only "
        "slow, raise the deadline.",
    ),
    "reply-failed": Code(
        "LV",
        "lost",
        "The reply ended with an error",
        "One answer must get through, whatever came before it or comes with it.",
    ),
    "body-too-large": Code(
        "LV",
        "other",
        "A request's body is past the limit",
        "Send a smaller body when the program is under test.",
    ),
    "connection-blocked": Code(
        "LV",
        "other",
        "The guard refused a connection",
        "Point that client at the run's url. If the test may really reach the address, as with "
        "its own database, declare it in `allow`.",
    ),
    "effect-changed": Code(
        "EO",
        "changed-data",
        "A call was sent with other values after the fault",
        "Save what the call is built from before it is sent, and make each step safe to redo. "
        "If the field may differ, as a model's words do, name it in the route's varies.",
    ),
    "wrong-resource": Code(
        "EO",
        "twice",
        "A call went to another resource after the fault",
        "Save the id of the resource with the step that chose it, and read it back in the "
        "recovery.",
    ),
    "key-refused": Code(
        "EO",
        "lost",
        "The service refused a key",
        "Give each call a key of its own, and hash a key that would be too long.",
    ),
    "too-many": Code(
        "EO",
        "twice",
        "A route has more effects than its times",
        "Look for a step that runs again, as the code before a question does when the answer "
        "comes.",
    ),
    "too-few": Code(
        "EO",
        "lost",
        "A route has fewer effects than its times",
        "Check that the answer reaches the saved run, and that the run then goes on to this call.",
    ),
    "verify-failed": Code(
        "EO",
        "changed-data",
        "Your own check failed",
        "If it fails with no fault, mend the check, the config or the program first. Write a row "
        "under a unique key that a recovery finds again, or in the transaction that marks its "
        "step as done. Write a file under another name, and then rename it.",
    ),
    "rejected-ran": Code(
        "CO",
        "unapproved",
        "A no did not stop the call",
        "Check the answer itself, and not only that there is one.",
    ),
    "answer-strayed": Code(
        "CO",
        "unapproved",
        "An earlier answer was taken for a later question",
        "Put the question's id in each answer, and check it before you go on.",
    ),
    "pause-lost": Code(
        "CO",
        "lost",
        "The run was lost while it waited for an answer",
        "Keep a run that waits in a database, and not in the server's memory.",
    ),
}

CODES = SWEEP_CODES | TRIAL_CODES
