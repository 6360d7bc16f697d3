"""The findings of a sweep. Their advice is for the author of the program."""

from resume_conformance.reports.codes.code import Code

SWEEP_CODES = {
    "no-key": Code(
        "EO",
        "twice",
        "A call with no idempotency key took effect twice",
        "Send an idempotency key made from the run's id and the step. If the program sends one in "
        "another header or a field, name that with key-header or key-field. If the service takes "
        "none, say so with ignores-keys = true.",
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
        "A call took effect twice, at a service that ignores keys",
        "No program can know whether a call that was cut off has arrived here. Move to an API "
        'that takes a key, or choose which harm to accept: repeatable = "after-crash" for a '
        'second call, or may-be-lost = "after-crash" for none.',
    ),
    "key-reused": Code(
        "EO",
        "changed-data",
        "One key came with two bodies",
        "Send the same request with the same key: save what varies, such as a time or a model's "
        "text, in an earlier step. Give different calls different keys.",
    ),
    "key-shared": Code(
        "EO",
        "lost",
        "Two runs used one key for different bodies",
        "Put the id of the order or the run into the key. A service answers the second run with "
        "the first one's response, or refuses it.",
    ),
    "reordered": Code(
        "EO",
        "other",
        "Effects came in another order than a clean run allows",
        "Save the order of the steps with the run, and do not go on past a call that has failed.",
    ),
    "effect-lost": Code(
        "EO",
        "lost",
        "The run ended without an error, and an effect is missing",
        "The recovery left this call out. Mark a step as done only after its response, let no lock "
        "of the dead process turn the recovery away, and check that the saved state loads as it "
        "was saved, with every value.",
    ),
    "effect-unexpected": Code(
        "EO",
        "other",
        "A call took effect that no clean run makes",
        "Find the branch that makes this call after a fault. If it is a planned compensation, say"
        " what it reverses with `undoes` on its route.",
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
        "Find what it waits for. If the program is only slow, raise the deadline.",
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
        "Point that client at RESUME_SERVICE_URL. A database that is only for tests can be "
        "declared in `allow`.",
    ),
    "effect-changed": Code(
        "EO",
        "changed-data",
        "A call was sent with other values after the fault",
        "Save what the call is built from before it is sent, and make each step safe to redo.",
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
        "Write a row under a unique key that a recovery finds again, or in the transaction that "
        "marks its step as done. Write a file under another name, and then rename it.",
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
