"""A worker's view of what all workers share."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any

from harnesses.gateway.dialects.learnt import KnownDialects
from harnesses.workers.channel import Channel
from harnesses.workers.services import Service, WorkerServices


class RemoteGate:
    def __init__(self, channel: Channel, model: str) -> None:
        self._channel = channel
        self._model = model
        self.dialects = KnownDialects(
            tell=lambda form: channel.tell(partial(WorkerServices.learn, model=model, form=form)),
            check_name=lambda name: channel.ask(partial(WorkerServices.answered_as, model=model, name=name)),
        )

    async def enter(self) -> None:
        entering = partial(WorkerServices.enter_gate, model=self._model)
        form = await _acquire(self._channel, entering, lambda _: self.leave(tokens=0, throttled=False))
        self.dialects.form |= form

    def leave(self, *, tokens: int, throttled: bool) -> None:
        self._channel.tell(partial(WorkerServices.leave_gate, model=self._model, tokens=tokens, throttled=throttled))

    def spend(self, dollars: float) -> None:
        self._channel.tell(partial(WorkerServices.spend, dollars=dollars))


class RemoteCache:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def claim(self, key: str) -> bytes | None:
        def undo(value: bytes | None) -> None:
            if value is None:
                self.settle(key, None)

        value: bytes | None = await _acquire(self._channel, partial(WorkerServices.claim, key=key), undo)
        return value

    def settle(self, key: str, value: bytes | None) -> None:
        self._channel.tell(partial(WorkerServices.settle, key=key, value=value))


async def _acquire(channel: Channel, message: Service, undo: Callable[[Any], None]) -> Any:
    """Ask for something that must be given back, also when it is granted after the asker was cancelled."""
    asking = channel.ask(message)
    try:
        return await asyncio.shield(asking)
    except asyncio.CancelledError:
        asking.add_done_callback(lambda _: None if asking.exception() else undo(asking.result()))
        raise
