"""Further faults on the two core workflows. Their ids are public."""

from dataclasses import replace

from resume_conformance.scenarios.catalog.core import ANSWERS, RESUMES, approval, linear
from resume_conformance.scenarios.catalog.workflows import APPROVAL, LONG_LINEAR
from resume_conformance.scenarios.faults import WRITE_KILLS, Fault
from resume_conformance.scenarios.scenario import Scenario

INFRASTRUCTURE = (
    Scenario(
        "linear/kill-twice",
        "Killed on entering charge, and again on entering notify after recovery made progress.",
        LONG_LINEAR,
        (Fault("kill-on-entry", "charge"), Fault("kill-on-entry", "notify")),
        RESUMES,
    ),
    linear(
        "request-lost",
        "The charge arrives and is not applied, and its caller is killed.",
        RESUMES,
        Fault("kill-request-lost", "charge"),
    ),
    linear("sigterm", "SIGTERM on entering notify.", RESUMES, Fault("sigterm", "notify")),
    linear("sigint", "SIGINT on entering notify.", RESUMES, Fault("sigint", "notify")),
    linear(
        "store-write-fails",
        "The first store write after prepare raises; later, the caller of charge is killed.",
        ("EO",),
        Fault("write-error", "prepare"),
        Fault("kill-during-call", "charge"),
    ),
    linear(
        "slow-call",
        "The response to charge is held while a second process recovers the same run.",
        ("EO",),
        Fault("slow-call", "charge"),
    ),
    linear(
        "empty-checkpoint",
        "After a kill, the newest checkpoint parses and holds nothing.",
        ("CV",),
        Fault("kill-on-entry", "notify", then="empty"),
    ),
    linear(
        "stateless-checkpoint",
        "After a kill, the newest checkpoint lacks the field that holds the state.",
        ("CV",),
        Fault("kill-on-entry", "notify", then="stateless"),
    ),
    Scenario(
        "approval/racing-threads-64",
        "64 threads of one process answer at once.",
        APPROVAL,
        (Fault("racing-threads", "approve", count=64),),
        ("CO",),
        thorough=True,
    ),
    approval(
        "redeploy-adds-field",
        "While the run is parked, the state gains a field with a default.",
        ("CV",),
        Fault("redeploy-add", "approve"),
    ),
    approval(
        "redeploy-drops-field",
        "While the run is parked, the state loses a field.",
        ("CV",),
        Fault("redeploy-drop", "approve"),
    ),
)

WRITE_SWEEPS = tuple(
    replace(
        make(f"{kind}s", f"One run for each store write: {kind}.", judges, Fault(kind)),
        thorough=True,
    )
    for make, judges in ((linear, RESUMES), (approval, ANSWERS))
    for kind in WRITE_KILLS
)
