"""The LlamaIndex rows."""

from resume_conformance import Target
from resume_conformance.adapters.llama_index import known_issues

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


def resume_conformance_targets() -> list[Target]:
    rows = [
        Target(
            id="llama-index/snapshot",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; a step asks with wait_for_event",
            options={"asking": "wait"},
            requires=("llama-index-workflows>=2.17.0",),
            calls=_SNAPSHOT_CALLS,
            known=known_issues.SNAPSHOT,
        ),
        Target(
            id="llama-index/snapshot-pair",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; one step asks and another takes the answer",
            options={"asking": "pair"},
            requires=("llama-index-workflows>=2.17.0",),
            calls=_SNAPSHOT_CALLS,
            known=known_issues.SNAPSHOT_PAIR,
        ),
        Target(
            id="llama-index/server",
            factory=f"{_PACKAGE}.server:ServerAdapter",
            summary="WorkflowServer on SQLite, restarted only once the run is 30 s old",
            requires=("llama-agents-server>=0.5.0", "llama-index-workflows>=2.17.0"),
            calls=_SERVER_CALLS,
            default=False,
            known=known_issues.SERVER,
        ),
    ]
    factory, recipe = f"{_PACKAGE}.workaround:WithRecipe", "adapters/llama_index/recipe.py"
    return [*rows, rows[1].workaround("llama-index", factory, recipe)]
