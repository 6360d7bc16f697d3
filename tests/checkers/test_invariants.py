"""What must hold of every history, on runs that a sound and a careless engine would make."""

import re

import msgspec
from checkers.story import Story
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from resume_conformance.harness.checkers.judge import judge
from resume_conformance.reports.codes import TRIAL_CODES
from resume_conformance.reports.history import Event
from resume_conformance.scenarios.catalog import workflows
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.links import route
from resume_conformance.scenarios.graph.state import answer_field, answer_text

WORKFLOWS = [w for w in vars(workflows).values() if isinstance(w, workflows.Workflow)]
few = settings(max_examples=60)


@st.composite
def histories(draw, careless=False):
    """A run through kills and pauses, and perhaps forks. A careless engine may also go back to
    any earlier step, lose a field or give up."""
    workflow = draw(st.sampled_from(WORKFLOWS))
    visits = list(route(workflow.blocks, {answer_field(q): "yes" for q in workflow.askers}))
    kills = sorted(draw(st.sets(st.sampled_from(visits), max_size=3)), key=visits.index)
    faults = [Fault("kill-on-entry", *place) for place in kills]
    forks = workflow == workflows.APPROVAL and draw(st.booleans())
    faults += [Fault("fork", "approve")] * forks
    judges = ("PC", "EO", "CV", *["CO"] * bool(workflow.askers), *["FD"] * forks)
    story = Story("linear/clean", *faults, workflow=workflow, judges=judges)
    for index, (step, round_) in enumerate(visits):
        if (step, round_) in kills:
            story.crash(step).recover()
            slip = draw(st.sampled_from(["go back", "lose", "refuse", "hang"])) if careless else ""
            if slip == "go back":
                story.run(" ".join(s for s, _ in visits[draw(st.integers(0, index)) : index]))
            elif slip == "lose":
                story.lose(draw(st.sampled_from(["token", *story.state])))
            elif slip:
                return getattr(story, slip)().history
        story.run(step)
        for question in workflow.steps[step].asks:
            story.park(question).reply(answer_text(workflow, question, round_, True), question)
    story.finish()
    if forks:
        story.fault("a fork")
        for _ in range(2):
            story.reply("no", role="fork").run("send").finish()
    return story.history


any_histories = histories() | histories(careless=True)


def inserted(history, index, event):
    events = [*history[:index], event, *history[index:]]
    return [replace(event, seq=seq) for seq, event in enumerate(events)]


def said(history):
    return {
        name: (judged.verdict, judged.reason, [(f.code, f.message) for f in judged.findings])
        for name, judged in judge(history).items()
    }


def verdicts(history):
    return {judged.verdict for judged in judge(history).values()}


@few
@given(histories())
def test_a_sound_engine_passes_everything(history):
    assert verdicts(history) == {"pass"}


@few
@given(histories(), st.data())
def test_a_second_effect_anywhere_in_the_run_fails(history, data):
    end = next(event.seq for event in history if event.kind == "end")
    effect = data.draw(st.sampled_from([e for e in history[:end] if e.kind == "effect"]))
    second = replace(effect, detail={"key": "another key"})
    judged = judge(inserted(history, data.draw(st.integers(1, end)), second))["EO"]
    assert [finding.code for finding in judged.findings] == ["effect-doubled"]


@few
@given(histories(), st.data())
def test_any_effect_taken_out_fails(history, data):
    effect = data.draw(st.sampled_from([event for event in history if event.kind == "effect"]))
    judged = judge([event for event in history if event is not effect])["EO"]
    assert [finding.code for finding in judged.findings] == ["effect-missing"]


@few
@given(histories(), st.data())
def test_nothing_passes_if_a_kill_never_fired(history, data):
    assume(kills := [e for e in history if e.kind == "kill" and "fault" in e.detail])
    kill = data.draw(st.sampled_from(kills))
    judgements = judge([event for event in history if event is not kill])
    # A fork is a fault of its own, and that one did fire.
    assert {j.verdict for name, j in judgements.items() if name != "FD"} == {"unknown"}


@few
@given(any_histories, st.data())
def test_store_writes_change_nothing(history, data):
    written = history
    for index in (*data.draw(st.lists(st.integers(1, len(history)), max_size=4)), len(history) + 4):
        written = inserted(written, index, Event(0, "write", process=history[-1].process))
    assert said(written) == said(history)


@few
@given(any_histories)
def test_the_names_of_tokens_and_processes_and_the_times_change_nothing(history):
    text = msgspec.json.encode(history).decode()
    text = re.sub(r"token(\d+)", lambda m: f"{999 - int(m[1])}f", text)
    renamed = [
        replace(event, process=event.process[::-1], at=-event.seq, text="other words")
        for event in msgspec.json.decode(text, type=list[Event])
    ]
    assert judge(renamed) == judge(history)


@few
@given(histories(careless=True))
def test_every_finding_has_advice_and_names_events_of_the_history_in_order(history):
    assume(findings := [f for judged in judge(history).values() for f in judged.findings])
    for finding in findings:
        assert finding.code in TRIAL_CODES
        assert finding.events
        assert list(finding.events) == sorted(set(finding.events) & set(range(len(history))))
