"""Takes each job from the queue, and has the MCP server refund it."""

import asyncio
import logging
import time
import uuid

from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client
from store import BUG, connect, next_job


async def refund(key: str) -> None:
    async with (
        asyncio.timeout(20),
        streamable_http_client("https://tools.example.com/mcp") as (read, write, _),
        ClientSession(read, write) as tools,
    ):
        await tools.initialize()
        charge = await tools.call_tool("find_charge", {"order": "1042"})
        result = await tools.call_tool("refund", {"charge": charge.content[0].text, "key": key})
    if result.isError:
        raise RuntimeError(result.content)


def work(job: int, ticket: str) -> None:
    # The bug: a job that is tried again comes with a new key.
    asyncio.run(refund(str(uuid.uuid4()) if BUG == "key-per-try" else f"{ticket}-{job}"))
    with connect() as db, db:
        db.execute("UPDATE jobs SET done = 1 WHERE id = ?", [job])


if __name__ == "__main__":
    while True:
        try:
            if waiting := next_job():
                work(*waiting)
        except Exception:
            logging.exception("A job failed, and will be tried again")
        time.sleep(0.1)
