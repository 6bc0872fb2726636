"""Kortix. Its API reference covers sessions; the routes of a session's runtime are those that its source uses."""

import asyncio
import json
import os
import time
import uuid
from pathlib import PurePosixPath
from typing import Any

from harnesses import Trial
from harnesses.external import hosted
from harnesses.external.program import AgentFailed
from harnesses.traits import described_by

PROJECT = "KORTIX_PROJECT_ID"

_BOOT_SECONDS = 600
_CHUNK = 64 << 10
"""Its source warns that a request of more than about 100 kB is dropped without an error."""
_QUEUED = (404, *hosted.PASSING)
_PROVIDER_FAULTS = ("APIError", "ProviderAuthError")
_NOT_DELIVERABLES = ("node_modules", "__pycache__")


def _service() -> hosted.Service:
    return hosted.Service("Kortix", "https://api.kortix.com/v1", "authorization", "Bearer ")


@described_by(lambda **_: _service().traits(PROJECT))
async def run(trial: Trial) -> str:
    """Each trial is a new session of the project, whose settings choose the agent and the model."""
    service = _service()
    return await hosted.run_task(trial, service, _Session(trial, service))


class _Session:
    def __init__(self, trial: Trial, service: hosted.Service) -> None:
        self._trial = trial
        self._service = service
        self._session = self._runtime = self._conversation = ""
        self._project_files: set[str] = set()
        self._last: dict[str, Any] = {}

    async def start(self) -> None:
        sessions = f"/projects/{os.environ[PROJECT].strip()}/sessions"
        made = await self._call("POST", sessions, json={}, headers={"idempotency-key": str(uuid.uuid4())})
        self._session = f"{sessions}/{made['session_id']}"
        self._trial.note("hosted", f"Kortix session {made['session_id']}")
        ready = await self._boot()
        self._runtime = f"/p/{ready['sandbox']['external_id']}/8000"
        self._conversation = ready.get("runtime_session_id") or ready["opencode_session_id"]
        self._project_files = await self._files()
        for path in hosted.workspace_files(self._trial):
            await self._upload(path)
        prompt = {"parts": [{"type": "text", "text": self._trial.prompt}]}
        route = f"{self._runtime}/kortix/runtime/sessions/{self._conversation}/prompt"
        await self._service.call("POST", route, json=prompt, again=[429])

    async def finished(self) -> bool:
        statuses = await self._call("GET", f"{self._runtime}/session/status")
        if statuses.get(self._conversation, {}).get("type", "idle") != "idle":
            return False
        messages = await self._call("GET", f"{self._runtime}/session/{self._conversation}/message")
        self._last = messages[-1] if messages else {}
        # It is also idle before it takes up the prompt.
        return (
            bool(messages) and self._last["info"]["role"] == "assistant" and "completed" in self._last["info"]["time"]
        )

    async def download(self) -> None:
        # By listing, since its agents commit their work, and the route for changed files shows only what is not.
        for path in sorted(await self._files() - self._project_files):
            content = await self._service.call("GET", f"{self._runtime}/file/raw", params={"path": path})
            await hosted.save(self._trial.workspace, path, content)

    def answer(self) -> str:
        if error := self._last["info"].get("error"):
            raise (hosted.ServiceOutage if error.get("name") in _PROVIDER_FAULTS else AgentFailed)(json.dumps(error))
        return "\n".join(part["text"] for part in self._last["parts"] if part["type"] == "text")

    async def stop(self) -> None:
        if self._session:
            await self._service.call("POST", f"{self._session}/stop", json={})

    async def _boot(self) -> Any:
        deadline = time.monotonic() + _BOOT_SECONDS
        while True:
            state = await self._call("POST", f"{self._session}/start?wait_ms=20000", json={}, again=_QUEUED)
            if state["stage"] == "ready":
                return state
            if not state.get("retriable") or time.monotonic() > deadline:
                raise hosted.ServiceOutage(f"the session did not start ({state['stage']}: {state.get('reason')})")
            await asyncio.sleep(0.5)

    async def _upload(self, path: PurePosixPath) -> None:
        content = await asyncio.to_thread((self._trial.workspace / path).read_bytes)
        place = {"path": str("/workspace" / path.parent), "filename": path.name}
        for offset in range(0, len(content) or 1, _CHUNK):
            fields = {**place, "offset": str(offset), "first": "false" if offset else "true"}
            chunk = {"file": (path.name, content[offset : offset + _CHUNK])}
            landed = await self._call("POST", f"{self._runtime}/file/append", data=fields, files=chunk)
        if landed["size"] != len(content):
            raise hosted.ServiceOutage(f"only {landed['size']} of the {len(content)} bytes of {path} arrived")
        self._project_files.discard(str(path))

    async def _files(self, folder: str = ".") -> set[str]:
        found = set()
        for node in await self._call("GET", f"{self._runtime}/file", params={"path": folder}):
            if not node["name"].startswith(".") and node["name"] not in _NOT_DELIVERABLES:
                path = str(PurePosixPath(folder, node["name"]))
                found |= await self._files(path) if node["type"] == "directory" else {path}
        return found

    async def _call(self, method: str, path: str, **request: Any) -> Any:
        return json.loads(await self._service.call(method, path, **request))
