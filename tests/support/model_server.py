"""A scripted model on loopback that speaks Chat Completions, Responses and Anthropic Messages, streamed or not.

    def script(seen):
        return Say(f"It is {seen.results[-1]}") if seen.results else Say(calls=[("Calculator", {"expression": "6*7"})])

    with ModelServer(script) as server:
        ...  # --model server.spec()
        assert len(server.requests) == 2

A script returns a `Say`, a string (the reply's text) or a `Fault`. It runs on the connection's own thread, so it may
sleep or wait. In place of a script, give the replies in order: `ModelServer(Fault(429), "hi")`. The last one repeats.

Nothing here comes from the product, so that a misreading of a format is not made on both sides.
"""

import json
import re
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.model_formats import BODIES, EVENTS, broken_rule

APIS = ("chat", "responses", "anthropic")
PATHS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "anthropic"}


@dataclass
class Say:
    text: str | None = None
    calls: list = field(default_factory=list)
    """Pairs of a name and arguments: a dict, or a string that is sent as it is."""
    thinking: str | None = None
    usage: tuple | None = (100, 10)
    """Input tokens, cached ones included, and output tokens."""
    cached: int = 0
    cache_written: int = 0
    truncated: bool = False
    stream_fault: str | None = None
    """Halfway through a stream: "stall", "drop" (the connection), "end" (as if whole) or "error" (an event)."""


@dataclass
class Fault:
    status: int = 500
    message: str = "scripted fault"
    code: str | None = None
    headers: dict = field(default_factory=dict)
    body: object = None
    """Sent in place of the format's own error: bytes as they are, anything else as JSON. Works with status 200 too."""
    hang_up: bool = False

    @classmethod
    def overflow(cls, api="chat"):
        if api == "anthropic":
            return cls(400, "prompt is too long: 210000 tokens > 200000 maximum")
        return cls(400, "Your input exceeds the context window of this model.", "context_length_exceeded")


@dataclass
class Seen:
    """A request, with views that are the same in all three formats."""

    api: str
    path: str
    headers: dict
    body: dict
    number: int
    """How many came before it."""

    @property
    def messages(self):
        messages = self.body["input" if self.api == "responses" else "messages"]
        return [{"role": "user", "content": messages}] if isinstance(messages, str) else messages

    @property
    def text(self):
        """All that the system, the user and the model wrote, without tool calls and their results."""
        said = [message.get("content") for message in self.messages if message.get("role") not in (None, "tool")]
        return "\n".join(filter(None, map(_text, [self.body.get("system"), self.body.get("instructions"), *said])))

    @property
    def results(self):
        """The text of each tool result."""
        if self.api == "anthropic":
            return [_text(block.get("content")) for block in _of_type(self.messages, "tool_result")]
        if self.api == "responses":
            return [_text(item["output"]) for item in _of_type(self.messages, "function_call_output")]
        return [_text(message["content"]) for message in self.messages if message["role"] == "tool"]

    @property
    def tools(self):
        return [tool.get("function", tool).get("name", tool.get("type")) for tool in self.body.get("tools", [])]

    @property
    def images(self):
        """The base64 of each image."""
        if self.api == "anthropic":
            return [block["source"]["data"] for block in _of_type(self.messages, "image")]
        return re.findall(r'"data:image/\w+;base64,([^"]+)"', json.dumps(self.messages))

    def tool_named(self, suffix):
        """Agents prefix the names of MCP tools, each in its own way."""
        return next((name for name in self.tools if name.endswith(suffix)), suffix)


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content or [])


def _of_type(items, kind):
    for item in items if isinstance(items, list) else []:
        yield from [item] if item.get("type") == kind else _of_type(item.get("content"), kind)


class ModelServer:
    def __init__(self, *script):
        self.requests = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self.play(*script or ["Hello."])
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def play(self, *script):
        """Change the script, and forget the requests so far."""
        self.requests = []
        self.script = script[0] if callable(script[0]) else lambda seen: script[min(seen.number, len(script) - 1)]

    def spec(self, api="chat", name="scripted", **options):
        """What follows `--model` to reach this server. Retries do not wait unless `backoff` is given."""
        options = {"base_url": self.origin if api == "anthropic" else self.url, "backoff": 0, **options}
        if api == "responses":
            options["api"] = api
        pairs = ",".join(f"{key.rstrip('_')}={value}" for key, value in options.items())
        return f"{'anthropic' if api == 'anthropic' else 'openai'}/{name},{pairs}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        owner = self.server.owner
        content = self.rfile.read(int(self.headers["content-length"]))
        api = PATHS.get(self.path.partition("?")[0])
        if owner._closing.is_set():
            return self.hang_up()
        if api is None:
            return self.fail("chat", Fault(404, "Not Found"))
        headers = {name.lower(): value for name, value in self.headers.items()}
        with owner._lock:
            seen = Seen(api, self.path, headers, json.loads(content), len(owner.requests))
            owner.requests.append(seen)
        reply = Fault(400, rule) if (rule := broken_rule(api, seen.body, headers)) else owner.script(seen)
        if isinstance(reply, Fault):
            return self.fail(api, reply)
        say = Say(reply) if isinstance(reply, str) else reply
        body = BODIES[api](say, seen.body["model"], seen.number)
        if not seen.body.get("stream"):
            return self.send(200, body)
        if api == "chat" and not seen.body.get("stream_options", {}).get("include_usage"):
            body.pop("usage", None)
        return self.stream(api, list(EVENTS[api](body)), say.stream_fault)

    def fail(self, api, fault):
        if fault.hang_up:
            return self.hang_up()
        kinds = {401: "authentication_error", 404: "not_found_error", 429: "rate_limit_error", 529: "overloaded_error"}
        kind = kinds.get(fault.status, "invalid_request_error" if fault.status < 500 else "api_error")
        error = {"type": kind, "message": fault.message}
        body = {"type": "error", "error": error} if api == "anthropic" else {"error": {**error, "code": fault.code}}
        return self.send(fault.status, body if fault.body is None else fault.body, fault.headers)

    def send(self, status, body, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.head(status, {"content-type": "application/json", "content-length": len(content), **dict(headers)})
        self.wfile.write(content)

    def stream(self, api, events, fault):
        if fault:
            events = events[: len(events) // 2]
        if fault == "error":
            events.append({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}})
        frames = [
            ("" if api == "chat" else f"event: {event['type']}\n")
            + f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
            for event in events
        ]
        content = "".join(frames).encode()
        self.head(200, {"content-type": "text/event-stream; charset=utf-8", "transfer-encoding": "chunked"})
        whole = fault not in ("stall", "drop")
        self.wfile.write(b"%x\r\n%s\r\n%s" % (len(content), content, b"0\r\n\r\n" if whole else b""))
        if fault == "stall":
            self.server.owner._closing.wait()
        if not whole:
            self.hang_up()

    def head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def hang_up(self):
        self.close_connection = True
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
