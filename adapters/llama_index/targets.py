"""The LlamaIndex rows."""

from resume_conformance import Known, Target

_PACKAGE = "resume_conformance.adapters.llama_index"
_SNAPSHOT_CALLS = {
    "start": "workflow.run(), saving handler.ctx.to_dict() at each NOT_RUNNING and each question",
    "recover": "workflow.run(ctx=Context.from_dict(workflow, newest_snapshot))",
    "reply": "as in recover, then handler.send_event(HumanResponseEvent)",
    "fork": "workflow.run(ctx=Context.from_dict(workflow, snapshot_at_the_question))",
}
_SERVER_CALLS = {
    "start": "client.run_workflow_nowait(name, handler_id=...)",
    "recover": "start a new server on the store, once an interrupted run is 30 s old",
    "reply": "client.send_event(handler_id, HumanResponseEvent)",
}

_INVALID_STATE = Known(
    ["CV"],
    "Declare the state model with validate_assignment=True.",
    codes=["invalid-seen", "store-rejected"],
)
_ENDED_RUN = Known(
    ["PC", "EO"],
    "A snapshot taken after a run has finished or failed starts it anew. Resume only from one "
    'whose "is_running" is true, and record the end of the run yourself.',
    scenarios=["linear/exception", "linear/recover-finished", "fan-out/sibling-raises"],
)
_RESTORED_WAITER = Known(
    ["CO"],
    "The requirements of wait_for_event are not saved, so a restored waiter can take any answer. "
    "Give each question's answer an event class of its own.",
    codes=["answer-strayed"],
)
_PAIR_TAKES_ALL = Known(
    ["CO"],
    "A step runs for every event of its type. Record in the state which questions are open, "
    "and drop other answers in that step.",
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="llama-index/snapshot",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; a step asks with wait_for_event",
            options={"asking": "wait"},
            requires=("llama-index-workflows",),
            calls=_SNAPSHOT_CALLS,
            known=(_ENDED_RUN, _INVALID_STATE, _RESTORED_WAITER),
        ),
        Target(
            id="llama-index/snapshot-pair",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; one step asks and another takes the answer",
            options={"asking": "pair"},
            requires=("llama-index-workflows",),
            calls=_SNAPSHOT_CALLS,
            known=(_ENDED_RUN, _INVALID_STATE, _PAIR_TAKES_ALL),
        ),
        Target(
            id="llama-index/server",
            factory=f"{_PACKAGE}.server:ServerAdapter",
            summary="WorkflowServer on SQLite, restarted only once the run is 30 s old",
            requires=("llama-agents-server", "llama-index-workflows"),
            calls=_SERVER_CALLS,
            default=False,
            known=(_RESTORED_WAITER,),
        ),
    ]
