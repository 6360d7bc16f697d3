"""The known causes of findings that only older releases of ADK have."""

from typing import Any

from resume_conformance import Known


def _fixed(seen_in: str, properties: list[str], **details: Any) -> Known:
    return Known(
        properties,
        "Upgrade google-adk to 2.17.1 or later.",
        since=f"google-adk {seen_in}, and fixed by 2.17.1",
        reproduction="examples/reproductions/older_releases/google_adk_resume.py",
        **details,
    )


OLDER = (
    _fixed(
        "1.21.0 or earlier",
        ["LV"],
        codes=["history-refused"],
        id="google-adk-call-unanswered",
        title="In older releases, a crash in a tool leaves a history that the model refuses",
        explanation="""A new message is sent to the model along with the call that has no result.
        In 2.0.0 a recovery does the same, where it should run the tool again.""",
    ),
    _fixed(
        "1.21.0 or earlier",
        ["CO", "LV"],
        codes=["consumed-twice", "refused"],
        faults=["duplicate-reply"],
        id="google-adk-confirmation-reused",
        title="In older releases, a confirmation that comes again after its result runs the tool",
        explanation="""Only results that follow the newest answer count as having used it up. The
        run can then fail on the events that the second result leaves.""",
    ),
    _fixed(
        "1.21.0 or earlier",
        ["PC", "EO", "LV"],
        faults=["partial-answer"],
        id="google-adk-partial-answer",
        title="In older releases, the model goes on when one of two confirmations is answered",
        explanation="""Before 2.0 the invocation then ends, and the other yes is ignored. From 2.0
        that yes runs its tool, and the model takes the same turn again.""",
    ),
    _fixed(
        "1.21.0 or earlier",
        ["EO", "LV"],
        codes=["effect-missing", "false-finish"],
        faults=["token-limit-streamed"],
        id="google-adk-token-limit-ends-run",
        title="In older releases, a stream that ends at the token limit ends the run for good",
        explanation="""In 1.21.0, `LiteLlm` gives no response and no error. In 1.40.0 it gives an
        error, but the agent is saved as finished, so a recovery does nothing.""",
    ),
    _fixed(
        "2.0.0",
        ["PC", "EO", "LV"],
        codes=["step-repeated", "effect-missing", "false-finish", "still-waiting"],
        shapes=["sub-agent"],
        id="google-adk-sub-agent-confirmation",
        title="In older releases, a yes does not reach the tool of a single_turn agent",
        explanation="A model is asked again, and the tool that was approved does not run.",
    ),
    *(
        _fixed(
            "2.0.0",
            ["EO", "LV"],
            shapes=["handoff"],
            id="google-adk-transfer-forgotten",
            title="In older releases, a resumed invocation goes on with the wrong agent",
            explanation="""After a crash that follows a transfer, the first agent speaks again and
            the second never does. A yes to a call beside a transfer goes to the second agent, which
            raises that it has no such tool.""",
            **sign,
        )
        for sign in ({"faults": ["kill-*"]}, {"errors": ["ValueError: Tool * not found*"]})
    ),
)
