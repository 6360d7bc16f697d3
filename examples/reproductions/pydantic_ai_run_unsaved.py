"""Messages are saved from a run's result, so a crash in a tool loses the whole run.

When the user writes again, the model has no way to know that the tool has run.
"""

import multiprocessing
import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic_ai import Agent, ModelMessagesTypeAdapter
from pydantic_ai.models.test import TestModel


def request(folder: Path, text: str, crash: bool) -> None:
    def charge() -> str:
        with (folder / "charges").open("a") as log:
            log.write("x")
        if crash:
            os.kill(os.getpid(), signal.SIGKILL)
        return "charged"

    # This model calls each tool once, unless the conversation shows that it has done so.
    agent, saved = Agent(TestModel(), tools=[charge]), folder / "messages.json"
    history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes()) if saved.exists() else []
    saved.write_bytes(agent.run_sync(text, message_history=history).all_messages_json())


def charges(crash: bool) -> int:
    with TemporaryDirectory() as name:
        for given in [(Path(name), "Pay.", crash), (Path(name), "Are you there?", False)]:
            process = multiprocessing.get_context("fork").Process(target=request, args=given)
            process.start()
            process.join()
        return len(Path(name, "charges").read_text())


counts = charges(crash=False), charges(crash=True)
print(f"Two messages made {counts[0]} charge, and {counts[1]} with a crash in the first.")
sys.exit(0 if counts == (1, 2) else 1)
