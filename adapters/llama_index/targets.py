"""The LlamaIndex rows."""

from resume_conformance import Target
from resume_conformance.adapters.llama_index import known_issues
from resume_conformance.adapters.llama_index.agent_row import AGENT, AGENT_WITH_RECIPE, LAZY_MODULES

_PACKAGE = "resume_conformance.adapters.llama_index"
_SNAPSHOT_CALLS = {
    "start": "workflow.run(), saving handler.ctx.to_dict() at each NOT_RUNNING and each question",
    "recover": "workflow.run(ctx=Context.from_dict(workflow, newest_snapshot))",
    "reply": "as in recover, then handler.send_event(HumanResponseEvent)",
    "fork": "workflow.run(ctx=Context.from_dict(workflow, snapshot_at_the_question))",
}
_WORKFLOWS = ("llama-index-workflows>=2.11.6",)
_SERVER = ("llama-agents-server>=0.5.0", "llama-index-workflows>=2.17.0")
_SERVER_CALLS = {
    "start": "client.run_workflow_nowait(name, handler_id=...)",
    "recover": "start a new server on the store, once an interrupted run is 30 s old",
    "reply": "client.send_event(handler_id, HumanResponseEvent)",
}
_OWN_LOOP = "Save a snapshot after each step and each question, and replace its file atomically."
_OWN_QUESTIONS = "Follow the event stream to know which questions are open."


def resume_conformance_targets() -> list[Target]:
    rows = [
        Target(
            id="llama-index/snapshot",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; a step asks with wait_for_event",
            options={"asking": "wait"},
            requires=_WORKFLOWS,
            preload=LAZY_MODULES,
            calls=_SNAPSHOT_CALLS,
            warm_up=True,
            known=known_issues.SNAPSHOT,
            user_must=[_OWN_LOOP, _OWN_QUESTIONS],
        ),
        Target(
            id="llama-index/snapshot-pair",
            factory=f"{_PACKAGE}.snapshot:SnapshotAdapter",
            summary="The documented checkpoint loop; one step asks and another takes the answer",
            options={"asking": "pair"},
            requires=_WORKFLOWS,
            preload=LAZY_MODULES,
            calls=_SNAPSHOT_CALLS,
            warm_up=True,
            known=known_issues.SNAPSHOT_PAIR,
            user_must=[
                _OWN_LOOP,
                _OWN_QUESTIONS,
                "Give each question's answer its own event class.",
            ],
        ),
        Target(
            id="llama-index/server",
            factory=f"{_PACKAGE}.server:ServerAdapter",
            summary="WorkflowServer on SQLite, restarted only once the run is 30 s old",
            requires=_SERVER,
            preload=LAZY_MODULES,
            calls=_SERVER_CALLS,
            default=False,
            known=known_issues.SERVER,
            user_must=[
                "After a crash, wait until every run is 30 s old before you restart the server. "
                "llama-index/server-prompt shows what happens otherwise.",
                _OWN_QUESTIONS,
            ],
        ),
        Target(
            id="llama-index/server-prompt",
            factory=f"{_PACKAGE}.server:ServerAdapter",
            summary="WorkflowServer on SQLite, restarted at once",
            options={"restart_after": 0},
            requires=_SERVER,
            preload=LAZY_MODULES,
            calls=_SERVER_CALLS | {"recover": "start a new server on the store"},
            default=False,
            known=known_issues.PROMPT_SERVER,
            user_must=[_OWN_QUESTIONS],
        ),
        Target(
            id="llama-index/dbos",
            factory=f"{_PACKAGE}.on_dbos:OnDBOS",
            summary="WorkflowServer on DBOSRuntime and SQLite, restarted at once",
            requires=("llama-agents-dbos>=0.7.0", "dbos>=2.31.1,<3", *_SERVER),
            calls=_SERVER_CALLS | {"recover": "start a new server on the database"},
            preload=("dbos._sys_db_sqlite", "sqlalchemy.dialects.sqlite", *LAZY_MODULES),
            default=False,
            known=known_issues.ON_DBOS,
            user_must=[
                "Fix application_version, or a deploy strands the runs that are parked.",
                _OWN_QUESTIONS,
            ],
        ),
    ]
    factory, recipe = f"{_PACKAGE}.workaround:WithRecipe", "adapters/llama_index/recipe.py"
    # The recipe needs to hear when a pair of steps is idle, which came with this release.
    needed = ("llama-index-workflows>=2.15.0",)
    with_recipe = rows[1].workaround("llama-index", factory, recipe, requires=needed)
    return [*rows, AGENT, with_recipe, AGENT_WITH_RECIPE]
