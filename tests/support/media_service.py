"""A loopback stand-in for the services that take uploads: images, transcriptions and Mathpix."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, HTTPServer

from PIL import Image


@dataclass
class Request:
    path: str
    headers: dict
    fields: dict
    """The JSON body, or the parts of a form as bytes."""


@contextmanager
def service(*replies):
    """Gives its URL and its requests. A reply is a JSON body or a pair of a status and one; the last repeats."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = replies[min(len(requests), len(replies) - 1)]
            status, body = reply if isinstance(reply, tuple) else (200, reply)
            fields = _fields(self.headers["content-type"], self.rfile.read(int(self.headers["content-length"])))
            requests.append(Request(self.path, {name.lower(): value for name, value in self.headers.items()}, fields))
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.send_header("retry-after", "0")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def _fields(kind, body):
    if kind == "application/json":
        return json.loads(body)
    form = message_from_bytes(f"content-type: {kind}\r\n\r\n".encode() + body, policy=HTTP)
    return {
        part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
        for part in form.iter_parts()
    }


def picture_reply(colour):
    buffer = io.BytesIO()
    Image.new("RGB", (96, 64), colour).save(buffer, "PNG")
    return {"created": 0, "data": [{"b64_json": base64.b64encode(buffer.getvalue()).decode()}]}


def picture_in(text):
    """The image in base64 or in a data URL."""
    return Image.open(io.BytesIO(base64.b64decode(text.rpartition(",")[2])))
