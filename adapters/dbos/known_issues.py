"""The known causes of DBOS's findings."""

from resume_conformance import Known

QUEUED_DUPLICATE = Known(
    ["CO"],
    "Send each answer with an idempotency_key that names the question and its round.",
    codes=["answer-strayed"],
    id="dbos-duplicate-waits-in-topic",
    since="dbos 2.30.0 or earlier",
    title="With no idempotency key, a repeated answer waits for the next question on its topic",
    explanation="""A topic is a queue. A second delivery stays in it, and the next `recv` on that
    topic takes it, so in a loop one "yes" approves two rounds.""",
    example="loop/duplicate-reply",
    reproduction="examples/reproductions/dbos_duplicate_reply.py",
    workaround="dbos/sqlite",
)
