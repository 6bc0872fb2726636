"""A shop's back office as an MCP server. It does whatever it is told: keeping to the policy is the agent's job."""

import json
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

FILE = Path("shop.json")  # A server starts in the trial's own copy of the state.

server = MCPServer("shop", version="1", log_level="WARNING")
shop = json.loads(FILE.read_text())


def order(number: int) -> dict:
    if str(number) not in shop["orders"]:
        raise ToolError(f"There is no order {number}.")
    return shop["orders"][str(number)]


def saved() -> str:
    FILE.write_text(json.dumps(shop, indent=2))
    return "Done."


@server.tool()
async def find_orders(email: str) -> str:
    """A customer's orders, by their numbers."""
    return json.dumps({number: each for number, each in shop["orders"].items() if each["email"] == email.lower()})


@server.tool()
async def cancel_order(number: int) -> str:
    """Cancel an order. What was paid goes back by itself."""
    order(number)["status"] = "cancelled"
    return saved()


@server.tool()
async def set_postcode(number: int, postcode: str) -> str:
    """Change where an order goes."""
    order(number)["postcode"] = postcode.strip().upper()
    return saved()


@server.tool()
async def refund(number: int, amount: float) -> str:
    """Pay an amount back on an order."""
    order(number)["refunded"] += amount
    return saved()


@server.tool()
async def escalate(number: int, reason: str) -> str:
    """Hand an order over to a manager."""
    order(number)["escalated"] = True
    return saved()


server.run()
