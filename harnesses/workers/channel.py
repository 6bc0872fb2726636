"""Calls in both directions between the run's main process and a worker, over a socket that only they hold."""

import asyncio
import pickle
import socket
import struct
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any

_LENGTH = struct.Struct("!Q")

Handler = Callable[[Any], Coroutine[Any, Any, Any]]


class ChannelClosed(Exception):
    """The other side is gone."""


class Channel:
    """`handle` is given each message from the other side, and what it returns is the reply."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, handle: Handler) -> None:
        self._reader = reader
        self._writer = writer
        self._handle = handle
        self._numbers = count(1)
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        self._serving: set[asyncio.Task[None]] = set()
        self._unsent: list[bytes] = []

    @classmethod
    async def over(cls, connection: socket.socket, handle: Handler) -> "Channel":
        return cls(*await asyncio.open_connection(sock=connection), handle)

    @property
    def closed(self) -> bool:
        return self._writer.is_closing()

    def ask(self, message: object) -> asyncio.Future[Any]:
        if self.closed:
            raise ChannelClosed
        number = next(self._numbers)
        self._send("ask", number, message)
        self._awaited[number] = asyncio.get_running_loop().create_future()
        return self._awaited[number]

    def tell(self, message: object) -> None:
        self._send("ask", 0, message)

    def flush(self) -> None:
        """Messages otherwise go together at the loop's next turn, since each write wakes the other process."""
        if self._unsent and not self.closed:
            self._writer.write(b"".join(self._unsent))
        self._unsent.clear()

    async def listen(self) -> None:
        """Serve the other side until it goes."""
        try:
            while True:
                (length,) = _LENGTH.unpack(await self._reader.readexactly(_LENGTH.size))
                self._receive(*pickle.loads(await self._reader.readexactly(length)))
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            self.close()
            for future in self._awaited.values():
                if not future.done():
                    future.set_exception(ChannelClosed())
            for task in self._serving:
                task.cancel()
            await asyncio.gather(*self._serving, return_exceptions=True)

    def close(self) -> None:
        # Not `close`, which would first wait for a stuck worker to read what it has been sent.
        self._writer.transport.abort()

    def _receive(self, kind: str, number: int, value: Any) -> None:
        if kind == "ask":
            task = asyncio.create_task(self._serve(number, value))
            self._serving.add(task)
            task.add_done_callback(self._serving.discard)
        elif not (future := self._awaited.pop(number)).done():
            (future.set_result if kind == "reply" else future.set_exception)(value)

    async def _serve(self, number: int, message: object) -> None:
        try:
            reply = await self._handle(message)
        except Exception as error:
            if not number:
                raise
            self._send("error", number, _portable(error))
        else:
            if number:
                self._send("reply", number, reply)

    def _send(self, kind: str, number: int, value: object) -> None:
        if not self.closed:
            data = pickle.dumps((kind, number, value), pickle.HIGHEST_PROTOCOL)
            if not self._unsent:
                asyncio.get_running_loop().call_soon(self.flush)
            self._unsent += [_LENGTH.pack(len(data)), data]


def _portable(error: Exception) -> Exception:
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error
