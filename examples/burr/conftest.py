"""The Burr target. It names the adapter without importing it, so that Burr may be absent."""

from resume_conformance import Known, Target

DOCS = "https://github.com/apache/burr/blob/main/docs/concepts/state-persistence.rst"
LOAD_FIRST = "Call persister.load() first, and stop if it finds nothing."
SERIALIZE = "Register a serializer in burr.core.serde for each type that is not JSON."
BURR = Target(
    "burr/sqlite",
    "burr_adapter:Burr",
    summary="An Application with pydantic state, on SQLitePersister",
    requires=["apache-burr"],
    calls={
        "start, recover": "initialize_from(persister, resume_at_next_action=True), then run()",
        "reply": "the same, with run(inputs={question: answer})",
        "fork_with_answer": "as reply, with fork_from_app_id and fork_from_sequence_id",
    },
    known=[
        Known(["CV", "LV"], LOAD_FIRST, codes=["silent-restart", "no-refusal"], announced=DOCS),
        Known(["CV", "LV"], SERIALIZE, shapes=["value:*"], announced=DOCS),
    ],
    user_must=["Look at the next action before a recovery, since run() would run a question."],
)


def resume_conformance_targets():
    return [BURR]
