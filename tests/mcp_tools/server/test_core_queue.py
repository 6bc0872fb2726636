"""Load is not a call's time."""

import asyncio
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from mcp_tools.core import load
from mcp_tools.core.tool import tool
from mcp_tools.sandbox import supervisor
from mcp_tools.sandbox.protocol import Limits
from mcp_tools.sandbox.runner import run_job
from mcp_tools.server import core_queue
from mcp_tools.server.core_queue import core_taken
from tests.support.load import measures_waits, one_core
from tests.support.tools import Clock, run, still_time

pytestmark = measures_waits


@pytest.fixture(autouse=True)
def own_queue(tmp_path, monkeypatch):
    monkeypatch.setattr(core_queue, "user_cache_path", lambda _: tmp_path)


async def test_a_wait_for_a_core_is_not_charged_and_fires_no_limit(tmp_path, monkeypatch):
    machine, clock = SimpleNamespace(now=0, waited=0), Clock()
    monkeypatch.setattr(load, "time", SimpleNamespace(monotonic=lambda: machine.now))
    monkeypatch.setattr(load, "thread_wait", lambda _: machine.waited)

    @tool("Crowded", backend="test", timeout=5)
    async def crowded() -> str:
        machine.now, machine.waited = 100, 98
        await asyncio.sleep(2 * load.SAMPLE_SECONDS)
        return "done"

    assert (await run(crowded, tmp_path, clock=clock)).text == "done"
    assert clock.seconds == 2


def test_a_sandboxed_job_is_not_charged_its_waits_for_a_core(monkeypatch):
    machine, sent = SimpleNamespace(now=0, waited=0), []
    monkeypatch.setattr(supervisor, "time", SimpleNamespace(monotonic=lambda: machine.now))
    monkeypatch.setattr(supervisor, "thread_wait", lambda _: machine.waited)
    monkeypatch.setattr(load.TreeWait, "sample", lambda _, also: 90 + also)
    timer = supervisor._Timer(SimpleNamespace(send=sent.append))
    machine.now, machine.waited = 100, 8
    timer.excuse_own_wait()
    timer.report()
    assert timer.seconds == sent[0].seconds == 2


async def test_heavy_calls_take_turns_off_the_clock_and_light_ones_pass(tmp_path, monkeypatch):
    time = still_time(monkeypatch)
    release, started, clock = threading.Event(), [], Clock()

    def work() -> str:
        started.append(True)
        return str(release.wait())

    with one_core():
        heavy = [tool(name, backend="test", work="heavy")(work) for name in "AB"]
        calls = asyncio.gather(*(run(each, tmp_path, clock=clock) for each in heavy))
        assert (await run(tool("Light", backend="test", work="light")(lambda: "passed"), tmp_path)).text == "passed"
        while not started:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.3)
        assert len(started) == 1
        time.now += 7
        release.set()
        await calls
    assert len(started) == 2
    assert clock.seconds == 7


async def test_a_sleeping_program_gives_up_its_core(tmp_path):
    @tool("Meet", backend="test", work="sandboxed")
    def meet(me: str, other: str) -> str:
        source = f"import os, time\nopen({me!r}, 'w')\nwhile not os.path.exists({other!r}): time.sleep(0.4)"
        return run_job("solver", tmp_path, confined=False, limits=Limits(seconds=5), source=source).status

    await run(meet, tmp_path, {"me": "warm", "other": "warm"})
    with one_core():
        calls = (run(meet, tmp_path, {"me": me, "other": other}) for me, other in ("ab", "ba"))
        assert [outcome.text for outcome in await asyncio.gather(*calls)] == ["done", "done"]


HOLDER = """
import asyncio, pathlib, sys
from mcp_tools.server import core_queue
core_queue.user_cache_path = lambda _: pathlib.Path(sys.argv[1])
async def hold():
    async with core_queue.core_taken():
        print(flush=True)
        input()
asyncio.run(hold())
"""


async def test_the_queue_spans_processes_and_outlasts_one_that_is_stuck_or_killed(tmp_path, monkeypatch):
    async def take():
        async with core_taken():
            pass

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with one_core(), subprocess.Popen([sys.executable, "-c", HOLDER, tmp_path], **pipes) as holder:
        holder.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr(core_queue, "TURN_SECONDS", 0.1)
            await take()
        monkeypatch.setattr(core_queue, "TURN_SECONDS", 1000)
        waiting = asyncio.create_task(take())
        assert not (await asyncio.wait([waiting], timeout=0.3))[0]
        holder.kill()
        await waiting


@pytest.mark.parametrize("work", ["light", "heavy", "mixed"])
async def test_a_call_finds_nothing_that_an_earlier_one_left_in_its_thread(tmp_path, work):
    kept = threading.local()

    def count():
        kept.calls = getattr(kept, "calls", 0) + 1
        return str(kept.calls)

    counting = tool("Counting", backend="test", work=work)(count)
    assert {(await run(counting, tmp_path)).text for _ in range(10)} == {"1"}
