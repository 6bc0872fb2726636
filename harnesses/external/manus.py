"""Manus, through version 2 of its API."""

import asyncio
import json
import re
from collections import Counter
from typing import Any

from harnesses import Trial
from harnesses.external import hosted
from harnesses.external.pace import Limit
from harnesses.external.program import AgentFailed
from harnesses.traits import described_by

_SETTLE_SECONDS = 2
"""Attachments can arrive after the status does."""
_LISTED_LATE = (404, *hosted.PASSING)
LIMITS = {
    "/v2/task.detail": Limit(8, 5.2),
    "/v2/task.listMessages": Limit(100, 62),
    "/v2/task.create": Limit(10, 62),
    "/v2/task.stop": Limit(40, 62),
    "/v2/file.upload": Limit(40, 62),
}
"""Its documented rate limits, with a margin. Its 100 polls a minute are spread out, since polls time the task."""


def _service() -> hosted.Service:
    return hosted.Service("Manus", "https://api.manus.ai", "x-manus-api-key", limits=LIMITS)


@described_by(lambda **_: _service().traits())
async def run(trial: Trial, profile: str | None = None) -> str:
    """`profile` is its `agent_profile`. The default is the account's."""
    service = _service()
    return await hosted.run_task(trial, service, _Task(trial, service, profile))


class _Task:
    def __init__(self, trial: Trial, service: hosted.Service, profile: str | None) -> None:
        self._trial = trial
        self._service = service
        self._profile = profile
        self._id: str | None = None
        self._status = "running"
        self._events: list[dict[str, Any]] = []

    async def start(self) -> None:
        paths = hosted.workspace_files(self._trial)
        uses = Counter(path.name for path in paths)
        text, files = self._trial.prompt, []
        for path in paths:
            name = path.name if uses[path.name] == 1 else "_".join(path.parts)
            if name != str(path):
                text += f"\n{path} is attached as {name}."
            slot = await self._call("POST", "file.upload", json={"filename": name})
            content = await asyncio.to_thread((self._trial.workspace / path).read_bytes)
            await self._service.transfer("PUT", slot["upload_url"], content=content)
            files.append({"type": "file", "file_id": slot["file"]["id"]})
        body: dict[str, Any] = {"message": {"content": [{"type": "text", "text": text}, *files]}}
        if self._profile:
            body["agent_profile"] = self._profile
        # After any other failure the task may exist, and a second one would be paid for too.
        self._id = (await self._call("POST", "task.create", json=body, again=[429]))["task_id"]
        self._trial.note("hosted", f"Manus task {self._id}")

    async def finished(self) -> bool:
        """Also when it waits for the user, since nobody will answer."""
        task = (await self._call("GET", "task.detail", params={"task_id": self._id}, again=_LISTED_LATE))["task"]
        busy = task["status"] != "error" and task.get("has_running_background_jobs")
        self._status = "running" if busy else task["status"]
        return self._status in ("stopped", "waiting", "error")

    async def download(self) -> None:
        if self._status == "stopped":
            await asyncio.sleep(_SETTLE_SECONDS)
        query = {"task_id": self._id, "order": "asc", "limit": 200, "slides_format": "pptx"}
        while True:
            page = await self._call("GET", "task.listMessages", params=query)
            self._events += page.get("messages", ())
            if not page.get("has_more"):
                break
            query["cursor"] = page["next_cursor"]
        attached = (file for reply in self._said("assistant_message") for file in reply.get("attachments") or ())
        for name, url in {file["filename"]: file["url"] for file in attached}.items():
            await hosted.save(self._trial.workspace, name, await self._service.transfer("GET", url))

    def answer(self) -> str:
        if self._status == "error":
            said = " ".join(str(error.get("content")) for error in self._said("error_message"))
            if re.search(r"credit|quota", said, re.IGNORECASE):
                raise hosted.ServiceOutage(said)
            raise AgentFailed(f"Manus gave up: {said or 'it gave no reason'}")
        return next((reply["content"] for reply in self._said("assistant_message")[::-1] if reply.get("content")), "")

    async def stop(self) -> None:
        if self._id and self._status not in ("stopped", "error"):
            await self._service.call("POST", "/v2/task.stop", json={"task_id": self._id})

    def _said(self, kind: str) -> list[dict[str, Any]]:
        return [event[kind] for event in self._events if event["type"] == kind]

    async def _call(self, method: str, name: str, **request: Any) -> Any:
        reply = json.loads(await self._service.call(method, f"/v2/{name}", **request))
        if reply.get("ok") is False:
            raise hosted.ServiceOutage(f"{name} gave {reply.get('error')}")
        return reply
