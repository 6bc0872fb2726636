"""An SDK's client for one call at a time, which sends a server only the credentials that are meant for it."""

import os
from collections.abc import Mapping
from functools import cache
from ssl import SSLContext
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import FORMATS

_CONNECT_SECONDS = 20
# The SDK asks for a later version, which refuses every temperature and which compatible servers may not know.
_ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}
_PLAIN_HEADERS = frozenset(
    ["host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"]
)
_CREDENTIALS = frozenset(["authorization", "x-api-key"])


class ProviderConnection:
    def __init__(self, sdk: Any, settings: ModelSettings, key: str | None, headers: Mapping[str, str]) -> None:
        self._settings = settings
        self._key = key
        self._headers = headers
        self._sdk = sdk
        self._http = httpx2.AsyncClient(verify=_certificates(), event_hooks={"request": [self._set_headers]})
        self._built: httpx2.Request | None = None
        is_anthropic = settings.api == "anthropic"
        url = settings.base_url or os.environ.get(f"{settings.provider.upper()}_BASE_URL")
        url, _, query = (url or FORMATS[settings.api].URL).partition("?")
        self._client = (sdk.AsyncAnthropic if is_anthropic else sdk.AsyncOpenAI)(
            api_key=key or "none",  # Given None, an SDK would take the provider's key from the environment.
            base_url=url.rstrip("/").removesuffix("/v1") if is_anthropic else url,
            default_query=dict(parse_qsl(query)),
            default_headers=_ANTHROPIC_VERSION if is_anthropic else None,
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            http_client=self._http,
        )

    @property
    def host(self) -> str:
        return str(self._client.base_url.netloc.decode())

    async def post(self, settings: ModelSettings, content: bytes) -> httpx2.Response:
        """`settings` are the model's, as its dialects have changed them. The response may be an error's."""
        if (built := self._built) and settings is self._settings:
            # Building a request in the SDK takes a tenth of a run's processor time, and only the body differs.
            built.headers["content-length"] = str(len(content))
            request = httpx2.Request(
                "POST", built.url, headers=built.headers, stream=httpx2.ByteStream(content), extensions=built.extensions
            )
            return await self._http.send(request, stream=True)
        self._settings, self._built = settings, None
        try:
            response: httpx2.Response = await self._client.post(
                FORMATS[settings.api].PATH, cast_to=httpx2.Response, content=content, stream=True
            )
        except self._sdk.APIStatusError as error:
            refused: httpx2.Response = error.response
            return refused  # The SDK has taken the key out of its request, so that one cannot be used again.
        self._built = response.request
        return response

    async def aclose(self) -> None:
        await self._client.close()

    async def _set_headers(self, request: httpx2.Request) -> None:
        if self._built:
            return
        settings, headers = self._settings, request.headers
        in_url = headers.get("authorization", "") if request.url.userinfo else ""
        # The SDKs add account ids and custom headers from the environment, which are not for another server.
        foreign = set(headers) - _PLAIN_HEADERS - _ANTHROPIC_VERSION.keys() if settings.base_url else _CREDENTIALS
        for name in foreign:
            headers.pop(name, None)
        if in_url.startswith("Basic "):
            headers["authorization"] = in_url
        # One header holds the key, since Bedrock refuses a request that has two.
        if self._key and settings.api == "anthropic" and not settings.bearer:
            headers["x-api-key"] = self._key
        elif self._key:
            headers["authorization"] = f"Bearer {self._key}"
        if self._headers:
            headers.update(self._headers)


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()
