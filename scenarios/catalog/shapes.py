"""Scenarios on richer workflows. Their ids are public."""

from dataclasses import replace

from resume_conformance.scenarios.catalog import workflows
from resume_conformance.scenarios.catalog.core import ANSWERS, RESUMES
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.values import VALUE_KINDS
from resume_conformance.scenarios.graph.workflow import Workflow
from resume_conformance.scenarios.scenario import Scenario


def _two_questions(shape: str, workflow: Workflow) -> tuple[Scenario, ...]:
    return (
        Scenario(f"{shape}/reply", "Each answer comes from a new process.", workflow, (), ANSWERS),
        Scenario(
            f"{shape}/duplicate-reply",
            "The first answer arrives again while the second question is open.",
            workflow,
            (Fault("duplicate-reply", "first"),),
            ("CO",),
        ),
        Scenario(
            f"{shape}/unaddressed-duplicate",
            "The first answer, naming no question, arrives again while the second is open.",
            workflow,
            (Fault("unaddressed-duplicate", "first"),),
            ("CO",),
        ),
        Scenario(
            f"{shape}/kill-after-reply",
            "Killed on entering send, and recovered without either answer being given again.",
            workflow,
            (Fault("kill-on-entry", "send"),),
            ANSWERS,
        ),
    )


_PARALLEL_QUESTIONS = (
    Scenario(
        "parallel-questions/reply",
        "Two branches ask, and the left one is answered first.",
        workflows.PARALLEL_QUESTIONS,
        (),
        ANSWERS,
    ),
    Scenario(
        "parallel-questions/reply-reversed",
        "Two branches ask, and the right one is answered first.",
        workflows.PARALLEL_QUESTIONS,
        (),
        ANSWERS,
        answers_reversed=True,
    ),
    Scenario(
        "parallel-questions/duplicate-reply",
        "The left answer arrives again while the right question is open.",
        workflows.PARALLEL_QUESTIONS,
        (Fault("duplicate-reply", "left"),),
        ("CO",),
    ),
    Scenario(
        "parallel-questions/call-beside-question",
        "One branch charges while its sibling asks, and a new process answers.",
        workflows.CALL_BESIDE_QUESTION,
        (),
        ANSWERS,
    ),
)

_FAN_OUT = tuple(
    Scenario(f"fan-out/{name}", summary, workflows.FAN_OUT, (fault,), RESUMES)
    for name, summary, fault in (
        ("kill-sibling", "charge is done; killed in ship.", Fault("kill-on-entry", "ship")),
        ("sibling-raises", "charge is done; ship raises once.", Fault("exception", "ship")),
        ("kill-join", "Killed on entering the join.", Fault("kill-on-entry", "notify")),
    )
)

_FAN_OUT_TWICE = Scenario(
    "fan-out/twice",
    "Two fan-outs in a row; killed in the second, with its sibling done.",
    workflows.FAN_OUT_TWICE,
    (Fault("kill-on-entry", "send"),),
    RESUMES,
)

_SWITCH = (
    Scenario("switch/reply", "A yes picks the route.", workflows.SWITCH, (), ANSWERS),
    Scenario(
        "switch/kill-on-route",
        "A no picks the route; killed on entering refund.",
        workflows.SWITCH,
        (Fault("kill-on-entry", "refund"),),
        ANSWERS,
        declines=("approve",),
    ),
)

_LOOP = (
    Scenario("loop/reply", "Two rounds, each charges and asks.", workflows.LOOP, (), ANSWERS),
    Scenario(
        "loop/kill-second-round",
        "Killed during the second round's charge.",
        workflows.LOOP,
        (Fault("kill-during-call", "charge", round=1),),
        ANSWERS,
    ),
    Scenario(
        "loop/exception-second-round",
        "Two rounds with no question; the second round's charge raises once.",
        workflows.LOOP_WITHOUT_QUESTION,
        (Fault("exception", "charge", round=1),),
        RESUMES,
    ),
    Scenario(
        "loop/duplicate-reply",
        "The first round's answer arrives again while the second round's question is open.",
        workflows.LOOP,
        (Fault("duplicate-reply", "approve"),),
        ("CO",),
    ),
)

_NESTED = (
    Scenario("nested/reply", "A sub-workflow charges and asks.", workflows.NESTED, (), ANSWERS),
    Scenario(
        "nested/kill-inside",
        "Killed on entering the sub-workflow's question, after its charge.",
        workflows.NESTED,
        (Fault("kill-on-entry", "question"),),
        ANSWERS,
    ),
    Scenario(
        "nested/kill-after-reply",
        "Killed on entering the sub-workflow's send.",
        workflows.NESTED,
        (Fault("kill-on-entry", "send"),),
        ANSWERS,
    ),
    Scenario(
        "nested/fork",
        "Taken back to the sub-workflow's question and answered no, twice.",
        workflows.NESTED,
        (Fault("fork", "approve"),),
        ("FD",),
    ),
)

_VALUES = tuple(
    Scenario(
        f"values/{kind}",
        f"The state holds a {kind} value; killed on entering notify.",
        replace(workflows.LINEAR, value=kind),
        (Fault("kill-on-entry", "notify"),),
        ("CV",),
    )
    for kind in VALUE_KINDS
)

_PARKED_VALUES = tuple(
    Scenario(
        f"values/{kind}-parked",
        f"The state holds a {kind} value while the run is parked.",
        replace(workflows.APPROVAL, value=kind),
        (),
        ("CV",),
        thorough=True,
    )
    for kind in VALUE_KINDS
)

_FROM_BUG_REPORTS = (
    Scenario(
        "approval/slow-store",
        "Until the run parks, store writes land only when it waits for them.",
        workflows.APPROVAL,
        (Fault("slow-store"),),
        ANSWERS,
    ),
    Scenario(
        "switch/router-raises",
        "The function that picks the route raises once, and a new process recovers.",
        workflows.SWITCH,
        (Fault("router-error", "question"),),
        ANSWERS,
    ),
    Scenario(
        "fan-out/at-run-time",
        "The branches are started at run time; one charges, and the other asks.",
        workflows.FAN_OUT_AT_RUN_TIME,
        (),
        ANSWERS,
    ),
    Scenario(
        "two-questions-at-once/reply",
        "One step has two questions open together, and the second is answered first.",
        workflows.QUESTIONS_AT_ONCE,
        (),
        ANSWERS,
        answers_reversed=True,
    ),
    Scenario(
        "nested/two-questions",
        "A sub-workflow asks two questions in a row.",
        workflows.NESTED_TWO_QUESTIONS,
        (),
        ANSWERS,
    ),
)

SHAPES = (
    *_two_questions("two-questions", workflows.TWO_QUESTIONS),
    *_two_questions("two-questions-one-step", workflows.TWO_QUESTIONS_ONE_STEP),
    *_PARALLEL_QUESTIONS,
    *_FAN_OUT,
    _FAN_OUT_TWICE,
    *_SWITCH,
    *_LOOP,
    *_NESTED,
    *_FROM_BUG_REPORTS,
    *_VALUES,
    *_PARKED_VALUES,
)
