"""A Pydantic AI agent whose tools without approval are output tools that tell the model to retry.

The report is about a turn that has both such an output call and a call that needs approval.
"""

from typing import Any

from pydantic_ai import Agent, DeferredToolRequests, ModelRetry, ToolOutput

from resume_conformance import AgentRun, Tool
from resume_conformance.adapters.pydantic_ai import agent
from resume_conformance.adapters.pydantic_ai.history import SavedHistory


class WithOutputTool(SavedHistory):
    def open(self, run: AgentRun) -> None:
        super().open(run)
        gated = [agent.tool(tool, tool.acall) for tool in run.tools if tool.needs_approval]
        outputs = [_output(tool) for tool in run.tools if not tool.needs_approval]
        kinds: Any = [str, DeferredToolRequests, *outputs]
        self.agent = Agent(self.agent.model, tools=gated, output_type=kinds)


def _output(tool: Tool) -> Any:
    async def call(order: str) -> str:
        raise ModelRetry(await tool.acall(order))

    return ToolOutput(call, name=tool.name)
