import asyncio
from types import SimpleNamespace

import pytest

pytest.importorskip("workflows")

from workflows import Workflow, step
from workflows.events import HumanResponseEvent, InputRequiredEvent, StartEvent, StopEvent

from resume_conformance.adapters.llama_index import releases
from resume_conformance.adapters.llama_index.agent_row import AGENT
from resume_conformance.adapters.llama_index.events import (
    AnswerTaken,
    Question,
    open_prompts,
)
from resume_conformance.adapters.llama_index.server_stream import StreamView
from resume_conformance.harness.trials.causes import known_cause
from resume_conformance.scenarios.catalog import SCENARIOS


def shown_after(*events):
    prompts = []
    for event in events:
        prompts = open_prompts(prompts, event)
    return prompts


def test_an_answer_closes_only_its_own_question_and_round():
    asked = [Question(prompt=text) for text in ("left|0|a", "right|0|a", "left|1|a")]
    taken = AnswerTaken(question="left", round=0)
    assert shown_after(*asked, taken, StopEvent()) == ["right|0|a", "left|1|a"]


def test_a_question_asked_again_shows_once_with_its_newest_draft():
    assert shown_after(Question(prompt="q|0|old"), Question(prompt="q|0|new")) == ["q|0|new"]


def test_a_question_asked_again_after_its_answer_is_open():
    question = Question(prompt="q|0|a")
    taken = AnswerTaken(question="q")
    assert shown_after(question, taken) == []
    assert shown_after(question, taken, question) == ["q|0|a"]


ASKED = ("Question", {"prompt": "q|0|a"})
IDLE = ("WorkflowIdleEvent", {})


def worker(name, step_state):
    return "StepStateChanged", {"name": name, "worker_id": "0", "step_state": step_state}


@pytest.mark.parametrize(
    ("events", "at_once", "later"),
    [
        ([ASKED, IDLE], True, True),
        ([IDLE], False, False),
        ([ASKED, IDLE, worker("ask", "running")], False, False),
        ([worker("ask", "running"), worker("ask", "not_running"), ASKED], False, True),
        ([worker("sibling", "running"), ASKED], False, False),
        ([worker("killed", "running"), ASKED, IDLE], True, True),
    ],
)
def test_the_server_run_is_parked_only_with_a_question_open_and_no_step_at_work(
    events, at_once, later
):
    view = StreamView()
    for sequence, (kind, fields) in enumerate(events):
        view.read(sequence, kind, fields, now=0)
    assert (view.parked(now=0), view.parked(now=60)) == (at_once, later)


class SlowToAsk(Workflow):
    @step
    async def ask(self, ev: StartEvent) -> InputRequiredEvent:
        await asyncio.sleep(0.05)
        return InputRequiredEvent()

    @step
    async def take(self, ev: HumanResponseEvent) -> StopEvent:
        return StopEvent()


@pytest.mark.parametrize("reports_idle", [True, False])
def test_a_run_is_idle_only_once_it_has_asked(reports_idle, monkeypatch):
    monkeypatch.setattr(releases, "_REPORTS_IDLE", reports_idle)
    wanted = [InputRequiredEvent, releases.Idle, StopEvent]

    async def follow():
        handler, seen = SlowToAsk().run(), []
        async for event in releases.send_and_follow(handler):
            seen.append(type(event))
            if isinstance(event, releases.Idle):
                await handler.send_event(HumanResponseEvent())
        return [kind for kind in dict.fromkeys(seen) if kind in wanted]

    assert asyncio.run(follow()) == wanted


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        ("ValueError: Worker 0 not found in in_progress", "llama-index-restored-run-unsaved"),
        ("ValueError: Path 'memory' not found in state", "llama-index-memory-dropped"),
    ],
)
def test_two_value_errors_are_told_apart_by_their_messages(error, cause):
    finding = SimpleNamespace(property="LV", code="refused", events=[0])
    history = [SimpleNamespace(detail={"error": error})]
    assert known_cause(AGENT, SCENARIOS["agent/kill-in-tool"], finding, history).id == cause
