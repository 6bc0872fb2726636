"""The two doors of one trial. Every call that passes is budgeted and recorded, whoever makes it and however."""

import asyncio
from base64 import b64decode
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from mcp import types

from evaluation.messages import Image, Message, Text, Usage
from evaluation.records.events import TOOLS_ADDED, Failure, ToolEvent, TurnEvent
from evaluation.records.folder import WORKSPACE
from evaluation.records.recording import RecordedCall
from evaluation.words import counted
from harnesses.execution.ask_user import TOOL, Turn, UserLine, message_in
from harnesses.execution.budget import BudgetMeter
from harnesses.execution.clock import CallClock
from harnesses.execution.closed_files import MAY_READ_ANSWERS
from harnesses.execution.conversation import Conversation
from harnesses.execution.debugging import TracePrinter
from harnesses.execution.faults import Faults
from harnesses.execution.job import Job
from harnesses.execution.recorder import Recorder
from harnesses.execution.replay import Replay, Unrecorded
from harnesses.gateway.call import (
    BudgetExceeded,
    Completion,
    ContextOverflow,
    ModelUnusable,
    ProviderDown,
    Request,
    RequestRefused,
)
from harnesses.storage.room import lacks_room
from mcp_tools.core.errors import ToolError
from mcp_tools.core.outcome import Outcome, cut
from mcp_tools.core.secrets import scrub
from mcp_tools.server.toolbox import Toolbox, no_such_tool

CALL_ID = "gta-harness/call-id"
UNPARSED = "gta-harness/unparsed"
"""MCP carries only an object as arguments, so anything else that a model wrote travels in `_meta`."""

Result = TypeVar("Result")


class ChatModel(Protocol):
    async def complete(self, request: Request, clock: CallClock) -> Completion: ...


