"""An agent that needs no model: a script calls one tool, whose body is the workflow's step.

A task's output is one line of JSON. It holds the fields that its step wrote, and later tasks get
it as their context, which is the only state that a Crew has.
"""

import json
import re
from typing import Any, ClassVar

from crewai import Agent, BaseLLM
from crewai.agents.agent_builder import base_agent
from crewai.tools import BaseTool

from resume_conformance import Run

TASK = "Run the step <{}>."
_TASK = re.compile(TASK.format("(.+?)"))
_OUTPUT = re.compile(r'\{"fields": .*\}')
_FEEDBACK = re.compile(r"User feedback: (.*)")


def fields_in(text: str) -> dict[str, Any]:
    """The fields of all the task outputs in a text."""
    outputs = [json.loads(output) for output in _OUTPUT.findall(text)]
    return {name: value for output in outputs for name, value in output["fields"].items()}


class StepTool(BaseTool):
    name: str = "run_step"
    description: str = "Runs one step of the workflow."
    current_run: ClassVar[Run]

    def _run(self, step: str, state: dict[str, Any]) -> str:
        run = self.current_run
        node = run.steps()[step]
        update = run.step(node, state)
        prompt = run.prompt(node.asks[0], state | update) if node.asks else None
        return json.dumps({"fields": update, "prompt": prompt})


class ScriptedLLM(BaseLLM):
    """Like a model, it knows only the conversation."""

    llm_type: str = "scripted"

    def call(self, messages: Any, *args: Any, **kwargs: Any) -> str:
        conversation = "\n".join(message["content"] for message in messages)
        *_, step, since_task = _TASK.split(conversation)
        context, _, since_call = since_task.partition("Action Input:")
        observations = _OUTPUT.findall(since_call)
        if not observations:
            arguments = json.dumps({"step": step, "state": fields_in(context)})
            return f"Thought: run it\nAction: run_step\nAction Input: {arguments}"
        output = json.loads(observations[-1])
        if feedback := _FEEDBACK.findall(since_call):
            run = StepTool.current_run
            output["fields"] |= run.answered(run.steps()[step].asks[0], feedback[-1])
        return f"Thought: done\nFinal Answer: {json.dumps(output)}"


# CrewAI restores a custom LLM as a real provider's client, unless its `llm_type` is its own. Then
# it restores the class named in this table or refuses, so no real client can ever be built.
base_agent._LLM_TYPE_REGISTRY["scripted"] = f"{__name__}.ScriptedLLM"


def scripted_agent() -> Agent:
    return Agent(
        role="Clerk",
        goal="Run each step",
        backstory="Follows the script",
        llm=ScriptedLLM(model="scripted"),
        tools=[StepTool()],
    )
