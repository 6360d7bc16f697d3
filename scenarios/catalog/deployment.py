"""What an application meets once it is deployed: retried requests, containers that share only a
database, breakpoints, questions with a time in them, and renamed steps. Their ids are public."""

from resume_conformance.scenarios.catalog import workflows
from resume_conformance.scenarios.catalog.core import ANSWERS, RESUMES, approval, linear
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.scenario import Scenario

DEPLOYMENT = (
    linear(
        "duplicate-start",
        "The start arrives again, with the same id, after the run has ended.",
        RESUMES,
        Fault("duplicate-start"),
    ),
    approval(
        "duplicate-start",
        "The start arrives again, with the same id, while the run waits.",
        ("PC", "CO"),
        Fault("start-while-parked"),
    ),
    approval(
        "isolated-replies",
        "2 processes that share only the store answer at once.",
        ("CO",),
        Fault("isolated-replies", "approve", count=2),
    ),
    approval(
        "redeploy-renames-step",
        "While the run is parked, the step that waits gets another name.",
        ("CV",),
        Fault("redeploy-rename", "approve"),
    ),
    Scenario(
        "approval/changing-question",
        "The question's text differs each time that it is asked.",
        workflows.CHANGING_QUESTION,
        (),
        ANSWERS,
    ),
    Scenario(
        "two-questions-one-step/changing-questions",
        "Each text differs each time; the first answer arrives again while the second is open.",
        workflows.CHANGING_QUESTIONS_ONE_STEP,
        (Fault("duplicate-reply", "first"),),
        ("CO",),
    ),
    Scenario(
        "breakpoint/release",
        "The run stops at a static breakpoint and is killed, and a new process releases it.",
        workflows.BREAKPOINT,
        (),
        ANSWERS,
    ),
    Scenario(
        "breakpoint/recover-parked",
        "A run that waits at a static breakpoint is recovered, and released afterwards.",
        workflows.BREAKPOINT,
        (Fault("recover-at-breakpoint", "release"),),
        ("PC", "CO"),
    ),
    Scenario(
        "breakpoint/duplicate-reply",
        "An earlier answer arrives again while the run waits at a static breakpoint.",
        workflows.BREAKPOINT,
        (Fault("duplicate-reply", "approve"),),
        ("CO",),
    ),
)
