"""The model runs out of tokens inside a tool call, and nothing raises.

If the answer is streamed, the tool runs on what had arrived. If not, the agent ends without it.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

charged: list[str] = []


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        # The model meant {"order": "1042"}.
        function = {"name": "charge", "arguments": '{"order": "10'}
        cut = {"tool_calls": [{"index": 0, "id": "1", "type": "function", "function": function}]}
        done = len(request["messages"]) > 1
        message = {"role": "assistant", **({"content": "Done."} if done else cut)}
        choice = {"index": 0, "finish_reason": "stop" if done else "length"}
        part = "delta" if request["stream"] else "message"
        body = json.dumps({"choices": [{**choice, part: message}]})
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write((f"data: {body}\n\n" if request["stream"] else body).encode())


def charge(order: str) -> str:
    """Charges for an order."""
    charged.append(order)
    return "charged"


server = HTTPServer(("127.0.0.1", 0), Model)
Thread(target=server.serve_forever, daemon=True).start()
url, seen = f"http://127.0.0.1:{server.server_port}/v1", []
for streaming in (False, True):
    model = ChatOpenAI(model="any", base_url=url, api_key=SecretStr("none"), streaming=streaming)
    create_agent(model, [charge]).invoke({"messages": [("user", "Pay.")]})
    print(f"With streaming={streaming}, the agent returned, and had charged for {charged}.")
    seen.append(list(charged))
sys.exit(0 if seen == [[], ["10"]] else 1)
