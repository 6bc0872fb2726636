"""The HTTP client for a server at a URL. It waits when it is throttled, and keeps the status that the SDK drops."""

import time
from http import HTTPStatus
from typing import Any

import httpx2
from tenacity import AsyncRetrying, RetryCallState, stop_after_attempt

from mcp_tools.backends.backoff import backoff

THROTTLED_ATTEMPTS = 7
_NOT_THE_AGENTS_FAULT = (HTTPStatus.UNAUTHORIZED, HTTPStatus.TOO_MANY_REQUESTS)


class PatientClient(httpx2.AsyncClient):
    def __init__(self, headers: dict[str, str]) -> None:
        super().__init__(headers=headers, timeout=httpx2.Timeout(30, read=None))
        self.refusal: httpx2.Response | None = None
        """The answer to the last message, if that was an error."""
        self._paused = self._paused_until = 0.0

    @property
    def seconds_throttled(self) -> float:
        """So far. Pauses that overlap count once."""
        return self._paused - max(0, self._paused_until - time.monotonic())

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """A throttled request was not acted on, so it is safe to send again. Raises what ends the session."""
        policy = backoff((), [HTTPStatus.TOO_MANY_REQUESTS], longest=60)
        attempts = stop_after_attempt(THROTTLED_ATTEMPTS if request.method != "DELETE" else 1)
        return await AsyncRetrying(stop=attempts, before_sleep=self._pause, **policy)(self._send_once, request, options)

    async def _send_once(self, request: httpx2.Request, options: dict[str, Any]) -> httpx2.Response:
        response = await super().send(request, **options)
        if request.method == "POST" or response.status_code in _NOT_THE_AGENTS_FAULT:
            self.refusal = response if response.is_error else None
        if response.status_code in _NOT_THE_AGENTS_FAULT and request.method != "DELETE":
            await response.aclose()
            raise httpx2.HTTPStatusError(status_of(response), request=request, response=response)
        return response

    def _pause(self, state: RetryCallState) -> None:
        now = time.monotonic()
        until = max(self._paused_until, now + state.upcoming_sleep)
        self._paused += until - max(now, self._paused_until)
        self._paused_until = until


def status_of(response: httpx2.Response) -> str:
    advice = '. Give it a valid token under "headers" in a config file' * (
        response.status_code == HTTPStatus.UNAUTHORIZED
    )
    return f"it answered {response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}{advice}"
