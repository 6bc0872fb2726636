"""What a trial is charged on a crowded event loop. Time is a counter that only the tests move."""

import asyncio
import socket
from contextvars import Context
from types import SimpleNamespace

import pytest

from harnesses.execution import waiting
from harnesses.execution.clock import ON_THE_CLOCK, TrialClock


@pytest.fixture
def machine(monkeypatch):
    machine = SimpleNamespace(wall=1000.0, processor=0.0)
    clocks = SimpleNamespace(monotonic=lambda: machine.wall, thread_time=lambda: machine.processor)
    monkeypatch.setattr(waiting, "time", clocks)

    def work(seconds):
        machine.wall += seconds
        machine.processor += seconds

    def charged(trial):
        clock = TrialClock(clocks.monotonic)

        async def run():
            ON_THE_CLOCK.set(clock)
            await asyncio.create_task(trial(clock))

        with asyncio.Runner(loop_factory=waiting.FairLoop) as runner:
            runner.run(run())
        return clock.elapsed

    machine.work, machine.charged = work, charged
    return machine


def neighbour(*steps):
    asyncio.get_running_loop().call_soon(lambda: [step() for step in steps], context=Context())


def test_a_wait_for_the_loop_is_not_charged_when_a_call_begins_or_ends_after_it(machine):
    async def trial(clock):
        neighbour(lambda: machine.work(60))
        await asyncio.sleep(0)
        with clock.call():
            machine.work(2)
            neighbour(lambda: machine.work(60))
            await asyncio.sleep(0)
        machine.work(1)

    assert machine.charged(trial) == 3


def test_nor_is_the_time_that_a_reply_lay_unread(machine):
    async def trial(clock):
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_connection(sock=ours)
            with clock.call():
                neighbour(lambda: theirs.send(b"reply\n"), lambda: machine.work(60))
                await reader.readline()
                machine.work(2)
            writer.close()

    assert machine.charged(trial) == 2


def test_a_wait_for_something_else_is_charged(machine):
    async def trial(clock):
        loop = asyncio.get_running_loop()
        reply = loop.create_future()
        with clock.call():
            neighbour(lambda: machine.work(60), lambda: loop.call_later(0.001, reply.set_result, None))
            await reply

    assert machine.charged(trial) == 60
