"""One call of one of our tools: validated, cached, and within its time limit."""

import asyncio
import contextvars
import inspect
import re
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeVar

from mcp_tools.core.cache import Cache, Result, digest
from mcp_tools.core.clock import Clock, Stopwatch, current_stopwatch
from mcp_tools.core.errors import ToolError
from mcp_tools.core.outcome import Outcome
from mcp_tools.core.tool import Context, Made, Tool

T = TypeVar("T")


async def execute(
    tool: Tool, arguments: Mapping[str, Any], context: Context, *, backend: str, cache: Cache, clock: Clock | None
) -> Outcome:
    values = tool.signature.validate(arguments, context.workspace)
    stopwatch = Stopwatch(clock)
    token = current_stopwatch.set(stopwatch)
    try:
        if not tool.cached:
            return Outcome((await _run(tool, values, context, stopwatch)).text)
        with stopwatch.paused():
            key = await _in_thread(lambda: _cache_key(tool, values, context, backend))
            packed = await cache.claim(key)
        if packed is not None:
            result = Result.unpack(packed, context.workspace)
            if clock:
                clock.adjust(result.seconds)
            return Outcome(result.text, cached=True)
        try:
            result = await _run(tool, values, context, stopwatch)
            packed = result.pack(context.workspace)
        finally:
            await asyncio.shield(cache.settle(key, packed))
        return Outcome(result.text)
    finally:
        stopwatch.stop()
        current_stopwatch.reset(token)


def _cache_key(tool: Tool, values: Mapping[str, Any], context: Context, backend: str) -> str:
    more = tool.cache_key(context) if tool.cache_key else None
    return digest([tool.name, backend, values, more], context.workspace, contents=True)


async def _run(tool: Tool, values: Mapping[str, Any], context: Context, stopwatch: Stopwatch) -> Result:
    keywords = _keywords(tool, values, context)
    running: asyncio.Future[str | Path | Made]
    if inspect.iscoroutinefunction(tool.function):
        running = asyncio.create_task(tool.function(**keywords))
    else:
        running = _in_thread(lambda: tool.function(**keywords))
    try:
        while not running.done():
            if (left := tool.timeout - stopwatch.seconds) <= 0:
                raise ToolError(f"{tool.name} was stopped at its time limit of {tool.timeout:g} seconds.")
            await asyncio.wait([running], timeout=max(left, 0.05))
    finally:
        if running.cancel():
            await asyncio.wait([running])
    returned = running.result()
    if isinstance(returned, str):
        return Result(returned, stopwatch.seconds)
    made = returned if isinstance(returned, Made) else Made(returned)
    file = context.workspace.relative(made.path)
    return Result(f"{file}\n{made.note}" if made.note else file, stopwatch.seconds, file)


def _keywords(tool: Tool, values: Mapping[str, Any], context: Context) -> dict[str, Any]:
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
    """Not in a pool: slow calls would fill it and hold up other trials, and a stuck one would block the exit."""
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
