"""A Strands agent on `FileSessionManager`, the session manager that old releases have."""

from typing import Any

from strands import Agent, tool
from strands.models.openai import OpenAIModel
from strands.session import FileSessionManager

from resume_conformance import AgentAdapter, AgentRun, Finished, Outcome, Tool


class OnFileSession(AgentAdapter):
    def open(self, run: AgentRun) -> None:
        model = OpenAIModel(client_args={"base_url": run.model_url, "api_key": "-"}, model_id="any")
        session = FileSessionManager(run.id, str(run.store))
        tools = [*map(_tool, run.tools)]
        self.agent = Agent(model, tools=tools, session_manager=session, callback_handler=None)

    async def start(self, run: AgentRun) -> Outcome:
        return await self.send_message(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        await self.agent.invoke_async(text)
        return Finished(None)

    async def recover(self, run: AgentRun) -> Outcome:
        await self.agent.invoke_async()
        return Finished(None)


def _tool(given: Tool) -> Any:
    @tool(name=given.name, description=given.description)
    async def call(order: str) -> str:
        return await given.acall(order)

    return call
