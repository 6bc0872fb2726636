"""What hosted agents share: upload, start, poll, download and stop. Their model and tools are their own."""

import asyncio
import os
import time
from collections.abc import Callable, Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

import httpx2
from tenacity import AsyncRetrying, stop_after_attempt

from harnesses import Trial
from harnesses.external.pace import Limit, take_turn
from harnesses.traits import Traits
from harnesses.trial import control
from mcp_tools.backends.backoff import backoff
from mcp_tools.core.paths import files_inside
from mcp_tools.core.secrets import scrub
from tasks.errors import InputError

_TRIES = 7
PASSING = (408, 429, 500, 502, 503, 504)
_LONGEST_PAUSE = 10
_LARGEST_REPLY = 512 << 20


class ServiceOutage(Exception):
    """The service failed, or said something that its API does not describe. The trial gets no score."""


class Unusable(Exception):
    """A wrong key, or no credit."""


class Service:
    """An API at `{NAME}_BASE_URL`, with the key in `{NAME}_API_KEY`."""

    def __init__(
        self, name: str, default_url: str, header: str, scheme: str = "", limits: Mapping[str, Limit] | None = None
    ) -> None:
        """`limits` are the service's rate limits, by path."""
        self.name = name
        self._limits = limits or {}
        self._key_variable = f"{name.upper()}_API_KEY"
        self._url = (os.environ.get(f"{name.upper()}_BASE_URL") or default_url).rstrip("/")
        self._key = {header: scheme + os.environ.get(self._key_variable, "").strip()}
        self._client: httpx2.AsyncClient | None = None

    def traits(self, *other_variables: str) -> Traits:
        for variable in (self._key_variable, *other_variables):
            if not os.environ.get(variable, "").strip():
                raise InputError(f"{self.name} needs the environment variable {variable}: set it.")
        return Traits(controlled=False, own_tools=True, uses_model=False)

    async def call(self, method: str, path: str, *, again: Collection[int] = PASSING, **request: Any) -> bytes:
        """`again` are the statuses worth another try. Redirects are not followed, since the key would go along."""
        headers = self._key | request.pop("headers", {})
        return await self._send(method, path, again, headers=headers, **request)

    async def transfer(self, method: str, url: str, **request: Any) -> bytes:
        """To or from a signed address, which may be on any host and so never gets the key."""
        return await self._send(method, url, PASSING, signed=True, follow_redirects=True, **request)

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()

    async def _send(self, method: str, to: str, again: Collection[int], signed: bool = False, **request: Any) -> bytes:
        # In a thread, since loading the certificates would hold up other trials.
        self._client = client = self._client or await asyncio.to_thread(httpx2.AsyncClient, timeout=120)

        async def once() -> bytes:
            if limit := self._limits.get(to):
                await take_turn(self._url + to, limit)
            async with client.stream(method, to if signed else self._url + to, **request) as response:
                status, content = response.status_code, await _read(response)
            if status < 300:
                return content
            words = " ".join(scrub(content[:4000].decode(errors="replace")).split())[:300]
            if status in (401, 402, 403) and not signed:
                said = f"{self.name} refused the request ({status}: {words})."
                raise Unusable(f"{said} Check {self._key_variable} and the account's credit.")
            said = f"{'a signed address' if signed else to} gave status {status}: {words}"
            raise httpx2.HTTPStatusError(said, request=response.request, response=response)

        # A request that is not safe to repeat after a 500 is not safe to repeat after a lost reply.
        lost = httpx2.TransportError if 500 in again else httpx2.ConnectError
        try:
            return await AsyncRetrying(stop=stop_after_attempt(_TRIES), **backoff(lost, again, longest=120))(once)
        except httpx2.TransportError as error:
            raise ServiceOutage(f"it could not be reached ({error!r})") from None


async def _read(response: httpx2.Response) -> bytes:
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > _LARGEST_REPLY:
            raise ServiceOutage(f"it sent a file of more than {_LARGEST_REPLY >> 20} MB")
    return bytes(content)


class HostedTask(Protocol):
    """One task at a service."""

    async def start(self) -> None: ...

    async def finished(self) -> bool: ...

    async def download(self) -> None:
        """Put the files that it has made so far in the workspace."""

    def answer(self) -> str:
        """Raises AgentFailed if the agent gave up."""

    async def stop(self) -> None:
        """End the task in whatever state it is, so that it spends nothing more."""


async def run_task(trial: Trial, service: Service, job: HostedTask) -> str:
    """Only the agent's work is charged to the clock. When time is up, its files are still fetched and scored."""
    limit = trial.remaining.seconds
    try:
        with control(trial).clock_stopped() as charge:
            try:
                await job.start()
                seconds = await _wait(job, limit)
                await job.download()
            finally:
                await _stop(job, trial.note)
                await service.aclose()
            charge(seconds)
        return job.answer()
    except Unusable as error:
        control(trial).outage(str(error), stop_run=True)
    except (ServiceOutage, OSError, httpx2.HTTPError, httpx2.InvalidURL) as error:
        control(trial).outage(f"{service.name} failed: {error}")
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        control(trial).outage(f"{service.name} sent a reply that was not understood: {error!r:.300}")


async def _wait(job: HostedTask, limit: float) -> float:
    """The seconds that it took, which are more than `limit` if it did not finish."""
    began, asked = time.monotonic(), 0.0
    while not await job.finished():
        if (seconds := time.monotonic() - began) > limit:
            return seconds
        await asyncio.sleep(min(max(0.2, seconds / 5), _LONGEST_PAUSE, limit - seconds))
        asked = time.monotonic() - began
    # The last poll's wait for its turn, or for a retry, is not the agent's time.
    return asked


async def _stop(job: HostedTask, note: Callable[[str, str], None]) -> None:
    try:
        await job.stop()
    except (ServiceOutage, Unusable, httpx2.HTTPError) as error:
        note("hosted", f"The task could not be stopped, and may still be spending: {error}")


def workspace_files(trial: Trial) -> list[PurePosixPath]:
    return [PurePosixPath(path.relative_to(trial.workspace)) for path in files_inside(trial.workspace)]


async def save(workspace: Path, name: str, content: bytes) -> None:
    """`name` comes from the service, so it is made to stay inside the workspace."""
    parts = [part for part in name.replace("\\", "/").replace("\0", "").split("/") if part not in ("", ".", "..")]
    target = workspace.joinpath(*(part.encode()[-200:].decode(errors="ignore") for part in parts or ["file"]))
    if target.is_dir():
        target = target.with_name(f"file-{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    await asyncio.to_thread(target.write_bytes, content)
