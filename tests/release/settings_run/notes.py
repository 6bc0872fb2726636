"""An MCP server that does without the SDK, so that it starts in milliseconds."""

import json
import sys
from pathlib import Path

STATE = Path("notes.json")
SCHEMA = {"type": "object", "properties": {"note": {"type": "string"}}}

for request in map(json.loads, sys.stdin):
    method, given = request["method"], request.get("params", {})
    reply = {"error": {"code": -32601, "message": "No such method."}}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        reply = {"result": {"protocolVersion": given["protocolVersion"], **about}}
    elif method == "tools/list":
        reply = {"result": {"tools": [{"name": "add_note", "inputSchema": SCHEMA}]}}
    elif method == "tools/call":
        notes = [*json.loads(STATE.read_text())["notes"], given["arguments"]["note"]]
        STATE.write_text(json.dumps({"notes": notes}))
        reply = {"result": {"content": [{"type": "text", "text": "Noted."}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
