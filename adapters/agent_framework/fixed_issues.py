"""The causes of findings that only older releases of Agent Framework show."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from resume_conformance import Known


def _fixed_in(release: str, properties: Sequence[str], title: str, **details: Any) -> Known:
    return Known(
        properties,
        f"Upgrade agent-framework-core to {release} or later.",
        since=f"agent-framework-core 1.0.0, and fixed in {release}",
        title=f"Before {release}, {title}",
        **details,
    )


_ANSWER_UNSAVED = _fixed_in(
    "1.13.0",
    ["CO", "LV"],
    "a message or an answer is saved only after the superstep that takes it",
    codes=["answer-lost", "still-waiting"],
    faults=["kill-*"],
    id="agent-framework-input-unsaved",
    explanation="""A crash in that superstep loses it, and the first superstep has no checkpoint to
    resume from. For a sub-workflow or an agent, the work that follows the answer is part of it. To
    see it, run `nested/kill-after-reply` with `--with agent-framework-core==1.0.0`.""",
)
INPUT_UNSAVED = (
    _ANSWER_UNSAVED,
    replace(_ANSWER_UNSAVED, codes=["refused"], faults=["*"], errors=["ValueError"]),
)
WORKFLOW = (
    _fixed_in(
        "1.20.0",
        ["EO", "LV"],
        "a switch whose condition raises takes the default route",
        codes=["effect-missing", "false-finish"],
        faults=["router-*"],
        id="agent-framework-condition-error-ignored",
        explanation="""The error is only logged, and the run ends as if all were well. To see it,
        run `switch/router-raises` with `--with agent-framework-core==1.13.0`.""",
    ),
    _fixed_in(
        "1.18.0",
        ["EO", "LV"],
        "a join forgets the branches that ended before a restore",
        codes=["effect-missing", "false-finish"],
        shapes=["parallel-questions"],
        id="agent-framework-join-unsaved",
        explanation="""A checkpoint lacks the messages that wait at a fan-in edge. The join never
        runs, and the run ends as a finished one does. To see it, run `parallel-questions/reply`
        with `--with agent-framework-core==1.13.0`.""",
    ),
    _fixed_in(
        "1.13.0",
        ["PC", "FD", "CO", "LV"],
        "a sub-workflow loses its state in a restore",
        codes=[
            "state-lost",
            "draft-swapped",
            "answer-replaced",
            "fork-token-changed",
            "false-finish",
        ],
        shapes=["nested"],
        id="agent-framework-inner-state-unsaved",
        explanation="""A checkpoint has a sub-workflow's open requests, but not what its executors
        kept with `set_state`. To see it, run `nested/reply` with
        `--with agent-framework-core==1.0.0`.""",
    ),
    *INPUT_UNSAVED,
)
TURNS_DROPPED = _fixed_in(
    "1.19.0",
    ["PC", "EO"],
    "a pause for approval drops the run's earlier tool calls",
    codes=["step-repeated", "effect-doubled"],
    shapes=["questions"],
    id="agent-framework-turns-dropped",
    explanation="""The session gets only the turn that asks. After the answer, the model cannot know
    that other tools have run, and calls them again. To see it, run `agent/approve` with
    `--with agent-framework-core==1.13.0`.""",
)
ANSWER_REUSED = _fixed_in(
    "1.15.0",
    ["CO"],
    "an answer that arrives again runs the tool again",
    codes=["consumed-twice"],
    faults=["duplicate-reply"],
    id="agent-framework-answer-reused",
    explanation="""An answer holds its call, and nothing checks that the request is still open. To
    see it, run `agent/duplicate-reply` with `--with agent-framework-core==1.13.0`.""",
)
