"""An MCP server whose tools find and refund a charge at Stripe."""

import sys

import stripe
from mcp.server.fastmcp import FastMCP
from mcp.types import ToolAnnotations

stripe.enable_telemetry = False
server = FastMCP("refunds", host="127.0.0.1", port=int(sys.argv[2]), log_level="WARNING")


@server.tool(annotations=ToolAnnotations(readOnlyHint=True))
def find_charge(order: str) -> str:
    return f"ch_{order}"


@server.tool(annotations=ToolAnnotations(idempotentHint=True))
def refund(charge: str, key: str) -> str:
    refunds = stripe.StripeClient("sk_test_dummy").v1.refunds
    return refunds.create({"charge": charge}, {"idempotency_key": key}).id


if __name__ == "__main__":
    server.run("streamable-http")
