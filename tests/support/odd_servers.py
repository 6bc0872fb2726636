"""An MCP server written by hand, on standard streams or at a URL, whose answers a test changes."""

import json
import shlex
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.runs import write

_STDIO = """
import json, os, sys
def send(**body):
    print(json.dumps({"jsonrpc": "2.0", **body}), flush=True)
def tools(*names, **more):
    return {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in names], **more}
def text(said, **more):
    return {"content": [{"type": "text", "text": said}], **more}
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "own", "version": "1"}}
answers = {"initialize": lambda _: hello, "tools/list": lambda _: tools("do"), "tools/call": lambda _: text("637")}
CHANGES
for message in map(json.loads, sys.stdin):
    if "id" in message:
        try:
            send(id=message["id"], result=answers[message["method"]](message.get("params", {})))
        except KeyError:
            send(id=message["id"], error={"code": -32601, "message": "Method not found"})
"""
_RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "own", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "do", "inputSchema": {"type": "object"}}]},
}


def on_stdio(folder, changes):
    """Its command line. `changes` is Python that changes `hello` or `answers`."""
    return shlex.join([sys.executable, str(write(folder / "own.py", _STDIO.replace("CHANGES", changes)))])


@contextmanager
def at_url(refusal=lambda method: None, said="637"):
    """`refusal` gives a status and a Retry-After for a message's method, or None to have it answered."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if refused := refusal(message["method"]):
                return self.send(*refused)
            if "id" not in message:
                return self.send(202)
            results = _RESULTS | {"tools/call": {"content": [{"type": "text", "text": said}]}}
            found = results.get(message["method"])
            body = {"result": found} if found else {"error": {"code": -32601, "message": "no"}}
            return self.send(200, text=f"data: {json.dumps({'jsonrpc': '2.0', 'id': message['id'], **body})}\n\n")

        def do_GET(self):
            self.send(405)

        def send(self, status, retry_after=0, text=""):
            self.send_response_only(status)
            headers = {"Content-Type": "text/event-stream", "Content-Length": len(text), "Retry-After": retry_after}
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(text.encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            server.shutdown()
