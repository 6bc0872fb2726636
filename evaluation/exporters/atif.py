"""Each trial as a trajectory in Harbor's Agent Trajectory Interchange Format."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evaluation.messages import Image, Message, Part, Text, ToolResult, Usage, parsed_arguments
from evaluation.records.events import ModelEvent, ToolEvent, read_events
from evaluation.records.folder import read_manifest, read_trials, trial_folder
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord

SCHEMA = "ATIF-v1.8"
IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")

Json = dict[str, Any]


def write_atif(folder: Path, out: Path) -> None:
    """Writes a `trajectory.json`, and the images that it names, in a folder for each trial."""
    manifest = read_manifest(folder)
    for trial in read_trials(folder):
        target = trial_folder(out, trial.dir.removeprefix("trials/"))
        target.mkdir(parents=True, exist_ok=True)
        steps = _Steps(target)
        for event in read_events(trial_folder(folder, trial.dir)):
            if isinstance(event, ModelEvent):
                steps.model_call(event)
            elif isinstance(event, ToolEvent):
                steps.tool_call(event)
            else:
                steps.others.append(asdict(event))
        text = json.dumps(_trajectory(trial, manifest, steps), indent=2)
        (target / "trajectory.json").write_text(text + "\n", encoding="utf-8")


def _trajectory(trial: TrialRecord, manifest: Manifest, gathered: "_Steps") -> Json:
    steps, task = gathered.steps, manifest.tasks.get(trial.task)
    if not any(step["source"] == "user" for step in steps):
        steps.insert(0, {"source": "user", "message": task.prompt if task else ""})
    if trial.answer and (steps[-1]["source"], steps[-1]["message"]) != ("agent", trial.answer):
        steps.append({"source": "agent", "message": trial.answer, "llm_call_count": 0})
    harness, model = manifest.harnesses.get(trial.harness), manifest.models.get(trial.model)
    totals = {f"total_{name}": value for name, value in _metrics(trial).items()} if trial.model_calls else {}
    metadata: Json = {"metadata": task.metadata} if task and task.metadata else {}
    if trial.grade and trial.grade.reason:
        metadata |= {"answer_rule": trial.grade.rule, "reason": trial.grade.reason}
    outcome = {"task", "model", "repeat", "scenario", "status", "error", "answer", "score", "solved", "deliverables"}
    return {
        "schema_version": SCHEMA,
        "session_id": trial.dir,
        "agent": {
            "name": trial.harness,
            "version": (harness and (harness.version or harness.source_hash)) or "unknown",
            "model_name": model.name if model else trial.model,
            "tool_definitions": list(gathered.tools.values()),
        },
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {**totals, "total_steps": len(steps)},
        "extra": trial.model_dump(include=outcome) | metadata | {"other_events": gathered.others},
    }


def _metrics(usage: Usage | TrialRecord) -> Json:
    if usage.unmetered_calls:
        return {}
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": usage.cost_usd,
    }


def _call(identifier: str, name: str, arguments: Any) -> Json:
    """ATIF's arguments are an object, and a model's may be anything."""
    value = parsed_arguments(arguments) if isinstance(arguments, str) else arguments
    call = {"tool_call_id": identifier, "function_name": name}
    return call | ({"arguments": value} if isinstance(value, dict) else {"arguments": {}, "extra": {"raw": arguments}})


class _Steps:
    """ATIF keeps a call's result in the step that made the call, where the trace has them as two events."""

    def __init__(self, folder: Path) -> None:
        self.steps: list[Json] = []
        self.others: list[Json] = []
        self.tools: dict[str, Json] = {}
        self._folder = folder
        self._images = 0
        self._unanswered: list[tuple[Json, Json]] = []

    def model_call(self, event: ModelEvent) -> None:
        for tool in event.tools or ():
            function = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
            self.tools[tool.name] = {"type": "function", "function": function}
        for message in event.new:
            if message.role == "assistant":
                self._agent(message, llm_call_count=0, is_copied_context=True)
            else:
                self._sent(message)
        step = self._agent(event.reply or Message("assistant", ()), llm_call_count=1)
        if event.reply:
            step["metrics"] = _metrics(event.usage)
        step["extra"] = {"seconds": event.seconds, "error": event.error}

    def tool_call(self, event: ToolEvent) -> None:
        made = _call(event.call_id or f"call-{len(self.steps)}", event.name, event.arguments)

        def asked_for(call: Json) -> bool:
            if event.call_id:
                return bool(call["tool_call_id"] == event.call_id)
            # An outside agent tells the MCP door no id, and shows the model each tool's name with a prefix.
            return bool(call["function_name"].endswith(event.name) and call["arguments"] == made["arguments"])

        waiting = next((pair for pair in reversed(self._unanswered) if asked_for(pair[1])), None)
        if waiting is None:
            self.steps.append({"source": "agent", "message": "", "llm_call_count": 0, "tool_calls": [made]})
            self._unanswered.append(waiting := (self.steps[-1], made))
        content = self._content([Text(event.text), *event.images])
        self._answer(waiting, content, {"seconds": event.seconds, "error": event.error})

    def _agent(self, message: Message, **fields: object) -> Json:
        step: Json = {"source": "agent", "message": message.text, **fields}
        if message.tool_calls:
            step["tool_calls"] = [_call(call.id, call.name, call.arguments) for call in message.tool_calls]
            self._unanswered += [(step, call) for call in step["tool_calls"]]
        self.steps.append(step)
        return step

    def _sent(self, message: Message) -> None:
        for part in message.parts:
            # A result that no tool event gave is from a tool of the harness's own.
            if isinstance(part, ToolResult):
                waiting = [pair for pair in self._unanswered if pair[1]["tool_call_id"] == part.call_id]
                if waiting:
                    content = self._content([Text(part.text), *part.images])
                    self._answer(waiting[-1], content, {"error": "failed" if part.is_error else None})
        if content := self._content(message.parts):
            self.steps.append({"source": "system" if message.role == "system" else "user", "message": content})

    def _answer(self, waiting: tuple[Json, Json], content: object, extra: Json) -> None:
        step, call = waiting
        self._unanswered = [pair for pair in self._unanswered if pair[1] is not call]
        result = {"source_call_id": call["tool_call_id"], "content": content, "extra": extra}
        step.setdefault("observation", {"results": []})["results"].append(result)

    def _content(self, parts: Iterable[Part]) -> str | list[Json]:
        content = [self._part(part) for part in parts if isinstance(part, Text | Image)]
        return content if any(part["type"] == "image" for part in content) else "".join(p["text"] for p in content)

    def _part(self, part: Text | Image) -> Json:
        if isinstance(part, Text):
            return {"type": "text", "text": part.text}
        if part.media_type not in IMAGE_TYPES:
            return {"type": "text", "text": f"[an image of type {part.media_type}]"}
        self._images += 1
        name = f"image-{self._images}.{part.media_type.removeprefix('image/')}"
        (self._folder / name).write_bytes(part.data)
        return {"type": "image", "source": {"media_type": part.media_type, "path": name}}
