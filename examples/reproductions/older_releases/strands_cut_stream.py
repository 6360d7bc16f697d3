"""On strands-agents 1.20.0, a stream that ends inside a tool call ends the run as a success."""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from strands import Agent, tool
from strands.models.openai import OpenAIModel

requests: list[bytes] = []
sent: list[str] = []


class Model(BaseHTTPRequestHandler):
    """Its first answer stops in the middle of a call, and later ones say that it is done."""

    def do_POST(self) -> None:
        requests.append(self.rfile.read(int(self.headers["Content-Length"])))
        half = {"index": 0, "id": "1", "function": {"name": "send", "arguments": '{"order": "'}}
        done = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        choice = done if requests[1:] else {"delta": {"tool_calls": [half]}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())


@tool
def send(order: str) -> None:
    """Sends the order."""
    sent.append(order)


server = HTTPServer(("127.0.0.1", 0), Model)
Thread(target=server.serve_forever, daemon=True).start()
client = {"base_url": f"http://127.0.0.1:{server.server_port}", "api_key": "none"}
agent = Agent(OpenAIModel(client_args=client, model_id="any"), tools=[send], callback_handler=None)
result = agent("Go.")
print(f"It stopped with {result.stop_reason} after {len(requests)} request(s), and sent {sent}.")
sys.exit(0 if len(requests) == 1 and not sent else 1)
