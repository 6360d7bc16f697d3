"""Turns what a run of the model prints into a history. It translates, and judges nothing.

An event is a line such as `@ enter process=2 step=1 token=1 answer=0 marks=1,0,0,0`.
"""

from dataclasses import replace
from typing import Any, cast, get_args

from resume_conformance.reports.history import Event, EventKind
from resume_conformance.scenarios.faults import KINDS, Fault, Judged
from resume_conformance.scenarios.graph import state as names
from resume_conformance.scenarios.graph.workflow import Step, Workflow
from resume_conformance.scenarios.scenario import Scenario

QUESTION = "approve"
WORKFLOW = Workflow(
    (
        Step("prepare"),
        Step("charge", calls=True),
        Step("question", asks=(QUESTION,)),
        Step("send", calls=True),
    )
)
_STEPS = list(WORKFLOW.steps)
_NONE, _YES, _BAD = "0", "1", "255"

Words = dict[str, str]
Detail = dict[str, Any]


def history(output: str) -> list[Event]:
    """Lines that are not events, the model's own verdict among them, are not read."""
    events: list[Event] = []
    faults: list[Fault] = []
    outcomes: dict[str, Detail] = {}
    for line in output.splitlines():
        if not line.startswith("@ "):
            continue
        _, kind, *pairs = line.split()
        words = dict(pair.split("=") for pair in pairs)
        process = words.get("process", "")
        step = _STEPS[int(words["step"])] if "step" in words else ""
        detail = outcomes[process] if kind == "end" else _detail(kind, step, words)
        if kind == "outcome":
            outcomes[process] = detail
        elif kind == "snapshot":
            faults[-1] = replace(faults[-1], then="copy")
        elif "kind" in words:
            fault = _fault(words["kind"], step)
            detail |= {"fault": len(faults), "kind": fault.kind, "cause": str(fault)}
            faults.append(fault)
        events.append(
            Event(len(events) + 1, cast(EventKind, kind), line[2:], process, step, detail=detail)
        )
    scenario = Scenario(
        "model/run", "A run of the model.", WORKFLOW, tuple(faults), get_args(Judged)
    )
    return [Event(0, "plan", detail={"role": "main", "scenario": scenario.to_data()}), *events]


def _fault(name: str, step: str) -> Fault:
    kind = name.replace("_", "-")
    return Fault(kind, {"question": QUESTION, "run": ""}.get(KINDS[kind].place, step))


def _detail(kind: str, step: str, words: Words) -> Detail:
    match kind:
        case "spawn" if words["answer"] != _NONE:
            return {"role": words["role"], "prompt": _prompt(words), "answer": _answer(words)}
        case "spawn":
            return {"role": words["role"]}
        case "enter":
            return {"state": _state(words)}
        case "return":
            fields = [names.mark_field(step), *([names.TOKEN] if step == _STEPS[0] else [])]
            return {"update": {field: _state(words)[field] for field in fields}}
        case "request":
            token = _token(words["token"])
            answers = {} if words["answer"] == _NONE else {QUESTION: _answer(words)}
            return {"key": names.mark(step, 0, token), "token": token, "answers": answers}
        case "effect":
            return {"key": names.mark(step, 0, _token(words["token"]))}
        case "kill":
            # The model has no background writes. A kill inside a step finds the worker at rest.
            return {"settled": True, "quiet": not words["kind"].endswith("write")}
        case "outcome" if words["status"] == "finished":
            return {"status": "finished", "state": _state(words)}
        case "outcome" if words["status"] == "parked":
            return {"status": "parked", "prompts": [_prompt(words)]}
        case "outcome":
            return {"status": words["status"], "error": "the engine raised"}
    return {}


def _state(words: Words) -> Detail:
    state: Detail = {}
    if words["token"] != _NONE:
        state[names.TOKEN] = _token(words["token"])
    if words["answer"] != _NONE:
        state[names.answer_field(QUESTION)] = _answer(words)
    for step, mark in zip(_STEPS, words["marks"].split(","), strict=True):
        if mark != _NONE:
            value = {"repr": "a bad value"} if mark == _BAD else names.mark(step, 0, _token(mark))
            state[names.mark_field(step)] = value
    return state


def _token(number: str) -> str:
    return f"token{int(number):03}"


def _prompt(words: Words) -> str:
    return str(names.Prompt(QUESTION, 0, _token(words["draft"])))


def _answer(words: Words) -> str:
    return names.answer_text(WORKFLOW, QUESTION, 0, yes=words["answer"] == _YES)
