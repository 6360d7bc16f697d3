"""An Agent that is restored from its newest checkpoint begins its conversation again.

The saved agent lacks its messages, so the model asks for the first tool again. The model here is a
server on loopback, since a checkpoint restores only a provider's client.
"""

import json
import multiprocessing
import os
import signal
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

home = TemporaryDirectory()
os.environ |= {"CREWAI_DISABLE_TELEMETRY": "true", "CREWAI_TRACING_ENABLED": "false"}
os.environ |= {"CREWAI_STORAGE_DIR": home.name, "OPENAI_API_KEY": "none"}

from crewai import LLM, Agent, CheckpointConfig  # noqa: E402
from crewai.tools import BaseTool  # noqa: E402

charges, checkpoints = Path(home.name, "charges"), Path(home.name, "checkpoints")


class Model(BaseHTTPRequestHandler):
    """Calls charge once, and then ends. The first process is killed while it waits for that."""

    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        call = {"id": "1", "type": "function", "function": {"name": "charge", "arguments": "{}"}}
        answer = {"role": "assistant", "tool_calls": [call]}
        if any(message["role"] == "tool" for message in messages):
            answer = {"role": "assistant", "content": "Done."}
            if first.is_alive():
                time.sleep(2)  # Every checkpoint so far is written meanwhile.
                return os.kill(first.pid, signal.SIGKILL)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": answer}]}).encode())
        return None


class Charge(BaseTool):
    name: str = "charge"
    description: str = "Charges the customer."

    def _run(self) -> str:
        with charges.open("a") as log:
            log.write("x")
        return "receipt-17"


def start() -> None:
    llm = LLM("any", provider="openai", base_url=os.environ["OPENAI_BASE_URL"])
    config = CheckpointConfig(location=str(checkpoints), on_events=["*"])
    clerk = {"role": "Clerk", "goal": "Charge", "backstory": "None"}
    Agent(**clerk, llm=llm, tools=[Charge()], checkpoint=config).kickoff("Pay.")


server = HTTPServer(("127.0.0.1", 0), Model)
os.environ["OPENAI_BASE_URL"] = f"http://127.0.0.1:{server.server_port}/v1"
first = multiprocessing.get_context("fork").Process(target=start)
first.start()
Thread(target=server.serve_forever, daemon=True).start()
first.join()

newest = max(checkpoints.rglob("*.json"), key=lambda path: path.stat().st_mtime_ns)
saved = "receipt-17" in json.dumps(json.loads(newest.read_text())["entities"])
Agent.from_checkpoint(CheckpointConfig(restore_from=str(newest))).kickoff("Pay.")
count = len(charges.read_text())
print(f"The checkpoint's agent held the tool's result: {saved}. Charges: {count}.")
sys.exit(0 if count == 2 and not saved else 1)