class Doors:
    """Lives on the worker's event loop."""

    def __init__(
        self,
        job: Job,
        folder: Path,
        model: ChatModel | None,
        toolbox: Toolbox,
        around_tool: Callable[[], AbstractContextManager[None]] = nullcontext,
        user: UserLine | None = None,
    ) -> None:
        self.job = job
        self.folder = folder
        self.workspace = folder / WORKSPACE
        self.meter = BudgetMeter(job.budget)
        self.recorder = Recorder(folder, self.meter, TracePrinter(job.key) if job.debug else None)
        self._own_secrets = copy(secrets := self.recorder.secrets)
        """The user's, without those that tools go on to show, which may be the task's data."""
        self.replay = (
            Replay(job.recording, job.conditions.fork_at, job.budget.timeout, folder, secrets)
            if job.recording
            else None
        )
        self.faults = Faults(job) if job.conditions.faults else None
        self._user = user
        self.conversation = Conversation(job.conversation) if job.conversation else None
        self.unusable: ModelUnusable | None = None
        self.short_of_room = False
        """Whether the disk was found full at some moment of the trial."""
        self.in_flight: set[asyncio.Task[Any]] = set()
        self._model = model
        self._toolbox = toolbox
        self._around_tool = around_tool
        self.listing: list[types.Tool] = []
        """Changed in place when a server changes its tools."""
        self._offered = job.tools
        self._list_tools()
        instructions = toolbox.instructions(job.tools) if job.conditions.server_instructions else []
        self._system = "\n\n".join(filter(None, [job.system, *instructions]))

    def _list_tools(self) -> None:
        toolbox, asking = self._toolbox, [TOOL] if self._user else []
        if added := [name for name in toolbox.later_tools if name not in self._offered]:
            self._offered += tuple(added)
            self.recorder.note(TOOLS_ADDED, "\n".join(added))
        self.listing[:] = [tool for tool in toolbox.listing(self._offered) if not (asking and tool.name == TOOL.name)]
        self.listing += asking
        self.stateful_tools = {*toolbox.task_tools, *toolbox.later_tools, *(tool.name for tool in asking)}
        self.changes_listed = toolbox.changes

    async def chat(self, request: Request) -> Completion:
        # Only a harness that is out of turns, and takes the tools away from the model, has forced an answer.
        without_tools = request.tool_choice == "none" or (not request.tools and self.meter.model_calls > 0)
        forced = without_tools and self.meter.is_last_turn()
        self.meter.admit_model_call()
        self.meter.last_turn = "forced_answer" if forced else "answered"
        number = self.meter.model_calls
        sent = self.conversation.for_model(request) if self.conversation else request
        if self._system:
            sent = _with_system(sent, self._system)
        recorded = self.replay.take(sent, number) if self.replay else None
        completion = await self._finish_even_if_cancelled(self._chat(sent, number, recorded))
        if self.conversation:
            return replace(completion, message=self.conversation.for_harness(request, completion.message))
        return completion

    async def open_conversation(self, greeting: str | None) -> None:
        assert self._user
        request, files = (self.job.prompt, "") if self.job.has_prompt else (None, self.job.prompt)
        await self._finish_even_if_cancelled(self._turn(greeting or "", self._user.open(greeting, request), files))

    async def say(self, message: str) -> Outcome:
        """A turn of the conversation. It is no tool call, and the limit on turns is its only budget."""
        assert self._user
        self.meter.out_of_time()
        self.meter.raise_if_stopped()
        return await self._finish_even_if_cancelled(self._turn(message, self._user.say(cut(message.strip()))))

    async def call_tool(self, name: str, arguments: dict[str, Any], meta: Mapping[str, Any]) -> Outcome:
        try:
            if self.conversation and name == TOOL.name:
                return await self.say(message_in(meta.get(UNPARSED, arguments)))
            self.meter.admit_tool_call()
        except ToolError as error:
            return Outcome(str(error), "invalid")
        except BudgetExceeded as refusal:
            return Outcome(str(refusal), "failed")
        return await self._finish_even_if_cancelled(
            self._call_tool(name, meta.get(UNPARSED, arguments), str(meta.get(CALL_ID, "")))
        )

    async def _finish_even_if_cancelled(self, call: Coroutine[Any, Any, Result]) -> Result:
        """A call that was admitted is metered to its end, even when the harness stops waiting for it."""
        task = asyncio.create_task(call)
        self.in_flight.add(task)
        task.add_done_callback(self._landed)
        return await asyncio.shield(task)

    def _landed(self, task: asyncio.Task[Any]) -> None:
        self.in_flight.discard(task)
        if not task.cancelled():
            task.exception()

    async def _chat(self, request: Request, number: int, recorded: RecordedCall | None) -> Completion:
        with self.meter.clock.call() as watch:
            record = partial(self.recorder.model_call, request, number, watch, replayed=recorded is not None)
            try:
                if self.replay and recorded:
                    completion = await self.replay.play(recorded, watch)
                elif self._model:
                    completion = await self._model.complete(request, watch)
                else:
                    raise Unrecorded(f"Model call {number} is not in the recording.")
            except RequestRefused as error:
                failure: Failure = "overflow" if isinstance(error, ContextOverflow) else "refused"
                record(Usage(calls=1), error=str(error), failure=failure)
                self.meter.last_turn = "overflow" if failure == "overflow" else "refused"
                raise
            except asyncio.CancelledError:
                usage = Usage(calls=1, cost_usd=None, unmetered_calls=1)
                record(usage, error="The trial ended before the reply came.", failure="unfinished")
                raise
            except Exception as error:
                if isinstance(error, ModelUnusable):
                    self.unusable = error
                reason = str(error) if isinstance(error, ProviderDown | ModelUnusable | Unrecorded) else repr(error)
                record(Usage(), error=reason, failure="unrecorded" if isinstance(error, Unrecorded) else "outage")
                self.meter.end("infra_error", reason)
                raise
            record(completion.usage, reply=completion.message, dropped=completion.dropped)
            if completion.message.truncated or completion.message.refused:
                self.meter.last_turn = "refused" if completion.message.refused else "reply_cut"
            if watch.reading >= self.job.budget.timeout:  # A late reply is charged whole.
                self.meter.out_of_time()
            return completion

    async def _turn(self, message: str, asking: Coroutine[Any, Any, Turn], files: str = "") -> Outcome:
        assert self.conversation
        with self.meter.clock.call() as watch:
            outcome, usage = await self._hear(asking, watch)
            heard = None if outcome.error else outcome.text
            self.recorder.record(event := TurnEvent(at=watch.reading, agent=message, user=heard, usage=usage))
        self.conversation.add(replace(event, user=heard and heard + files))
        if heard is None:
            limit = counted(self.job.conditions.user_turns, "turn")
            self.meter.end("budget", f"The user's limit of {limit} is reached.", "budget_user_turns")
        elif any(ending in heard for ending in self.conversation.rules.endings):
            self.meter.end("completed", "The user has ended the conversation.", "answered")
        return outcome

    async def _hear(self, asking: Coroutine[Any, Any, Turn], watch: CallClock) -> tuple[Outcome, Usage | None]:
        with watch.paused():
            outcome, usage, failure = await asking
        if failure:
            self.unusable = failure if isinstance(failure, ModelUnusable) else self.unusable
            self.meter.end("infra_error", f"The simulated user failed: {failure}")
        return outcome, usage

    async def _call_tool(self, name: str, arguments: object, call_id: str) -> Outcome:
        MAY_READ_ANSWERS.set(True)
        with self.meter.clock.call() as watch, self._around_tool():
            outcome, usage, fault = Outcome("The trial ended before the tool did.", "failed"), None, None
            try:
                if self._user and name == TOOL.name:
                    outcome, usage = await self._hear(self._user.ask(arguments), watch)
                elif name in self._offered:
                    # A key cannot be taken out of a PDF or a picture afterwards, and no built-in tool needs one.
                    given = self._own_secrets.hide_in(arguments) if self._toolbox.is_built_in(name) else arguments
                    run = partial(
                        self._toolbox.call, name, given, workspace=self.workspace, corpus=self.job.corpus, clock=watch
                    )
                    outcome, fault = await self.faults.call(name, run, watch) if self.faults else (await run(), None)
                else:
                    outcome = Outcome(no_such_tool(name, self._offered), "invalid")
            finally:
                self.recorder.secrets.learn(outcome.text, told=f"{self.job.prompt} {arguments}")
                event = ToolEvent(
                    at=watch.reading,
                    seconds=watch.charged,
                    name=name,
                    arguments=arguments,
                    text=scrub(outcome.text) if outcome.error else outcome.text,
                    error=outcome.error,
                    cached=outcome.cached,
                    call_id=call_id,
                    images=tuple(Image(b64decode(image.data), image.media_type) for image in outcome.images),
                    usage=usage,
                    fault=fault,
                )
                self.recorder.record(event)
                if self.conversation:
                    self.conversation.add(event)
            if self._toolbox.changes > self.changes_listed:
                self._list_tools()
            self.short_of_room |= outcome.error in ("failed", "backend") and lacks_room(self.folder)
            if outcome.error == "backend" or (outcome.error and self.short_of_room):
                self.meter.end("infra_error", f"{name}: {outcome.text}")
            return outcome


def _with_system(request: Request, text: str) -> Request:
    """It joins the harness's own system message, since some models read only one."""
    match request.messages:
        case [Message(role="system") as own, *rest]:
            return replace(request, messages=(replace(own, parts=(Text(text), *own.parts)), *rest))
    return replace(request, messages=(Message.system(text), *request.messages))
