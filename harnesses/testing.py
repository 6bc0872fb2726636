"""Unit tests for a harness: one trial in this process, with the real tools and budget, and scripted replies."""

import asyncio
import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from evaluation.messages import Message, Text, ToolCall, Usage
from evaluation.records.conditions import Budget, Conditions
from evaluation.records.events import NoteEvent, ToolEvent, read_events
from evaluation.records.folder import WORKSPACE
from evaluation.records.trial import TrialKey
from harnesses.execution.doors import Doors
from harnesses.execution.in_process import InProcessDoors
from harnesses.execution.job import AskReview, Job, Reviewed
from harnesses.execution.over_http import Loopback
from harnesses.execution.rounds import Rounds
from harnesses.gateway.call import BudgetExceeded, Completion, Request
from harnesses.loading.bind import BoundHarness, bind
from harnesses.runner.interruption import in_foreground
from harnesses.study.values import checked
from harnesses.trial import Finding, ModelInfo
from mcp_tools.core.cache import FolderCache
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.writing import write_whole
from mcp_tools.server.toolbox import Toolbox
from tasks.spec import Spec

__all__ = ["Tried", "call", "try_harness"]

Reply = str | ToolCall | Sequence[str | ToolCall] | Message | Exception
"""Text, a tool call, several of those in one reply, or an error to raise, such as `ContextOverflow("...")`."""


@dataclass(frozen=True)
class Tried:
    answer: str | None
    """None when the budget ended the trial."""
    requests: list[Request]
    """Each has `messages`, `tools`, `tool_choice`, `stop` and `schema`."""
    calls: list[tuple[str, Any]]
    """The name and arguments of each tool call."""
    results: list[str]
    notes: list[tuple[str, str]]
    files: dict[str, bytes]
    """The workspace at the end."""


def call(tool: str, /, **arguments: Any) -> ToolCall:
    """A reply that calls a tool."""
    return ToolCall("", tool, json.dumps(arguments))


def try_harness(
    harness: Callable[..., Any] | str,
    replies: Sequence[Reply] | Callable[[Request], Reply],
    *,
    prompt: str = "Do the task.",
    files: Mapping[str, str | bytes] = {},
    tools: Sequence[str] | None = None,
    context_window: int | None = None,
    reviews: Sequence[Sequence[Finding]] = (),
    **budget: float,
) -> Tried:
    """Run a function, or a harness named as on the command line. What it raises is raised here.

    `reviews` are what `trial.review` returns in turn, and `budget` takes the budget flags' names. The time limit is
    only checked at calls. Each reply counts as 100 tokens in and 10 out.
    """
    bound = (
        bind(Spec.parse(harness), Path.cwd()) if isinstance(harness, str) else BoundHarness("The harness", harness, {})
    )
    limits = checked(Budget, budget)
    model, findings = _ScriptedModel(replies), iter(reviews)

    async def review(_: AskReview) -> Reviewed:
        return Reviewed(tuple(next(findings, ())))

    async def run(folder: Path) -> str | None:
        async with AsyncExitStack() as stack:
            toolbox = await stack.enter_async_context(Toolbox(ToolSettings(requested=tuple(tools or ()))))
            offered = tuple(toolbox.backends if tools is None else tools)
            job = Job(
                TrialKey("task", bound.name, "scripted", 0),
                prompt,
                files=(),
                tools=offered,
                corpus=None,
                conditions=Conditions(budget=limits),
                origin="",
                may_review=bound.traits().reviews,
            )
            doors, loopback = Doors(job, folder, model, toolbox), Loopback()
            backend = InProcessDoors(
                doors, Rounds(doors, FolderCache(), review), loopback, ModelInfo("scripted", context_window)
            )
            stack.callback(doors.recorder.close)
            stack.push_async_callback(loopback.aclose)
            stack.push_async_callback(backend.close)
            async with backend.trial() as trial:
                # Taken as a value, or the MCP client would wrap the harness's error in a group.
                (answer,) = await asyncio.gather(bound(trial), return_exceptions=True)
        if model.ran_out:
            raise AssertionError(
                f"The harness made model call {len(model.requests)}, and the script has no reply left."
            )
        if isinstance(answer, BaseException) and not isinstance(answer, BudgetExceeded):
            raise answer
        return answer if isinstance(answer, str) and not doors.meter.stop else None

    with tempfile.TemporaryDirectory(prefix="gta-harness-") as scratch:
        (workspace := Path(scratch, "trial", WORKSPACE)).mkdir(parents=True)
        for name, content in files.items():
            write_whole(workspace / name, content)
        answer = in_foreground(lambda interruption: interruption.run(run(workspace.parent)))
        events = read_events(workspace.parent)
        made = [event for event in events if isinstance(event, ToolEvent)]
        return Tried(
            answer=answer,
            requests=model.requests,
            calls=[(event.name, event.arguments) for event in made],
            results=[event.text for event in made],
            notes=[(event.topic, event.text) for event in events if isinstance(event, NoteEvent)],
            files={p.relative_to(workspace).as_posix(): p.read_bytes() for p in workspace.rglob("*") if p.is_file()},
        )


class _ScriptedModel:
    def __init__(self, replies: Sequence[Reply] | Callable[[Request], Reply]) -> None:
        self.requests: list[Request] = []
        self.ran_out = False
        self._replies = [replies] if isinstance(replies, str) else replies

    async def complete(self, request: Request, clock: object = None) -> Completion:
        number = len(self.requests)
        self.requests.append(request)
        if callable(self._replies):
            reply = self._replies(request)
        elif number < len(self._replies):
            reply = self._replies[number]
        else:
            self.ran_out, reply = True, AssertionError()
        if isinstance(reply, Exception):
            raise reply
        for stop in request.stop:
            reply = reply.partition(stop)[0] if isinstance(reply, str) else reply
        if not isinstance(reply, Message):
            parts = enumerate([reply] if isinstance(reply, str | ToolCall) else reply)
            reply = Message(
                "assistant",
                tuple(
                    Text(part) if isinstance(part, str) else replace(part, id=part.id or f"call_{number}_{place}")
                    for place, part in parts
                ),
            )
        return Completion(reply, Usage(1, 100, 0, 10))
