"""One call of one of our tools: validated, cached, queued for a core, and within its time limit."""

import asyncio
import contextvars
import inspect
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, nullcontext
from pathlib import Path
from typing import Any, TypeVar

from mcp_tools.core.cache import Cache, CallResult, digest
from mcp_tools.core.clock import Stopwatch, ToolClock, current_stopwatch
from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.load import SAMPLE_SECONDS, processor_time, unloaded_time
from mcp_tools.core.outcome import Outcome
from mcp_tools.core.tool import BuiltInTool, Context, MadeFile
from mcp_tools.server.core_queue import core_taken

T = TypeVar("T")


async def execute(
    tool: BuiltInTool,
    arguments: Mapping[str, Any],
    context: Context,
    *,
    backend: str,
    cache: Cache,
    clock: ToolClock | None,
    recorded_only: bool = False,
) -> Outcome:
    with clock.paused() if clock else nullcontext():
        values = tool.signature.validate(arguments, context.workspace)
        if not tool.cached:
            result = await _run(tool, values, context, clock)
            return Outcome(result.text, file=result.file)
        key = await _in_thread(lambda: _cache_key(tool, values, context, backend))
        packed = await cache.claim(key)
        if packed is not None:
            result = CallResult.unpack(packed, context.workspace)
            if clock:
                clock.adjust(result.seconds)
            return Outcome(result.text, cached=True, file=result.file)
        try:
            if recorded_only:
                raise BackendError("The recording has no result for this call, and this machine lacks its backend.")
            result = await _run(tool, values, context, clock)
            packed = result.pack(context.workspace)
        finally:
            cache.settle(key, packed)
        return Outcome(result.text, file=result.file)


def _cache_key(tool: BuiltInTool, values: Mapping[str, Any], context: Context, backend: str) -> str:
    more = tool.cache_key(context) if tool.cache_key else None
    return digest([tool.name, backend, values, more], context.workspace, contents=True)


async def _run(tool: BuiltInTool, values: Mapping[str, Any], context: Context, clock: ToolClock | None) -> CallResult:
    keywords, stopwatch = _keywords(tool, values, context), Stopwatch(clock)
    async with _queue_for(tool) as give_core_back:
        running = _start(tool, keywords, stopwatch)
        try:
            while not (await asyncio.wait([running], timeout=SAMPLE_SECONDS))[0]:
                if stopwatch.charge() >= tool.timeout:
                    raise ToolError(f"{tool.name} was stopped at its time limit of {tool.timeout:g} seconds.")
                if stopwatch.asleep and give_core_back:
                    give_core_back()
        finally:
            stopwatch.stopped = True
            seconds = stopwatch.charge()
            if running.cancel():
                await asyncio.wait([running])
    returned = running.result()
    if isinstance(returned, str):
        return CallResult(returned, seconds)
    made = returned if isinstance(returned, MadeFile) else MadeFile(returned)
    file = context.workspace.relative(made.path)
    return CallResult(f"{file}\n{made.note}" if made.note else file, seconds, file)


def _queue_for(tool: BuiltInTool) -> AbstractAsyncContextManager[Callable[[], None] | None]:
    if tool.work == "heavy":
        return core_taken(group=tool.name)
    return core_taken() if tool.work == "sandboxed" else nullcontext()


def _start(tool: BuiltInTool, keywords: dict[str, Any], stopwatch: Stopwatch) -> asyncio.Future[str | Path | MadeFile]:
    async def on_the_loop() -> Any:
        current_stopwatch.set(stopwatch)
        with stopwatch.running(unloaded_time()):
            return await tool.function(**keywords)

    def in_a_thread() -> Any:
        current_stopwatch.set(stopwatch)
        with stopwatch.running(unloaded_time() if tool.work == "mixed" else processor_time()):
            return tool.function(**keywords)

    return asyncio.create_task(on_the_loop()) if inspect.iscoroutinefunction(tool.function) else _in_thread(in_a_thread)


def _keywords(tool: BuiltInTool, values: Mapping[str, Any], context: Context) -> dict[str, Any]:
    keywords = dict(values)
    for name, kind in tool.signature.supplied.items():
        if kind is Context:
            keywords[name] = context
        else:
            words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool.name.removesuffix("Tool")).lower()
            stem = f"{words}_{digest(values, context.workspace, contents=False)[:6]}"
            keywords[name] = kind(context.workspace, stem, keywords.pop("filename"), keywords.pop("output_dir"))
    return keywords


def _in_thread(function: Callable[[], T]) -> asyncio.Future[T]:
    """Not in a pool: slow calls would fill it and hold up other trials, and a stuck one would block the exit.

    Nor is a thread used twice: lxml may abort the process when a paused reader goes on in one that has parsed before.
    """
    future: Future[T] = Future()

    def work() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                # asyncio cannot carry StopIteration, and would end the process on SystemExit.
                carried = isinstance(error, Exception) and not isinstance(error, StopIteration)
                future.set_exception(error if carried else RuntimeError(repr(error)))

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return asyncio.wrap_future(future)
