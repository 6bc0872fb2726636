"""Keeps requests to a hosted service under its rate limits, which count all of a user's processes together."""

import asyncio
import time
from typing import NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from mcp_tools.core.hashes import hash_of
from mcp_tools.core.writing import write_whole


class Limit(NamedTuple):
    requests: int
    seconds: float


async def take_turn(url: str, limit: Limit) -> None:
    """Wait until a request to `url` fits the limit. Every worker and run on this machine stands in the same line."""
    await asyncio.sleep(await asyncio.to_thread(book, url, limit) - time.time())


def book(url: str, limit: Limit) -> float:
    """The earliest time at which the request may be sent. A file keeps the latest bookings."""
    folder = user_cache_path("gta-harness") / "pace"
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / hash_of(url)[:16]
    with FileLock(file.with_suffix(".lock")):
        booked = [float(line) for line in file.read_text().split()] if file.exists() else []
        turn = max(time.time(), booked[-limit.requests] + limit.seconds if len(booked) >= limit.requests else 0)
        write_whole(file, "\n".join(map(str, [*booked, turn][-limit.requests :])))
    return turn
