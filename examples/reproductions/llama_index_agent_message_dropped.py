"""A FunctionAgent that is restored in the middle of a run drops the message that it is given."""

import asyncio
import json
import sys
from typing import Any

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from workflows import Context

heard: list[str] = []
asked = asyncio.Event()


def answer(messages: list[ChatMessage], **_: Any) -> ChatMessage:
    heard.extend(str(message.content) for message in messages)
    return ChatMessage(role="assistant", content="Done.")


class Stalled(FunctionAgent):
    async def take_step(self, *_: Any) -> Any:
        asked.set()
        await asyncio.sleep(60)


async def main() -> bool:
    llm = MockFunctionCallingLLM(response_generator=answer, is_chat_model=True)
    handler = Stalled(llm=llm).run("Pay order 17.")
    await asked.wait()
    saved = json.dumps(handler.ctx.to_dict())
    await handler.cancel_run()

    agent = FunctionAgent(llm=llm, streaming=False)
    result = await agent.run("Stop, do not pay.", ctx=Context.from_dict(agent, json.loads(saved)))
    print(f"The run returned {str(result)!r}, and the model was sent {heard}.")
    return heard == ["Pay order 17."]


sys.exit(0 if asyncio.run(main()) else 1)
