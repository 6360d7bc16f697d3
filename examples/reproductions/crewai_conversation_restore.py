"""A conversational Agent whose session is restored by @persist refuses the next message."""

import os
import sys
from tempfile import TemporaryDirectory
from typing import Any

home = TemporaryDirectory()
os.environ |= {"CREWAI_DISABLE_TELEMETRY": "true", "CREWAI_TRACING_ENABLED": "false"}
os.environ |= {"CREWAI_STORAGE_DIR": home.name}

from crewai import Agent, BaseLLM  # noqa: E402
from crewai.flow.persistence import persist  # noqa: E402
from pydantic import ValidationError  # noqa: E402


class Script(BaseLLM):
    def call(self, *args: Any, **kwargs: Any) -> str:
        return "Final Answer: done"


def session() -> Any:
    """As a new process would build it."""
    clerk = {"role": "Clerk", "goal": "Charge", "backstory": "None"}
    agent = Agent(**clerk, llm=Script(model="script"), conversational=True)

    @persist()
    class Session(type(agent.as_flow())):
        pass

    return Session()


session().handle_turn("Pay order 17.", session_id="17")
try:
    session().handle_turn("Thank you.", session_id="17")
except ValidationError as error:
    print(f"The second message was refused: {str(error).splitlines()[0]}")
    sys.exit(0)
sys.exit("The second message was taken.")
