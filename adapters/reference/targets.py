"""The reference target, and the controls with what each of them must trip."""

from typing import NamedTuple

from resume_conformance.adapters.node_target import node_target
from resume_conformance.adapters.target import Target

_PACKAGE = "resume_conformance.adapters.reference"


class Control(NamedTuple):
    """`trips` maps a scenario's id to the findings, as `PROPERTY code`, that it must show."""

    name: str
    fault: str
    trips: dict[str, tuple[str, ...]]

    @property
    def id(self) -> str:
        return f"control/{self.name}"

    @property
    def target(self) -> Target:
        module, kind = (
            ("agent_controls", "agent") if "agent-" in self.name else ("controls", "graph")
        )
        factory = f"{_PACKAGE}.{module}:{self.name.title().replace('-', '')}"
        return Target(self.id, factory, self.fault, kind=kind)


_RERUN = ("PC step-repeated",)
_DOUBLED = ("EO effect-doubled",)
_CONSUMED = ("CO consumed-twice",)
_STRAY = ("CO answer-strayed",)
_UNANSWERED = ("CO unanswered-entry",)
_RESTARTED = ("CV silent-restart",)

CONTROLS = (
    Control(
        "prefix-replay",
        "Recovers from the first step.",
        {
            "linear/kill-between-steps": _RERUN,
            "linear/exception": _RERUN,
            "linear/recover-finished": _RERUN,
            "linear/sigterm": _RERUN,
            "linear/sigint": _RERUN,
            "linear/slow-call": _DOUBLED,
            "loop/kill-second-round": _RERUN,
            "nested/kill-inside": _RERUN,
        },
    ),
    Control(
        "effect-replay",
        "Saves a step only after its successor has run.",
        {
            "linear/kill-during-call": _DOUBLED,
            "linear/kill-after-call": _DOUBLED,
            "linear/lagging-store": _DOUBLED,
            "linear/kill-between-steps": ("EO call-repeated",),
            "linear/kill-before-writes": _DOUBLED,
        },
    ),
    Control(
        "fork-ignore",
        "A fork keeps the first answer.",
        dict.fromkeys(("approval/fork", "approval/fork-with-answer"), ("FD fork-answer-ignored",)),
    ),
    Control(
        "invalid-persist",
        "Stores and loads without validation.",
        {"linear/invalid-state": ("CV invalid-seen",)},
    ),
    Control(
        "double-consume",
        "Checks the question, then claims it, in two transactions.",
        {
            "approval/racing-replies-2": _CONSUMED,
            "approval/racing-replies-16": _CONSUMED,
            "approval/conflicting-replies": (*_CONSUMED, "CO answer-replaced"),
            "approval/racing-threads-64": _CONSUMED,
        },
    ),
    Control(
        "nondeterministic",
        "Alternates where recovery starts, by a counter outside the store.",
        {"linear/cloned-recovery": ("RD copies-differ",)},
    ),
    Control(
        "refuses",
        "Never recovers or takes an answer.",
        dict.fromkeys(("linear/kill-between-steps", "approval/reply"), ("LV refused",)),
    ),
    Control(
        "resumes-first-round-only",
        "Refuses to recover once a loop's first round is over.",
        {"loop/exception-second-round": ("LV refused",)},
    ),
    Control(
        "forgets-state",
        "Loads only the token from a checkpoint.",
        {"linear/kill-between-steps": ("PC state-lost", "LV false-finish")},
    ),
    Control(
        "saves-ahead",
        "Saves a step as done before it runs.",
        dict.fromkeys(("linear/request-lost", "linear/kill-after-writes"), ("EO effect-missing",)),
    ),
    Control("unsaved-recovery", "Saves no step while recovering.", {"linear/kill-twice": _RERUN}),
    Control(
        "saves-at-join",
        "Saves parallel branches only once all are done.",
        dict.fromkeys(("fan-out/kill-sibling", "fan-out/sibling-raises"), _RERUN),
    ),
    Control(
        "swallows-write-errors",
        "Goes on after a failed store write.",
        {"linear/store-write-fails": _DOUBLED},
    ),
    Control(
        "fork-restart",
        "A fork starts from the first step.",
        {"approval/fork": ("FD fork-token-changed", "FD forks-differ")},
    ),
    Control(
        "silent-restart",
        "Starts anew when the store is damaged or missing.",
        {
            "linear/damaged-checkpoint": _RESTARTED,
            "linear/empty-checkpoint": _RESTARTED,
            "linear/stateless-checkpoint": _RESTARTED,
            "linear/missing-store": (*_RESTARTED, "LV no-refusal"),
            "approval/reply-to-missing-run": _RESTARTED,
        },
    ),
    Control(
        "validates-late",
        "Validates a step's result after saving it.",
        {"linear/invalid-state": ("CV store-rejected",)},
    ),
    Control(
        "lossy-values",
        "Passes the state through plain JSON.",
        dict.fromkeys(("values/datetime", "values/tuple"), ("CV value-changed",)),
    ),
    Control(
        "rigid-schema",
        "Neither fills in new fields nor drops old ones.",
        {
            "approval/redeploy-adds-field": ("CV default-missing",),
            "approval/redeploy-drops-field": ("CV store-rejected",),
        },
    ),
    Control(
        "any-question",
        "Gives an answer to whichever question is open.",
        {
            "two-questions/duplicate-reply": _STRAY,
            "two-questions/unaddressed-duplicate": _STRAY,
            "two-questions-one-step/duplicate-reply": _STRAY,
            "parallel-questions/duplicate-reply": _STRAY,
            "loop/duplicate-reply": _STRAY,
            "two-questions-one-step/changing-questions": _STRAY,
        },
    ),
    Control(
        "forgets-answer",
        "Keeps an answer in memory until the next step is saved.",
        {
            "approval/kill-after-reply": ("CO answer-lost", "LV still-waiting"),
            "switch/kill-on-route": ("CO answer-lost",),
            "approval/late-reply": _CONSUMED,
        },
    ),
    Control(
        "skips-question",
        "Recovery goes past an open question.",
        {"approval/recover-parked": _UNANSWERED},
    ),
    Control(
        "redrafts",
        "Runs the first step again when an answer arrives.",
        {"approval/reply": ("CO draft-swapped",)},
    ),
    Control("deadlocks", "Recovery waits for ever.", {"linear/kill-after-call": ("LV hung",)}),
    Control(
        "trusts-store",
        "Fills in whatever a checkpoint lacks.",
        {"linear/stateless-checkpoint": ("CV damage-unnoticed",)},
    ),
    Control(
        "drops-values",
        "Silently skips a checkpoint that is not JSON.",
        {"values/set": ("CV value-dropped",)},
    ),
    Control(
        "swallows-router-error",
        "Skips the routes when the router raises.",
        {"switch/router-raises": ("LV false-finish",)},
    ),
    Control(
        "starts-over",
        "A second start begins the run anew.",
        {"linear/duplicate-start": (*_RERUN, *_DOUBLED), "approval/duplicate-start": _RERUN},
    ),
    Control(
        "locks-locally",
        "Guards the claim of an answer with a lock file outside the store.",
        {"approval/isolated-replies": _CONSUMED},
    ),
    Control(
        "matches-text",
        "Knows a question by its whole text.",
        {"approval/changing-question": ("LV still-waiting",)},
    ),
    Control(
        "passes-breakpoint",
        "Any call releases a breakpoint.",
        dict.fromkeys(("breakpoint/recover-parked", "breakpoint/duplicate-reply"), _UNANSWERED),
    ),
    Control(
        "drops-unknown-steps",
        "Ends a run whose checkpoint names a step that is gone.",
        {"approval/redeploy-renames-step": ("CV rename-unnoticed", "LV false-finish")},
    ),
    Control(
        "agent-unsaved-turn",
        "Runs a tool before the model's answer is saved.",
        dict.fromkeys(
            (
                "agent/kill-in-tool",
                "agent/mcp-kill-in-tool",
                "agent/lagging-store",
                "agent/lagging-start",
                "agent/new-message",
            ),
            _DOUBLED,
        ),
    ),
    Control(
        "agent-saves-at-pause",
        "Saves only when the run parks or ends.",
        dict.fromkeys(("agent/kill-in-model", "agent/model-fails"), (*_RERUN, *_DOUBLED)),
    ),
    Control(
        "agent-redoes-turn",
        "Forgets the results of the turn that it loads, and all of a sub-agent.",
        dict.fromkeys(("agent/mixed-turn", "agent/kill-after-send", "agent/sub-agent"), _RERUN),
    ),
    Control(
        "agent-runs-rejected",
        "Takes any answer for a yes.",
        dict.fromkeys(("agent/reject", "agent/two-approvals"), ("CO rejected-ran",)),
    ),
    Control(
        "agent-ignores-edit",
        "Runs a tool with the model's arguments, though they were edited.",
        {"agent/edited-arguments": ("CO draft-swapped",)},
    ),
    Control(
        "agent-any-yes",
        "One yes approves every call.",
        {
            "agent/same-tool-twice": ("CO rejected-ran",),
            **dict.fromkeys(
                ("agent/partial-answer", "agent/stale-reply", "agent/sub-agent-twice"), _STRAY
            ),
        },
    ),
    Control(
        "agent-double-consume",
        "Keeps an answer in memory, and claims nothing.",
        {
            "agent/racing-replies-2": _CONSUMED,
            "agent/late-reply": _CONSUMED,
            "agent/conflicting-replies": ("CO answer-replaced",),
            "agent/kill-after-reply": ("CO answer-lost",),
        },
    ),
    Control(
        "agent-dangling-call",
        "Sends a new message after a tool call that has no result.",
        {"agent/new-message": ("LV history-refused",)},
    ),
    Control(
        "agent-mends-json",
        "Completes the arguments of a call that was cut off.",
        dict.fromkeys(
            (
                "agent/stream-cut",
                "agent/stream-dropped",
                "agent/token-limit",
                "agent/token-limit-streamed",
            ),
            ("EO arguments-broken",),
        ),
    ),
    Control(
        "agent-ends-at-limit",
        "Takes an answer that was cut off for the model's last words.",
        {"agent/token-limit": ("EO effect-missing", "LV false-finish")},
    ),
    Control(
        "agent-starts-over",
        "A second start begins the thread anew.",
        {"agent/duplicate-start": _DOUBLED},
    ),
    Control(
        "agent-locks-locally",
        "Guards an answer with a lock file outside the store.",
        {"agent/isolated-replies": _CONSUMED},
    ),
    Control(
        "agent-passes-breakpoint",
        "Recovery releases a breakpoint.",
        {"agent/breakpoint": _UNANSWERED},
    ),
    Control(
        "agent-drops-results",
        "Loads each tool's result as cancelled.",
        {"agent/kill-in-model": ("PC state-lost",)},
    ),
    Control(
        "agent-fork-ignore",
        "A fork keeps the first answer.",
        {"agent/fork": ("FD fork-answer-ignored",)},
    ),
    Control(
        "agent-fork-stays",
        "A fork leaves the run at its end.",
        {"agent/fork": ("FD fork-not-taken-back",)},
    ),
    Control(
        "agent-drops-message",
        "Goes on with the run, and drops the user's new message.",
        {"agent/new-message": ("LV false-finish",)},
    ),
    Control(
        "agent-unchecked",
        "Runs a tool on arguments of the wrong type.",
        {"agent/invalid-arguments": ("CV invalid-seen",)},
    ),
    Control(
        "agent-restarts",
        "Begins a thread anew if it cannot load it.",
        dict.fromkeys(
            (
                "agent/damaged-checkpoint",
                "agent/empty-checkpoint",
                "agent/missing-store",
                "agent/reply-to-missing-run",
                "agent/reply-to-damaged-run",
            ),
            _RESTARTED,
        ),
    ),
    Control(
        "agent-nondeterministic",
        "Each recovery but the first forgets the conversation.",
        {"agent/cloned-recovery": ("RD copies-differ",)},
    ),
    Control(
        "agent-retries-run",
        "Retries the whole run when the model is down.",
        {"agent/model-outage": (*_RERUN, *_DOUBLED)},
    ),
    Control(
        "agent-cleans-up",
        "When it is stopped, it takes the open call out of the thread.",
        dict.fromkeys(("agent/sigterm", "agent/cancelled", "agent/stream-closed"), _DOUBLED),
    ),
    Control(
        "agent-replays-yes",
        "A new message runs each approved call again.",
        {"agent/message-after-yes": ("EO call-repeated",)},
    ),
    Control(
        "agent-trusts-mcp",
        "Asks for no approval of a tool on an MCP server.",
        dict.fromkeys(("agent/mcp-approve", "agent/mcp-reject"), _UNANSWERED),
    ),
    Control(
        "agent-forgets-team",
        "A team that it loads starts again with its first agent.",
        dict.fromkeys(
            (
                "agent/kill-after-handoff",
                "agent/approval-before-handoff",
                "agent/approval-beside-handoff",
                "agent/approval-after-handoff",
            ),
            _RERUN,
        ),
    ),
)


def resume_conformance_targets() -> list[Target]:
    reference = Target(
        "reference/sqlite",
        f"{_PACKAGE}.engine:Engine",
        "A small engine of our own, which shows that the contract can be met.",
        requires=("resume-conformance",),
        calls={"recover": "load the newest checkpoint", "reply": "claim with one INSERT, run on"},
    )
    agent = Target(
        "reference/agent",
        f"{_PACKAGE}.agent:Agent",
        "A small agent of our own, which shows that the contract can be met.",
        requires=("resume-conformance",),
        calls={"recover": "run the calls that have no result", "decide": "claim with one INSERT"},
        kind="agent",
    )
    twin = node_target(
        "reference/agent-js",
        "reference/agent.mjs",
        "The same agent in JavaScript, which shows that the Node worker is sound.",
        calls={"recover": "run the calls that have no result", "decide": "claim with one link()"},
        kind="agent",
        default=False,
    )
    return [reference, *(control.target for control in CONTROLS), agent, twin]
