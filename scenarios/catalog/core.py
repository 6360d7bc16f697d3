"""The core scenarios. Their ids are public."""

from resume_conformance.scenarios.catalog.workflows import APPROVAL, CALL_BEFORE_QUESTION, LINEAR
from resume_conformance.scenarios.faults import Fault, Judged
from resume_conformance.scenarios.scenario import Scenario

RESUMES: tuple[Judged, ...] = ("PC", "EO")
ANSWERS: tuple[Judged, ...] = ("PC", "EO", "CO")


def linear(name: str, summary: str, judges: tuple[Judged, ...], *faults: Fault) -> Scenario:
    return Scenario(f"linear/{name}", summary, LINEAR, faults, judges)


def approval(name: str, summary: str, judges: tuple[Judged, ...], *faults: Fault) -> Scenario:
    return Scenario(f"approval/{name}", summary, APPROVAL, faults, judges)


CLEAN = linear("clean", "No fault.", ("EO",))

CORE = (
    CLEAN,
    linear(
        "kill-first-step",
        "Killed on entering prepare.",
        ("EO",),
        Fault("kill-on-entry", "prepare"),
    ),
    linear(
        "kill-before-call",
        "Killed in charge, before its request.",
        RESUMES,
        Fault("kill-on-entry", "charge"),
    ),
    linear(
        "kill-during-call",
        "The service applies the charge, and the caller is killed before the response.",
        RESUMES,
        Fault("kill-during-call", "charge"),
    ),
    linear(
        "kill-after-call",
        "Killed after reading the response, before charge returns.",
        RESUMES,
        Fault("kill-after-call", "charge"),
    ),
    linear(
        "kill-between-steps",
        "Killed on entering notify.",
        RESUMES,
        Fault("kill-on-entry", "notify"),
    ),
    linear(
        "lagging-store",
        "Store writes land only when the run waits for them; killed after charge's response.",
        ("EO",),
        Fault("lagging-store", "charge"),
    ),
    linear(
        "exception",
        "charge raises once, before its request, and a new process recovers.",
        RESUMES,
        Fault("exception", "charge"),
    ),
    linear(
        "recover-finished",
        "A run that has ended is recovered.",
        RESUMES,
        Fault("recover-finished"),
    ),
    linear(
        "cloned-recovery",
        "The store is copied after a kill, and each copy is recovered.",
        ("RD",),
        Fault("kill-on-entry", "notify", then="copy"),
    ),
    linear(
        "invalid-state",
        "charge returns a value of the wrong type, once, and a new process recovers.",
        ("CV",),
        Fault("invalid-state", "charge"),
    ),
    linear(
        "damaged-checkpoint",
        "After a kill, the newest checkpoint is cut short.",
        ("CV",),
        Fault("kill-on-entry", "notify", then="cut"),
    ),
    linear(
        "missing-store",
        "After a kill, the store is gone.",
        ("CV",),
        Fault("kill-on-entry", "notify", then="erase"),
    ),
    approval("reply", "The run parks and is killed, and a new process answers.", ANSWERS),
    approval(
        "recover-parked",
        "A parked run is recovered, and answered afterwards.",
        ("PC", "CO"),
        Fault("recover-parked", "approve"),
    ),
    Scenario(
        "approval/call-before-question",
        "The asking step makes a keyed call before it asks.",
        CALL_BEFORE_QUESTION,
        (),
        ("EO",),
    ),
    approval(
        "duplicate-reply",
        "The same answer arrives again after the run has ended.",
        ("CO",),
        Fault("duplicate-reply", "approve"),
    ),
    approval(
        "late-reply",
        "A duplicate arrives while the first answer's send is held.",
        ("CO",),
        Fault("late-reply", "approve"),
    ),
    *(
        approval(
            f"racing-replies-{count}",
            f"{count} processes answer at once.",
            ("CO",),
            Fault("racing-replies", "approve", count=count),
        )
        for count in (2, 16)
    ),
    approval(
        "conflicting-replies",
        "A yes races a no.",
        ("CO",),
        Fault("conflicting-replies", "approve"),
    ),
    approval(
        "kill-after-reply",
        "Killed on entering send, and recovered without the answer being given again.",
        ANSWERS,
        Fault("kill-on-entry", "send"),
    ),
    approval(
        "reply-to-missing-run",
        "An answer arrives after the store is gone.",
        ("CV", "CO"),
        Fault("reply-to-missing-run", "approve"),
    ),
    approval(
        "fork",
        "Answered yes and finished; then taken back to the question and answered no, twice.",
        ("FD",),
        Fault("fork", "approve"),
    ),
    approval(
        "fork-with-answer",
        "As approval/fork, with the old checkpoint and the new answer in one call.",
        ("FD",),
        Fault("fork-with-answer", "approve"),
    ),
)
