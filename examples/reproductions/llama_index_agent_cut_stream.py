"""The model's answer ends inside a tool call, and the tool runs with None for its argument.

That happens when a stream ends early but cleanly, and when the model runs out of tokens. Nor are
whole arguments checked: the tool also gets a list for its text.
"""

import asyncio
import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.openai import OpenAI

charged: list[str] = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        messages = request["messages"]
        # The model meant {"order": "1042"}.
        function = {"name": "charge", "arguments": '{"order": "10'}
        if self.path.startswith("/list"):
            function["arguments"] = '{"order": [10]}'
        cut = {"tool_calls": [{"index": 0, "id": "1", "type": "function", "function": function}]}
        delta = {"role": "assistant", **({"content": "Done."} if messages[1:] else cut)}
        reason = "length" if self.path.startswith("/limit") else None
        part = "delta" if request["stream"] else "message"
        body = json.dumps({"choices": [{part: delta, "finish_reason": reason}]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\n" if request["stream"] else body).encode())


def charge(order: str) -> str:
    """Charges for an order."""
    charged.append(order)
    return "charged"


async def main(port: int) -> None:
    for ending, streaming in (("cut", True), ("limit", True), ("limit", False), ("list", False)):
        llm = OpenAI("gpt-4o", api_base=f"http://127.0.0.1:{port}/{ending}", api_key="none")
        await FunctionAgent(llm=llm, tools=[charge], streaming=streaming).run("Pay.")


server = HTTPServer(("127.0.0.1", 0), Model)
Thread(target=server.serve_forever, daemon=True).start()
asyncio.run(main(server.server_port))
print(f"Charged for the orders {charged}.")
sys.exit(0 if charged == [None, None, None, [10]] else 1)
