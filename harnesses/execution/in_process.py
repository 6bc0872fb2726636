"""Connects a Python harness to the doors. The harness may run on another thread than the doors."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from functools import partial
from typing import Any, ClassVar, NoReturn, TypeVar, cast

from mcp import Client, types

from evaluation.messages import Image, Message, Tool, ToolResult
from harnesses.execution.doors import CALL_ID, UNPARSED, Doors
from harnesses.execution.over_http import Loopback
from harnesses.execution.rounds import Rounds
from harnesses.gateway.call import BudgetExceeded, ModelUnusable, Request
from harnesses.loading.bind import BoundHarness
from harnesses.trial import Finding, Harness, ModelInfo, Remaining, Trial, Urls
from mcp_tools.core.outcome import Outcome
from mcp_tools.core.secrets import scrub
from mcp_tools.core.text import to_utf8, well_formed
from mcp_tools.server.app import build_server

Result = TypeVar("Result")


class _DoorTools(tuple[Tool, ...]):
    """The door's tools at some moment, as opposed to a choice of tools that a harness has made."""


class _LiveTrial(Trial):
    """Its `tools` follow the door's, unless a harness has replaced them."""

    @property
    def tools(self) -> tuple[Tool, ...]:
        given: tuple[Tool, ...] = vars(self)["tools"]
        return cast(InProcessDoors, self._backend).tools if isinstance(given, _DoorTools) else given

    @tools.setter
    def tools(self, given: tuple[Tool, ...]) -> None:
        vars(self)["tools"] = given


class InProcessDoors:
    """The `TrialBackend` of a real trial."""

    client: Client
    _discovered: ClassVar[types.DiscoverResult | None] = None
    """Every trial's server says the same of itself, so only the first is asked."""

    def __init__(self, doors: Doors, rounds: Rounds, loopback: Loopback, model: ModelInfo) -> None:
        self.doors = doors
        self.folder = doors.folder
        self.reference = doors.job.reference
        self.native = doors.job.native
        self._rounds = rounds
        self._loopback = loopback
        self._model = model
        self._doors_loop = asyncio.get_running_loop()
        self._abandoned = False
        self._list_tools()

    def _list_tools(self) -> None:
        stateful, self._changes_listed = self.doors.stateful_tools, self.doors.changes_listed
        self.tools = _DoorTools(
            Tool(tool.name, tool.description or "", tool.input_schema, stateful=tool.name in stateful)
            for tool in self.doors.listing
        )

    @asynccontextmanager
    async def trial(self) -> AsyncIterator[Trial]:
        """To be entered on the harness's event loop."""
        server, known = build_server(self.doors.listing, self._serve_tool), InProcessDoors._discovered
        mode = known.supported_versions[-1] if known else "auto"
        async with Client(server, mode=mode, prior_discover=known, validate_tool_results=False, cache=None) as client:
            self.client, InProcessDoors._discovered = client, client.session.discover_result
            prompt, talks = self.doors.job.prompt, self.doors.conversation is not None
            yield _LiveTrial(prompt, self.doors.workspace, self.tools, self._model, self, in_conversation=talks)

    async def run(self, harness: Harness, trial: Trial) -> str:
        """In a conversation, what the harness returns goes to the user, and it is called again if the user goes on."""
        if not (conversation := self.doors.conversation):
            return await harness(trial)
        await self._on_doors_loop(partial(self.doors.open_conversation, conversation.rules.greeting))
        while not self.doors.meter.stop:
            answer = clean(await harness(trial.with_prompt(conversation.next_prompt())))
            if not answer.strip():
                break
            self.reference = ()  # A reference solution is played once.
            await self._on_doors_loop(partial(self.doors.say, answer))
        return conversation.answer

    async def close(self) -> None:
        """From now on a call never returns, which parks a harness that catches every error and goes on."""
        self._abandoned = True
        await self._loopback.close(self.doors)

    def remaining(self) -> Remaining:
        return self.doors.meter.remaining()

    def note(self, topic: str, text: str) -> None:
        if asyncio.get_running_loop() is self._doors_loop:
            self.doors.recorder.note(topic, text)
        else:
            self._doors_loop.call_soon_threadsafe(self.doors.recorder.note, topic, text)

    async def chat(self, request: Request) -> Message:
        return (await self._on_doors_loop(lambda: self.doors.chat(request))).message

    async def call_tool(self, name: str, arguments: Mapping[str, Any] | str, call_id: str) -> ToolResult:
        meta: Any = {CALL_ID: call_id}
        if (parsed := _as_object(arguments)) is None:
            meta[UNPARSED] = arguments if isinstance(arguments, str) else json.dumps(arguments, default=repr)
        result = await self.client.call_tool(name, parsed or {}, meta=meta)
        self.doors.meter.raise_if_stopped()
        text = "\n".join(part.text for part in result.content if isinstance(part, types.TextContent))
        pictures = [part for part in result.content if isinstance(part, types.ImageContent)]
        images = tuple(Image(base64.b64decode(part.data), part.mime_type) for part in pictures)
        return ToolResult(text, bool(result.is_error), call_id, images)

    async def urls(self) -> Urls:
        return await self._on_doors_loop(lambda: self._loopback.open(self.doors))

    async def review(self, answer: str, reveal: float) -> tuple[Finding, ...]:
        return await self._on_doors_loop(lambda: self._rounds.review(clean(answer), reveal))

    async def end_round(self, answer: str) -> None:
        await self._on_doors_loop(lambda: self._rounds.end_round(clean(answer)))

    async def first_round(self, inner: Harness, trial: Trial) -> str:
        if not isinstance(inner, BoundHarness):
            raise TypeError("first_round takes a harness that came as an option of the type Harness")
        identity = f"{inner.identity} {trial.remaining.model_calls} {trial.prompt}"
        answer = await self._on_doors_loop(lambda: self._rounds.claim_first(identity))
        if answer is None:
            answer = await inner(trial)
            await self._on_doors_loop(lambda: self._rounds.finish_first(clean(answer or "")))
        return answer

    def outage(self, reason: str, *, stop_run: bool = False) -> NoReturn:
        if stop_run:
            self.doors.unusable = ModelUnusable(reason)
        self.doors.meter.end("infra_error", reason)
        raise BudgetExceeded(reason)

    def credit_wait(self, seconds: float) -> None:
        self.doors.meter.clock.credit(seconds)

    @contextmanager
    def clock_stopped(self) -> Iterator[Callable[[float], None]]:
        meter = self.doors.meter
        with meter.clock.call() as watch, watch.paused():
            yield watch.adjust
        meter.out_of_time()
        meter.raise_if_stopped()

    async def _on_doors_loop(self, call: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Make a call on the event loop of the doors."""
        if self._abandoned:
            await asyncio.Event().wait()
        if asyncio.get_running_loop() is self._doors_loop:
            return await call()
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(call(), self._doors_loop))

    async def _serve_tool(self, name: str, arguments: dict[str, Any], meta: Mapping[str, Any]) -> Outcome:
        outcome = await self._on_doors_loop(lambda: self.doors.call_tool(name, arguments, meta))
        if self.doors.changes_listed > self._changes_listed:
            self._list_tools()
        return outcome


def clean(text: str) -> str:
    """A harness's text as the run folder can hold it: no key, and no half of a surrogate pair."""
    return well_formed(scrub(text))


def _as_object(arguments: object) -> dict[str, Any] | None:
    if isinstance(arguments, str):
        try:
            arguments = json.loads(to_utf8(arguments), strict=False)
        except (ValueError, RecursionError):
            return None
    return dict(arguments) if isinstance(arguments, Mapping) else None
