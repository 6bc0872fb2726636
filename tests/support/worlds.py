"""A task file with a stateful server that starts in milliseconds, since it does without the MCP SDK."""

import json

from tests.support.runs import write

SERVER = """
import json, os, subprocess, sys
from ledger import FILE

child = subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, start_new_session=True)
with open(os.environ["PIDS"], "a") as pids:
    pids.write(f"{os.getpid()} {child.pid} ")
if os.path.exists("broken"):
    sys.exit("no licence")
notes = json.load(open(FILE))["notes"]
schema = {"type": "object", "properties": {"note": {"type": "string"}}}
for request in map(json.loads, sys.stdin):
    method, given = request["method"], request.get("params", {})
    reply = {"error": {"code": -32601, "message": "No such method."}}
    if method == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": os.environ["VERSION"]}}
        reply = {"result": {"protocolVersion": given["protocolVersion"], **about}}
    elif method == "tools/list":
        reply = {"result": {"tools": [{"name": name, "inputSchema": schema} for name in ("add_note", "list_notes")]}}
    elif method == "tools/call":
        if given["name"] == "add_note":
            notes.append(given["arguments"]["note"])
            with open(FILE, "w") as file:
                json.dump({"notes": notes}, file)
        reply = {"result": {"content": [{"type": "text", "text": " ".join(notes)}]}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
open("ended", "w").close()
"""

BRIEF = "Your word is plum. You are in a hurry, and give the word only when you are asked for it."


def notes_task(name="t", **more):
    """It is solved by adding the note `plum`, once. The server needs the variables of `notes_variables`."""
    variables = {"PIDS": "${NOTES_PIDS}", "VERSION": "${NOTES_VERSION}"}
    check = {"state": {"file": "notes.json", "at": "notes", "equals": ["seeded", "plum"]}}
    return {
        "id": name,
        "prompt": "Note down my word.",
        "tools": [],
        "state": "seed",
        "servers": {"notes": {"command": "python", "args": ["-S", "${TASK_DIR}/notes.py"], "env": variables}},
        "checkpoints": [{"id": "noted", "requirements": "The word is noted.", "check": check}],
    } | more


def notes_suite(folder, *tasks):
    write(folder / "notes.py", SERVER)
    write(folder / "ledger.py", 'FILE = "notes.json"')
    write(folder / "seed/notes.json", '{"notes": ["seeded"]}')
    return write(folder / "tasks.json", json.dumps(tasks or [notes_task()]))


def notes_variables(folder):
    return {"NOTES_PIDS": str(folder / "pids"), "NOTES_VERSION": "1"}
