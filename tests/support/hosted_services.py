"""Manus and Kortix on loopback, as their documentation and source describe them. Nothing here is from the product.

The prompt's first word chooses what the agent does. When it works, it delivers its inputs again in upper case.
"""

import json
import re
import threading
from dataclasses import dataclass, field
from email.parser import BytesParser
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "hosted-key-for-tests"


@dataclass
class Work:
    prompt: str = ""
    files: dict = field(default_factory=dict)
    polls: int = 0
    stopped: bool = False

    @property
    def mode(self):
        return self.prompt.split()[0]


class Service:
    def __init__(self):
        self.work = []
        self.requests = []
        self.lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.origin = f"http://127.0.0.1:{self._http.server_port}"

    def of(self, mode):
        (found,) = [work for work in self.work if work.prompt and work.mode == mode]
        return found

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class Manus(Service):
    def __init__(self):
        super().__init__()
        self.uploads = []
        self.throttled = False

    def answer(self, method, path, query, headers, body):
        if path.startswith("/storage/"):
            return self._storage(method, path, query, body)
        if headers.get("x-manus-api-key") != KEY:
            return 401, {"ok": False, "error": {"code": "unauthenticated", "message": "invalid key"}}
        fields = json.loads(body) if body else query
        if (method, path) == ("POST", "/v2/file.upload"):
            self.uploads.append([fields["filename"], None])
            number = len(self.uploads) - 1
            return 200, {"ok": True, "file": {"id": str(number)}, "upload_url": f"{self.origin}/storage/{number}"}
        if (method, path) == ("POST", "/v2/task.create"):
            return self._create(*fields["message"]["content"])
        work = self.work[int(fields["task_id"])]
        if (method, path) == ("POST", "/v2/task.stop"):
            work.stopped = True
            return 200, {"ok": True}
        if (method, path) == ("GET", "/v2/task.detail"):
            return self._detail(work)
        assert (method, path, query["order"]) == ("GET", "/v2/task.listMessages", "asc")
        events, at = self._events(work, fields["task_id"]), int(query.get("cursor", 0))
        return 200, {"ok": True, "messages": [events[at]], "has_more": at + 1 < len(events), "next_cursor": str(at + 1)}

    def _create(self, text, *files):
        if not self.throttled:
            self.throttled = True
            return 429, {"ok": False, "error": {"code": "rate_limited"}}
        self.work.append(Work(text["text"], dict(self.uploads[int(file["file_id"])] for file in files)))
        return 200, {"ok": True, "task_id": str(len(self.work) - 1)}

    def _detail(self, work):
        work.polls += 1
        if work.mode in ("down", "garbled"):
            return (503, b"Unavailable") if work.mode == "down" else (200, b"<html>")
        status = {"hangs": "running", "fails": "error", "asks": "waiting"}.get(work.mode, "stopped")
        background = work.mode == "works" and work.polls == 1
        return 200, {"ok": True, "task": {"status": status, "has_running_background_jobs": background}}

    def _events(self, work, number):
        files = [
            {"filename": f"../up-{name}", "url": f"{self.origin}/storage/{number}?name={name}"} for name in work.files
        ]
        said = [{"content": "Starting on 99.", "attachments": files}]
        if work.mode == "asks" or work.polls > 1:
            said.append({"content": "It is 22"})
        events = [{"type": "assistant_message", "assistant_message": message} for message in said]
        return [*events, {"type": "error_message", "error_message": {"content": "It crashed."}}]

    def _storage(self, method, path, query, body):
        number = int(path.rpartition("/")[2])
        if method == "PUT":
            self.uploads[number][1] = body
            return 200, b""
        return 200, self.work[number].files[query["name"]].upper()


class Kortix(Service):
    LARGEST_REQUEST = 104_000

    def answer(self, method, path, query, headers, body):
        if headers.get("authorization") != f"Bearer {KEY}":
            return 401, {"error": True, "message": "Unauthorized"}
        if (method, path) == ("POST", "/v1/projects/p1/sessions"):
            self.work.append(Work(files={"README.md": b"the project's", ".git/HEAD": b"main"}))
            return 201, {"session_id": str(len(self.work) - 1)}
        number, route = re.fullmatch(r"/v1/(?:projects/p1/sessions/|p/box)(\d+)(?:/8000)?(/.*)", path).groups()
        work = self.work[int(number)]
        match method, route:
            case "POST", "/start":
                work.polls += 1
                ready = {"stage": "ready", "sandbox": {"external_id": f"box{number}"}, "runtime_session_id": "ses"}
                return 200, ready if work.polls > 1 else {"stage": "provisioning", "retriable": True}
            case "POST", "/stop":
                work.stopped = True
                return 200, {}
            case "POST", "/file/append" if len(body) < self.LARGEST_REQUEST:
                return 200, self._append(work, headers, body)
            case "POST", "/kortix/runtime/sessions/ses/prompt":
                work.prompt, work.polls = json.loads(body)["parts"][0]["text"], 0
                inputs = {name: content for name, content in work.files.items() if name.endswith(".txt")}
                work.files |= {f"up-{name.replace('/', '_')}": content.upper() for name, content in inputs.items()}
                return 202, {}
            case "GET", "/session/status":
                work.polls += 1
                if work.mode in ("down", "garbled"):
                    return (503, b"Unavailable") if work.mode == "down" else (200, b"<html>")
                return 200, {"ses": {"type": "busy"}} if work.mode == "hangs" or work.polls == 2 else {}
            case "GET", "/session/ses/message":
                return 200, self._messages(work)
            case "GET", "/file":
                prefix = "" if query["path"] == "." else f"{query['path']}/"
                below = {name.removeprefix(prefix).partition("/")[:2] for name in work.files if name.startswith(prefix)}
                return 200, [{"name": name, "type": "directory" if slash else "file"} for name, slash in below]
            case "GET", "/file/raw":
                return 200, work.files[query["path"]]
        return 400, {"error": "no such route"}

    def _append(self, work, headers, body):
        form = BytesParser(policy=HTTP).parsebytes(f"content-type: {headers['content-type']}\r\n\r\n".encode() + body)
        fields = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.iter_parts()
        }
        name = (fields["path"] + b"/" + fields["filename"]).decode().removeprefix("/workspace/")
        work.files[name] = (b"" if fields["first"] == b"true" else work.files[name]) + fields["file"]
        return {"path": f"/workspace/{name}", "size": len(work.files[name])}

    def _messages(self, work):
        asked = {"info": {"role": "user", "time": {"created": 1}}, "parts": [{"type": "text", "text": work.prompt}]}
        info = {"role": "assistant", "time": {"created": 2, "completed": 3}}
        if work.mode == "fails":
            info["error"] = {"name": "UnknownError", "data": {"message": "It crashed."}}
        parts = [{"type": "reasoning", "text": "Is it 99?"}, {"type": "text", "text": "It is 22"}]
        return [asked] if work.polls == 1 else [asked, {"info": info, "parts": parts}]


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def respond(self):
        owner, address = self.server.owner, urlsplit(self.path)
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(int(headers.get("content-length", 0)))
        with owner.lock:
            owner.requests.append((address.path, headers))
            status, reply = owner.answer(self.command, address.path, dict(parse_qsl(address.query)), headers, body)
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("retry-after", "0")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        self.respond()

    def do_POST(self):
        self.respond()

    def do_PUT(self):
        self.respond()
