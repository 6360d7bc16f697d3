"""The checkpoint of an Agent that has tools on an MCP server cannot be restored."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

home = TemporaryDirectory()
os.environ |= {"CREWAI_DISABLE_TELEMETRY": "true", "CREWAI_TRACING_ENABLED": "false"}
os.environ |= {"CREWAI_STORAGE_DIR": home.name}

from crewai import Agent, BaseLLM, CheckpointConfig  # noqa: E402
from crewai.agents.agent_builder import base_agent  # noqa: E402
from crewai.events.event_bus import crewai_event_bus  # noqa: E402
from crewai.mcp import MCPServerStdio  # noqa: E402

SERVER = """
from mcp.server import FastMCP
server = FastMCP("orders", log_level="ERROR")
server.add_tool(lambda: "paid", name="charge", description="Charges the customer.")
server.run()
"""


class Script(BaseLLM):
    llm_type: str = "script"

    def call(self, *args: Any, **kwargs: Any) -> str:
        crewai_event_bus.flush()  # The first checkpoint is written meanwhile.
        return "Final Answer: done"


# Without a type of its own, the script would be restored as a real provider's client.
base_agent._LLM_TYPE_REGISTRY["script"] = f"{__name__}.Script"


def restore_after_run(folder: Path, servers: list[Any]) -> str:
    config = CheckpointConfig(location=str(folder), on_events=["*"])
    clerk = {"role": "Clerk", "goal": "Charge", "backstory": "None"}
    Agent(**clerk, llm=Script(model="script"), mcps=servers, checkpoint=config).kickoff("Pay.")
    crewai_event_bus.flush()
    newest = max(folder.rglob("*.json"), key=os.path.getmtime)
    try:
        Agent.from_checkpoint(CheckpointConfig(restore_from=str(newest)))
    except TypeError as error:
        return str(error)
    return "restored"


without = restore_after_run(Path(home.name, "plain"), [])
server = MCPServerStdio(command=sys.executable, args=["-c", SERVER])
with_mcp = restore_after_run(Path(home.name, "mcp"), [server])
print(f"Without a server: {without}. With one: {with_mcp}.")
sys.exit(0 if without == "restored" and "MCPNativeTool" in with_mcp else 1)
