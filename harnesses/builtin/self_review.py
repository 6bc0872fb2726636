"""A review with no rubric: the trial's own model writes checkpoints from the request, and holds the work to them."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from harnesses import Finding, Message, RequestRefused, Trial

MOST_CHECKPOINTS = 12
MOST_FILES = 8
MOST_CHARACTERS = 60_000

WRITE = """\
Here is a request:
{prompt}

List the requirements that the finished work must meet: at most {most}, each one short sentence about the outcome \
that can be checked by reading the work. Reply with JSON: {{"requirements": ["..."]}}"""

REVIEW = """\
Here is a request:
{prompt}

Here is the work that was handed in.
{work}

Judge the work against each of these requirements, in order:
{requirements}

Reply with JSON: {{"verdicts": [{{"reason": "one sentence", "met": true or false}}, ...]}}"""

_READERS = {".pdf": "ReadPDF", ".docx": "ReadDOCX", ".pptx": "ReadPPTX", ".xlsx": "ReadXLSX"}
_READERS |= dict.fromkeys((".png", ".jpg", ".jpeg"), "OCR")


class SelfReviewer:
    """Make it before the first round, while the workspace holds only the task's files."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._inputs = _digests(trial.workspace)
        self._requirements: list[str] = []

    @property
    def calls_needed(self) -> int:
        return 1 if self._requirements else 2

    async def review(self, answer: str) -> list[Finding]:
        """The checkpoints that fail. A reply that cannot be read finds none, and the trace says so."""
        prompt = self._trial.prompt
        if not self._requirements:
            text = WRITE.format(prompt=prompt, most=MOST_CHECKPOINTS)
            written = await self._ask(text, "requirements", {"type": "string"}, 1, MOST_CHECKPOINTS)
            self._requirements = [item for item in written if isinstance(item, str)][:MOST_CHECKPOINTS]
        if not (size := len(self._requirements)):
            return []
        numbered = "\n".join(f"{number}. {text}" for number, text in enumerate(self._requirements, 1))
        text = REVIEW.format(prompt=prompt, work=await self._work(answer), requirements=numbered)
        verdict = _object({"reason": {"type": "string"}, "met": {"type": "boolean"}})
        verdicts = await self._ask(text, "verdicts", verdict, size, size)
        return [
            Finding(str(number), requirement, str(verdict.get("reason", "")))
            for number, (requirement, verdict) in enumerate(zip(self._requirements, verdicts, strict=False), 1)
            if isinstance(verdict, dict) and verdict.get("met") is False
        ]

    async def _ask(self, text: str, key: str, item: Mapping[str, Any], fewest: int, most: int) -> list[Any]:
        schema = _object({key: {"type": "array", "items": item, "minItems": fewest, "maxItems": most}})
        if self._trial.remaining.turns:
            with suppress(RequestRefused, ValueError, KeyError):
                reply = (await self._trial.chat([Message.user(text)], schema=schema)).text
                if isinstance(items := json.JSONDecoder().raw_decode(reply, reply.index("{"))[0][key], list):
                    return items
        self._trial.note("self_review", f"The model gave no {key} that could be read.")
        return []

    async def _work(self, answer: str) -> str:
        workspace, window = self._trial.workspace, self._trial.model.context_window
        made = [name for name, digest in _digests(workspace).items() if self._inputs.get(name) != digest]
        newest = sorted(made, key=lambda name: -(workspace / name).stat().st_mtime_ns)[:MOST_FILES]
        # A character for each token of the window leaves about two thirds of it free.
        room = min(MOST_CHARACTERS, window or MOST_CHARACTERS) // (len(newest) + 1)
        parts = [f"The final answer:\n{_cut(answer, room)}", f"The files made: {', '.join(made) or 'none'}"]
        parts += [f"{name}:\n{_cut(await self._read(name), room)}" for name in sorted(newest)]
        return "\n\n".join(parts)

    async def _read(self, name: str) -> str:
        path = self._trial.workspace / name
        if reader := _READERS.get(path.suffix.lower()):
            if self._trial.remaining.tool_calls and any(tool.name == reader for tool in self._trial.tools):
                return (await self._trial.call_tool(reader, {"image" if reader == "OCR" else "file": name})).text
        else:
            with suppress(UnicodeDecodeError), path.open(encoding="utf-8-sig") as file:
                return file.read(MOST_CHARACTERS + 1)
        return f"({path.stat().st_size:,} bytes that cannot be shown as text)"


def _object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _cut(text: str, room: int) -> str:
    return text if len(text) <= room else f"{text[:room]}\n(the rest is not shown)"


def _digests(workspace: Path) -> dict[str, bytes]:
    digests = {}
    for path in sorted(workspace.rglob("*")):
        # A link could lead out of the workspace, to what a confined agent may not read.
        if path.is_file() and path.resolve().is_relative_to(workspace.resolve()):
            with path.open("rb") as file:
                digests[path.relative_to(workspace).as_posix()] = hashlib.file_digest(file, "sha256").digest()
    return digests
