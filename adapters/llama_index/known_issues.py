"""The known causes of LlamaIndex's findings."""

from dataclasses import replace

from resume_conformance import Known

_OLDEST = "llama-index-workflows 2.17.0 or earlier"
_SCRIPTS = "examples/reproductions/llama_index_"
_RECIPE = "workaround/llama-index"

_STRAY = Known(
    ["CO"],
    "Ask with a pair of steps, give each question's answer an event class of its own, and send "
    "an answer only while its question is open.",
    codes=["answer-strayed"],
    id="llama-index-waiter-takes-any",
    since=_OLDEST,
    title="After a restore, a waiting step takes an answer meant for another question",
    explanation="""A snapshot leaves out the `requirements` of `wait_for_event`. The step is
    replayed to rebuild them, and until that replay reaches the wait, any event of the right class
    matches. A reply sent right after the restore, as the docs show, falls in that gap if the step
    awaits anything before it asks. One "yes" then approves two parallel questions, and a duplicate
    approves the next one.

    [On the server](../examples/reproductions/llama_index_server_answer_strays.py) it is no race,
    because a reloaded run never gets its requirements back. That takes no crash, since the server
    unloads any run that has been idle for 60 s.""",
    example="parallel-questions/reply",
    reproduction=f"{_SCRIPTS}answer_strays.py",
    workaround=_RECIPE,
)
_TWICE = Known(
    ["CO"],
    "Keep a list of the open questions, and send an answer only while its question is on it.",
    codes=["consumed-twice", "answer-strayed", "answer-replaced"],
    id="llama-index-answer-twice",
    since=_OLDEST,
    title="An answer that arrives twice is taken twice",
    explanation="""With a pair of steps, the second runs for every event of its class, whether or
    not a question is open. With `wait_for_event`, each answer that arrives before the replayed step
    returns starts another replay, and each of those goes on to the next step. On the server, racing
    replies do that now and then.""",
    example="two-questions/duplicate-reply",
    reproduction=f"{_SCRIPTS}answer_twice.py",
    workaround=_RECIPE,
)
_ENDED = Known(
    ["PC", "EO", "LV"],
    'Keep only snapshots whose "is_running" is true, and record the end of the run yourself.',
    announced="https://github.com/run-llama/workflows-py/blob/main/docs/src/content/docs/"
    "llamaagents/workflows/managing_state.md#maintaining-context-across-runs",
    faults=["exception", "router-error", "recover-finished"],
    id="llama-index-ended-run-restarts",
    since=_OLDEST,
    title="Resuming a run that failed or finished starts it anew",
    explanation="""The documented loop also saves when a step raises and when the last one ends.
    That snapshot is marked as not running, and `run(ctx=...)` then sends a new `StartEvent` with
    the old state. Every finished step runs again, with no error. A late reply to a finished run
    does the same. If a step had waited for an event, the new start can wait there again without
    asking. The docs present this call as the way to begin a next run on the same state.""",
    example="fan-out/sibling-raises",
    reproduction=f"{_SCRIPTS}ended_run_restarts.py",
    workaround=_RECIPE,
)
_INVALID = Known(
    ["CV"],
    "Declare the state model with validate_assignment=True.",
    codes=["invalid-seen", "store-rejected"],
    faults=["invalid-state"],
    id="llama-index-state-unchecked",
    since=_OLDEST,
    title="Typed state takes a value of the wrong type",
    explanation="""An assignment inside `edit_state()` is not validated, and the next step reads the
    bad value. A snapshot is still taken, with only a warning, and restoring it raises. The server
    reloads the state for each step, and stops there.""",
    example="linear/invalid-state",
    reproduction=f"{_SCRIPTS}invalid_state.py",
    workaround=_RECIPE,
)
_ASKED_AGAIN = Known(
    ["PC", "EO", "CO", "RD", "LV"],
    "Await nothing before wait_for_event in that step, or ask with a pair of steps.",
    codes=[
        *("step-repeated", "call-repeated", "consumed-twice", "still-waiting", "copies-differ"),
        *("answer-lost", "answer-replaced", "draft-swapped"),
    ],
    shapes=["questions"],
    id="llama-index-asked-again",
    since=_OLDEST,
    title="After a restore, an answered question can be opened again",
    explanation="""The restore replays the waiting step, and so does the answer. If the first replay
    ends last, it asks again. Later snapshots hold that question as open, so the next restore runs
    the finished step once more. It can then take another question's answer, and redo all that
    follows it. This is a race, which strikes a trial now and then on a busy machine.""",
    reproduction=f"{_SCRIPTS}asked_again.py",
)
_YOUNG_RUN = Known(
    ["LV"],
    "After a crash, wait 30 s before you restart the server, or restart it once more.",
    codes=["hung"],
    id="llama-index-server-skips-young-run",
    since="llama-agents-server 0.6.1",
    title="A server that restarts promptly never resumes a young run",
    explanation="""The server looks for interrupted runs once, at start-up, and passes over those
    that began in the last 30 s. Such a run stays `running` with nothing at work on it.""",
    example="linear/kill-between-steps",
    reproduction=f"{_SCRIPTS}server_young_run.py",
    workaround="llama-index/server",
)
_QUESTION_LOST = Known(
    ["LV"],
    "Alert on runs that stay running with no new events.",
    codes=["hung"],
    faults=["kill-*-write"],
    shapes=["questions"],
    id="llama-index-server-question-lost",
    since="llama-agents-server 0.5.0 or earlier",
    title="A server killed just before it publishes a question never asks it",
    explanation="""The server saves the waiter first and the question's event afterwards. After a
    kill between the two, the run waits for an answer to a question that no client can see.
    `approval/kill-before-writes` shows it, and takes 30 s for each store write.""",
    reproduction=f"{_SCRIPTS}server_question_lost.py",
)
_RENAMED = Known(
    ["LV"],
    "Keep a step under its old name until no run waits in it.",
    faults=["redeploy-rename"],
    id="llama-index-renamed-step",
    title="After the waiting step is renamed, the run ignores its answer",
    explanation="""A snapshot keeps each waiter under its step's name, and a name that the workflow
    lacks is skipped with no error. The run is restored as running, with nothing to do.""",
    example="approval/redeploy-renames-step",
    reproduction=f"{_SCRIPTS}step_renamed.py",
)
_STARTED_TWICE = Known(
    ["PC", "EO"],
    "Look the handler_id up before you start a run with it.",
    faults=["duplicate-start"],
    id="llama-index-server-start-runs-again",
    title="The server runs a finished handler again when its start is retried",
    explanation="""A `handler_id` that is running gets a 409. One that has ended starts a new run,
    which repeats every step.""",
    example="linear/duplicate-start",
    reproduction=f"{_SCRIPTS}server_start_twice.py",
)
SAVE_RAISES = Known(
    ["LV"],
    "Upgrade llama-index-workflows to 2.12.2 or later.",
    codes=["refused"],
    errors=["ValueError: Worker * not found in in_progress"],
    id="llama-index-restored-run-unsaved",
    since="llama-index-workflows 2.11.6 or earlier, and fixed in 2.12.2",
    title="In older releases, a run that was restored inside a step cannot be saved again",
    explanation="""Once the interrupted step has ended, `Context.to_dict` raises "Worker 0 not found
    in in_progress", which stops the checkpoint loop. To see it, run `linear/kill-during-call` with
    `--with llama-index-workflows==2.12.1`.""",
    reproduction="examples/reproductions/older_releases/llama_index_save_raises.py",
)

SNAPSHOT = (SAVE_RAISES, _RENAMED, _STRAY, _ENDED, _INVALID, _ASKED_AGAIN)
SNAPSHOT_PAIR = (SAVE_RAISES, _TWICE, _ENDED, _INVALID)
SERVER = (
    replace(_STRAY, workaround=""),
    replace(_TWICE, example="", workaround=""),
    _RENAMED,
    _STARTED_TWICE,
    _QUESTION_LOST,
)
PROMPT_SERVER = (_YOUNG_RUN, *SERVER[:-1])
ON_DBOS = SERVER[1:-1]
