"""A worker's view of what all workers share."""

import asyncio
from collections.abc import Callable
from typing import Any

from harnesses.gateway.dialects.learnt import KnownDialects
from harnesses.workers.channel import Channel
from harnesses.workers.protocol import AddCost, AnsweredAs, ClaimKey, DialectsFound, EnterGate, LeaveGate, SettleKey


class RemoteGate:
    def __init__(self, channel: Channel, model: str) -> None:
        self._channel = channel
        self._model = model
        self.dialects = KnownDialects(
            (), lambda form: channel.tell(DialectsFound(model, form)), lambda name: channel.ask(AnsweredAs(model, name))
        )

    async def enter(self) -> None:
        form = await _acquire(self._channel, EnterGate(self._model), lambda _: self.leave(tokens=0, throttled=False))
        self.dialects.form |= form

    def leave(self, *, tokens: int, throttled: bool) -> None:
        self._channel.tell(LeaveGate(self._model, tokens, throttled))

    def spend(self, dollars: float) -> None:
        self._channel.tell(AddCost(dollars))


class RemoteCache:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def claim(self, key: str) -> bytes | None:
        def undo(value: bytes | None) -> None:
            if value is None:
                self._channel.tell(SettleKey(key, None))

        value: bytes | None = await _acquire(self._channel, ClaimKey(key), undo)
        return value

    def settle(self, key: str, value: bytes | None) -> None:
        self._channel.tell(SettleKey(key, value))


async def _acquire(channel: Channel, message: object, undo: Callable[[Any], None]) -> Any:
    """Ask for something that must be given back, also when it is granted after the asker was cancelled."""
    asking = asyncio.create_task(channel.ask(message))
    try:
        return await asyncio.shield(asking)
    except asyncio.CancelledError:
        asking.add_done_callback(lambda task: None if task.cancelled() or task.exception() else undo(task.result()))
        raise
