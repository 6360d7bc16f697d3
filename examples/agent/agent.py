"""A support agent whose refunds need a person's approval. It survives any crash.

resume-conformance sweep --config service.toml
"""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

# The SDK loads this on first use. Up here, crash_sweep loads it once instead of in each process.
import openai.resources.chat  # noqa: F401
import requests
from openai import OpenAI

MODEL = "gpt-4o-mini"
REQUEST = {"role": "user", "content": "Order 1042 arrived broken. Please refund it."}
PARAMETERS = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
TOOLS = [{"type": "function", "function": {"name": "refund", "parameters": PARAMETERS}}]


class Conversation:
    """Of two processes that write the same message, the first wins and both go on from that."""

    def __init__(self):
        self.db = sqlite3.connect(Path(os.environ["RESUME_STATE_DIR"], "agent.db"))
        self.db.execute("CREATE TABLE IF NOT EXISTS messages (place INTEGER PRIMARY KEY, json)")
        self.db.execute("CREATE TABLE IF NOT EXISTS approvals (call_id TEXT PRIMARY KEY)")
        self.save(0, REQUEST)

    def messages(self):
        rows = self.db.execute("SELECT json FROM messages ORDER BY place")
        return [json.loads(text) for (text,) in rows]

    def save(self, place, message):
        with self.db:
            row = (place, json.dumps(message))
            self.db.execute("INSERT OR IGNORE INTO messages VALUES (?, ?)", row)

    def approve(self, call_id):
        with self.db:
            self.db.execute("INSERT OR IGNORE INTO approvals VALUES (?)", (call_id,))

    def approved(self, call_id):
        return self.db.execute("SELECT 1 FROM approvals WHERE call_id = ?", (call_id,)).fetchone()

    def close(self):
        self.db.close()


def refund(call, headers):
    url = "https://pay.example.com/refunds"
    arguments = json.loads(call["function"]["arguments"])
    response = requests.post(url, json=arguments, headers=headers, timeout=30)
    response.raise_for_status()
    return {"role": "tool", "tool_call_id": call["id"], "content": response.text}


def ask_model(messages):
    client = OpenAI(api_key="sk-dummy")
    if messages[-1]["role"] == "tool":
        chunks = client.chat.completions.create(model=MODEL, messages=messages, stream=True)
        text = "".join(chunk.choices[0].delta.content or "" for chunk in chunks)
        return {"role": "assistant", "content": text}
    completion = client.chat.completions.create(
        model=MODEL, messages=messages, tools=TOOLS, parallel_tool_calls=False
    )
    return completion.choices[0].message.model_dump(exclude_none=True)


def run():
    """Starts the conversation or goes on with it, until it ends or needs an approval."""
    with closing(Conversation()) as conversation:
        while True:
            messages = conversation.messages()
            last = messages[-1]
            if last["role"] != "assistant":
                conversation.save(len(messages), ask_model(messages))
            elif not last.get("tool_calls"):
                return print(last["content"])
            elif conversation.approved((call := last["tool_calls"][0])["id"]):
                # The call's id was saved with the model's message, so it makes a lasting key.
                conversation.save(len(messages), refund(call, {"Idempotency-Key": call["id"]}))
            else:
                return print("Waiting for approval.")


def approve():
    with closing(Conversation()) as conversation:
        for call in conversation.messages()[-1].get("tool_calls", []):
            conversation.approve(call["id"])
    run()


if __name__ == "__main__":
    {"run": run, "approve": approve}[sys.argv[1]]()
