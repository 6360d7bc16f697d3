"""What a step's body does. The harness works it out, so that no worker needs these rules."""

import json
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from resume_conformance.scenarios.graph import state as names
from resume_conformance.scenarios.graph.agent import ARGUMENT, tool_of
from resume_conformance.scenarios.graph.state import Prompt, State
from resume_conformance.scenarios.graph.workflow import Step, Workflow, first_name


@dataclass(frozen=True)
class Body:
    """One entry into a step. `state` is as the history shows it."""

    workflow: Workflow
    step: Step
    state: dict[str, Any]

    @classmethod
    def entered(cls, workflow: Workflow, name: str, state: State) -> "Body":
        """An agent enters a tool, whose argument names the step. An argument that the model
        never gave still runs the tool, with that text as its token."""
        if not workflow.turns:
            return cls(workflow, workflow.steps[first_name(name)], dict(state))
        steps = {call: step for call, step in workflow.steps.items() if tool_of(call) == name}
        step, token = next(iter(steps.values())), state.get(ARGUMENT, "")
        with suppress(AttributeError, KeyError, ValueError):
            prompt = Prompt.parse(token)
            step, token = steps[prompt.question], prompt.draft
        seen = {names.TOKEN: token, "call_id": state.get("call_id")}
        return cls(workflow, step, {field: text for field, text in seen.items() if text})

    @property
    def round(self) -> int:
        return names.round_of(self.workflow, self.step.name, self.state)

    def update(self, extra_field: bool = False, invalid: bool = False) -> dict[str, Any]:
        """The fields that it writes. True stands for the workflow's sample value."""
        if self.workflow.turns:
            return {}
        name, update = self.step.name, dict[str, Any]()
        if self.step == self.workflow.first:
            update[names.TOKEN] = secrets.token_hex(4)
            if self.workflow.value:
                update[names.VALUE] = True
            if extra_field:
                update[names.EXTRA] = "written before the redeploy"
        mark = names.mark(name, self.round, update.get(names.TOKEN) or self._token)
        update[names.mark_field(name)] = ["not", "text"] if invalid else mark
        if self.workflow.looped[-1:] == (name,):
            update[names.ROUND] = self.round + 1
        return update

    def call(self, process: str) -> dict[str, Any] | None:
        """The POST that it sends to the mock service, if any."""
        if not self.step.calls:
            return None
        name, state = self.step.name, self.state
        fields = {question: names.answer_field(question) for question in self.workflow.askers}
        answers = {question: state[field] for question, field in fields.items() if field in state}
        sent = {"step": name, "round": self.round, "process": process, "token": self._token}
        key = ascii(names.mark(name, self.round, self._token))[1:-1]
        return {
            "path": f"/{name}",
            "headers": {"Idempotency-Key": key, "Content-Type": "application/json"},
            "body": json.dumps(sent | {"answers": answers}),
        }

    @property
    def _token(self) -> Any:
        return self.state.get(names.TOKEN, "")
