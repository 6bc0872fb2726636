"""What a harness is handed: the request, a workspace and the doors."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from evaluation.messages import Message, Tool, ToolCall, ToolResult
from harnesses.gateway.call import Request, ToolChoice

if TYPE_CHECKING:
    from mcp import Client

    from tasks.task import Step


@dataclass(frozen=True)
class ModelInfo:
    name: str
    context_window: int | None
    """In tokens; None when it is not known."""


@dataclass(frozen=True)
class Remaining:
    """What is left of the budget. A call is allowed while all that it draws on is above 0. None is no limit."""

    model_calls: int
    tool_calls: int
    tokens: int | None
    cost: float | None
    seconds: float
    turns: int
    """An estimate of the model calls that fit all the limits, at the size of the largest and the median time."""


@dataclass(frozen=True)
class Urls:
    """The two doors over loopback, for code that has its own clients. `token` is the key to all, for this trial."""

    mcp: str
    openai: str
    anthropic: str
    token: str = field(repr=False)


@dataclass(frozen=True)
class Finding:
    """A checkpoint that the work fails."""

    id: str
    requirement: str
    reason: str


@dataclass(frozen=True)
class NativeSetup:
    """The part of an arm's set-up that an outside agent loads in its own way."""

    instructions: str = ""
    skills: bool = False
    """Whether the workspace holds skills for it."""


class TrialBackend(Protocol):
    """What stands behind a `Trial`. The members after `first_round` are reached through `control`."""

    client: Client

    def remaining(self) -> Remaining: ...
    def note(self, topic: str, text: str) -> None: ...
    async def chat(self, request: Request) -> Message: ...
    async def call_tool(self, name: str, arguments: Mapping[str, Any] | str, call_id: str) -> ToolResult: ...
    async def urls(self) -> Urls: ...
    async def review(self, answer: str, reveal: float) -> tuple[Finding, ...]: ...
    async def end_round(self, answer: str) -> None: ...
    async def first_round(self, inner: Harness, trial: Trial) -> str: ...

    folder: Path
    """What is put here is kept in the run folder, and is no deliverable. Its siblings are thrown away."""
    reference: tuple[Step, ...]
    """The task's reference solution. This and `native` are empty unless the harness's traits ask for them."""
    native: NativeSetup

    def outage(self, reason: str, *, stop_run: bool = False) -> NoReturn:
        """End the trial without a score, because of a fault that is not the agent's.

        `stop_run` is for one that every other trial would meet too, such as a wrong key.
        """

    def credit_wait(self, seconds: float) -> None:
        """Give back the agent's latest wait for a core. Time inside a door's call is not given twice."""

    def clock_stopped(self) -> AbstractContextManager[Callable[[float], None]]:
        """Yields a function that charges seconds. If they spend the time limit, the trial ends with the context."""


@dataclass(frozen=True)
class Trial:
    """One task, for one harness on one model."""

    prompt: str
    """The whole request, with the paths of its files."""
    workspace: Path
    """Holds the task's files. What is new or changed here at the end is the deliverable."""
    tools: tuple[Tool, ...]
    model: ModelInfo
    _backend: TrialBackend = field(repr=False)
    _kept_back: int = field(default=0, repr=False)
    in_conversation: bool = False
    """Whether a user reads each plain reply, and may answer it."""

    @property
    def remaining(self) -> Remaining:
        left = self._backend.remaining()
        if not self._kept_back:
            return left
        calls = max(0, left.model_calls - self._kept_back)
        return replace(left, model_calls=calls, turns=min(left.turns, calls))

    @property
    def mcp(self) -> Client:
        """The connected MCP client behind `call_tool`. Its calls are recorded and budgeted just the same."""
        return self._backend.client

    async def chat(
        self,
        messages: Sequence[Message],
        tools: Sequence[Tool] = (),
        tool_choice: ToolChoice = "auto",
        *,
        stop: Sequence[str] = (),
        schema: Mapping[str, Any] | None = None,
    ) -> Message:
        """Call the model once. `stop` ends the reply at any of those strings; `schema` asks for JSON that fits it.

        Raises ContextOverflow, RequestRefused or BudgetExceeded.
        """
        if not messages or not all(isinstance(message, Message) for message in messages):
            raise TypeError("chat takes a list of Message, such as [Message.user(trial.prompt)]")
        if not all(isinstance(tool, Tool) for tool in tools):
            raise TypeError("tools must be a list of Tool, such as trial.tools")
        stops = (stop,) if isinstance(stop, str) else tuple(stop)
        return await self._backend.chat(Request(tuple(messages), tuple(tools), tool_choice, stops, schema))

    async def call_tool(self, name: str, arguments: Mapping[str, Any] | str) -> ToolResult:
        """Call a tool, with a mapping or with JSON text. A bad call gives an error result.

        Raises BudgetExceeded.
        """
        return await self._backend.call_tool(name, arguments, "")

    async def run_calls(self, calls: Sequence[ToolCall]) -> Message:
        """Make the calls of one reply at the same time, and return the message that holds their results.

        When the budget has room for only some, the others get an error result. With room for none, it raises
        BudgetExceeded.
        """
        room = self.remaining.tool_calls or len(calls)
        made = await asyncio.gather(*(self._backend.call_tool(c.name, c.arguments, c.id) for c in calls[:room]))
        unmade = (ToolResult("Not run: no tool calls are left.", True, call.id) for call in calls[room:])
        return Message.results(*made, *unmade)

    async def urls(self) -> Urls:
        """Open the doors over HTTP. Calls through them are recorded and budgeted just the same."""
        return await self._backend.urls()

    async def review(self, answer: str, *, reveal: float = 1.0) -> tuple[Finding, ...]:
        """The checkpoints that this answer and the workspace fail, among a share `reveal` of them.

        Only for a harness marked with `uses_review`.
        """
        if not 0 < reveal <= 1:
            raise ValueError("reveal must be above 0 and at most 1")
        return await self._backend.review(answer, reveal)

    async def first_round(self, inner: Harness) -> str:
        """Run a harness that came as an option, before any other call, and return its answer.

        It runs once for all the trials with this task, model, repeat and budget, and each is charged for it.
        """
        return await self._backend.first_round(inner, self)

    async def end_round(self, answer: str) -> None:
        """Keep the answer and the workspace as they are now, to be scored as a round when the trial is over."""
        await self._backend.end_round(answer)

    def with_prompt(self, prompt: str) -> Trial:
        """The same trial, budget and workspace with another request, to hand to a wrapped harness."""
        return replace(self, prompt=prompt)

    def with_turns(self, turns: int) -> Trial:
        """The same trial, whose `remaining` shows at most `turns` more model calls. Only the budget is enforced."""
        return replace(self, _kept_back=max(self._kept_back, self._backend.remaining().model_calls - turns))

    def note(self, topic: str, text: str = "") -> None:
        """Add a line to the trace. The topic `turn_limit` says that the harness stopped at a limit of its own."""
        self._backend.note(str(topic), str(text))


def control(trial: Trial) -> TrialBackend:
    """What the baselines and the wrappers of outside agents may do to a trial, beyond the public API."""
    return trial._backend


Harness = Callable[[Trial], Awaitable[str]]
"""A harness with its options set. An option of this type takes another harness, as in `inner=react`."""
