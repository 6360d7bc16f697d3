"""The known causes of Agent Framework's findings."""

from resume_conformance import Known
from resume_conformance.adapters.agent_framework import fixed_issues

_OLDEST = "agent-framework-core 1.0.0, the first stable release"
_SCRIPTS = "examples/reproductions/agent_framework_"

RACING = Known(
    ["CO"],
    "Let one reply through for each request id, with a unique key in a database of your own, or "
    "host the workflow on Durable Task.",
    codes=["consumed-twice", "answer-replaced"],
    faults=["*"],
    id="agent-framework-replies-overlap",
    since=_OLDEST,
    title="Replies that arrive at once are all acted on",
    explanation="""Each reply restores the latest checkpoint and writes new ones of its own, and
    nothing claims the request. With 2, 16 or 64 racers, the gated step runs 2, 16 and 64 times, and
    a yes and a no both take effect. If another question follows, each racer asks it under a new
    request id, and only the id in the latest checkpoint can be answered. A duplicate that comes
    after the first reply was saved is refused, except by a `@workflow` whose gated step is still
    at work.""",
    example="approval/racing-replies-2",
    reproduction=f"{_SCRIPTS}racing_replies.py",
)
_WRITE_FAILS = Known(
    ["EO"],
    "Derive idempotency keys from the run's input, and alert on the warning "
    '"Failed to create checkpoint".',
    faults=["write-error"],
    id="agent-framework-save-failure-logged",
    since=_OLDEST,
    title="A checkpoint that cannot be saved is only logged",
    explanation="""The run goes on after any error in `save`, a full disk included. A later crash
    resumes from an older checkpoint. If the lost one held the token, the charge is made again with
    a new key. `get_latest` likewise skips a file that it cannot read, so the superstep before it
    runs again. If that file held an answer, the question is open again.""",
    example="linear/store-write-fails",
    reproduction=f"{_SCRIPTS}lost_checkpoint.py",
)
_SUPERSTEP = Known(
    ["PC", "EO"],
    "Give those calls idempotency keys that were made in an earlier superstep.",
    announced="https://learn.microsoft.com/en-us/agent-framework/workflows/checkpoints",
    codes=["step-repeated", "call-repeated", "effect-doubled"],
    shapes=["parallel", "nested"],
    id="agent-framework-superstep-redone",
    since=_OLDEST,
    title="Finished executors run again when they shared a superstep with one that failed",
    explanation="""A checkpoint follows each superstep. All parallel executors are in one superstep,
    and so is a sub-workflow's run up to its next request. After a crash or an exception, all of it
    is redone.""",
    example="fan-out/kill-sibling",
    reproduction=f"{_SCRIPTS}superstep_redone.py",
)
_STATELESS = Known(
    ["CV", "LV"],
    "Treat a run as done only when it has yielded its output.",
    codes=["damage-unnoticed", "false-finish"],
    faults=["stateless"],
    id="agent-framework-checkpoint-stateless",
    since=_OLDEST,
    title="A checkpoint that lacks its messages resumes as a finished run",
    explanation="""A missing field is read as empty. With no messages left to deliver, the run ends
    `IDLE`, as a finished one does, and the remaining steps never run.""",
    example="linear/stateless-checkpoint",
    reproduction=f"{_SCRIPTS}lost_checkpoint.py",
)
_NO_STEP_RESULTS = Known(
    ["CV"],
    "Load the checkpoint first, and check that its state is not empty.",
    codes=["silent-restart"],
    faults=["stateless"],
    id="agent-framework-functional-stateless",
    since="agent-framework-core 1.2.0, the first with `@workflow`",
    title="A `@workflow` whose checkpoint lacks its state starts anew",
    explanation="""The state holds the results of finished steps. A missing one is read as empty, so
    every step runs again.""",
    example="linear/stateless-checkpoint",
    reproduction=f"{_SCRIPTS}functional_stateless.py",
)
_KEYS_BECOME_TEXT = Known(
    ["CV"],
    "Use only text as the keys of a dict that is saved.",
    codes=["value-changed"],
    shapes=["value:nested-containers"],
    id="agent-framework-keys-become-text",
    title="The number keys of a step's result come back as text",
    explanation="""A checkpoint is JSON, and a dict's keys are turned into text with no error. After
    a restore, `{7: ...}` from a `@step` is `{"7": ...}`.""",
    example="values/nested-containers",
    reproduction=f"{_SCRIPTS}keys_become_text.py",
)
_ANSWER_DROPPED = Known(
    ["CO", "LV"],
    "Ask after the branches have joined, and not inside them.",
    codes=["still-waiting", "answer-lost"],
    shapes=["parallel-questions"],
    id="agent-framework-branch-answer-dropped",
    title="In a `@workflow`, one branch's question drops another's answer",
    explanation="""A pause ends the branches that have not yet asked. When the run goes on, an
    earlier branch gets to its question first, and pauses the run before the later one has taken
    its answer. That question is then asked again.""",
    example="parallel-questions/reply",
    reproduction=f"{_SCRIPTS}functional_answer_dropped.py",
)

FILE = (RACING, _WRITE_FAILS, _SUPERSTEP, _STATELESS, *fixed_issues.WORKFLOW)
FUNCTIONAL = (RACING, _NO_STEP_RESULTS, _KEYS_BECOME_TEXT, _ANSWER_DROPPED)
