"""The named workflows. Their step names are public."""

from resume_conformance.scenarios.graph.workflow import (
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    Workflow,
)


def _call(name: str) -> Step:
    return Step(name, calls=True)


_PREPARE, _DRAFT = Step("prepare"), Step("draft")
_QUESTION = Step("question", asks=("approve",))
_CHARGE, _NOTIFY, _SEND = _call("charge"), _call("notify"), _call("send")

LINEAR = Workflow((_PREPARE, _CHARGE, _NOTIFY))
LONG_LINEAR = Workflow((_PREPARE, _CHARGE, _call("ship"), _NOTIFY))
APPROVAL = Workflow((_DRAFT, _QUESTION, _SEND))
CALL_BEFORE_QUESTION = Workflow((_DRAFT, Step("question", True, ("approve",)), _SEND))
TWO_QUESTIONS = Workflow(
    (
        _DRAFT,
        Step("ask_first", asks=("first",)),
        _call("reserve"),
        Step("ask_second", asks=("second",)),
        _SEND,
    )
)
TWO_QUESTIONS_ONE_STEP = Workflow((_DRAFT, Step("question", asks=("first", "second")), _SEND))
PARALLEL_QUESTIONS = Workflow(
    (
        _DRAFT,
        Parallel(
            (
                (Step("ask_left", asks=("left",)), _call("send_left")),
                (Step("ask_right", asks=("right",)), _call("send_right")),
            )
        ),
        _NOTIFY,
    )
)
CALL_BESIDE_QUESTION = Workflow((_DRAFT, Parallel(((_CHARGE,), (_QUESTION,))), _SEND))
FAN_OUT = Workflow((_PREPARE, Parallel(((_CHARGE,), (_call("ship"),))), _NOTIFY))
FAN_OUT_TWICE = Workflow(
    (*FAN_OUT.blocks[:2], _call("confirm"), Parallel(((_call("invoice"),), (_SEND,))), _NOTIFY)
)
SWITCH = Workflow((_DRAFT, _QUESTION, Switch("approve", (_SEND,), (_call("refund"),)), _NOTIFY))
LOOP = Workflow((_DRAFT, Loop((_CHARGE, _QUESTION, _SEND), rounds=2), _NOTIFY))
LOOP_WITHOUT_QUESTION = Workflow((_DRAFT, Loop((_CHARGE, _SEND), rounds=2), _NOTIFY))
NESTED = Workflow((_DRAFT, Nested("review", Workflow((_CHARGE, _QUESTION, _SEND))), _NOTIFY))
QUESTIONS_AT_ONCE = Workflow(
    (_DRAFT, Step("question", asks=("first", "second"), at_once=True), _SEND)
)
FAN_OUT_AT_RUN_TIME = Workflow(
    (_DRAFT, Parallel(((_CHARGE,), (_QUESTION,)), at_run_time=True), _SEND)
)
NESTED_TWO_QUESTIONS = Workflow(
    (_DRAFT, Nested("review", Workflow(TWO_QUESTIONS.blocks[1:])), _NOTIFY)
)
CHANGING_QUESTION = Workflow((_DRAFT, Step("question", asks=("approve",), stamped=True), _SEND))
CHANGING_QUESTIONS_ONE_STEP = Workflow(
    (_DRAFT, Step("question", asks=("first", "second"), stamped=True), _SEND)
)
BREAKPOINT = Workflow(
    (_DRAFT, _QUESTION, _call("reserve"), Step("review", asks=("release",), breakpoint=True), _SEND)
)
