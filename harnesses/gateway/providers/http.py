"""The provider for any model behind HTTP: an official SDK carries what a wire format writes."""

import json
import os
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from ssl import SSLContext
from typing import Any
from urllib.parse import parse_qsl

import httpx2

from harnesses.gateway.call import Request, Transient
from harnesses.gateway.providers.base import Reply
from harnesses.gateway.providers.failures import failure
from harnesses.gateway.secrets import scrub
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import FORMATS
from harnesses.gateway.wire.common import MALFORMED, Json, mended, to_json

_CONNECT_SECONDS = 20
# The SDK asks for a later version, which refuses every temperature and which compatible servers may not know.
_ANTHROPIC_VERSION = {"anthropic-version": "2023-06-01"}
_PLAIN_HEADERS = frozenset(
    ["host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"]
)


class RemoteProvider:
    """Bodies pass through the SDK as plain JSON, because its typed layer would cost more than the rest of a call."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = settings.key()
        self._format = FORMATS[settings.api]
        self._sdk = import_module("anthropic" if settings.api == "anthropic" else "openai")
        # A client for each call in flight: a shared pool polls all its connections twice in every call.
        self._clients: list[Any] = []
        self._idle = [self._connect()]

    async def complete(self, request: Request) -> Reply:
        dropped: list[str] = []
        body = _merged(self._format.write_request(request, self._settings, dropped), self._settings.extra)
        content = to_json(body)
        client = self._idle.pop() if self._idle else self._connect()
        try:
            answer = mended(await self._post(client, content))
            if answer.get("error"):
                raise failure(self._settings, None, answer, {})
            return Reply(*self._format.read_reply(answer), tuple(dropped))
        except self._sdk.APIStatusError as error:
            response = error.response
            raise failure(self._settings, response.status_code, error.body, response.headers) from None
        except (self._sdk.APIConnectionError, httpx2.RequestError, OSError) as error:
            raise Transient(self._broken(error)) from None
        except MALFORMED as error:
            raise Transient(scrub(f"the reply is not in the {self._settings.api} format ({error!r:.200}).")) from None
        finally:
            self._idle.append(client)

    async def aclose(self) -> None:
        for client in self._clients:
            await client.close()

    async def _post(self, client: Any, content: bytes) -> Json:
        response: httpx2.Response = await client.post(
            self._format.PATH, cast_to=httpx2.Response, content=content, stream=True
        )
        try:
            # Some servers answer whole although they were asked to stream.
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                whole: Json = json.loads(await response.aread())
                return whole
            events = []
            async for event in httpx2.EventSource(response, max_event_size=None):
                if event.data.strip():
                    events.append({"type": "done"} if event.data.strip() == "[DONE]" else json.loads(event.data))
        finally:
            await response.aclose()
        for item in events:
            if item.get("error") or item.get("type") == "error":
                return {"error": item.get("error") or item}
        return self._format.join_stream(events)

    def _connect(self) -> Any:
        settings = self._settings
        is_anthropic = settings.api == "anthropic"
        url = settings.base_url or os.environ.get(f"{settings.provider.upper()}_BASE_URL")
        url, _, query = (url or self._format.URL).partition("?")
        http = httpx2.AsyncClient(
            verify=_certificates(), event_hooks={"request": [self._strip_headers] if settings.base_url else []}
        )
        client = (self._sdk.AsyncAnthropic if is_anthropic else self._sdk.AsyncOpenAI)(
            api_key=self._key or "none",  # Given None, an SDK would take the provider's key from the environment.
            base_url=url.rstrip("/").removesuffix("/v1") if is_anthropic else url,
            default_query=dict(parse_qsl(query)),
            default_headers=_ANTHROPIC_VERSION if is_anthropic else None,
            max_retries=0,
            timeout=httpx2.Timeout(settings.stall, connect=min(settings.stall, _CONNECT_SECONDS)),
            http_client=http,
        )
        self._clients.append(client)
        return client

    async def _strip_headers(self, request: httpx2.Request) -> None:
        """The SDKs add account ids and custom headers from the environment, which are not for another server."""
        in_url = request.headers.get("authorization", "") if request.url.userinfo else ""
        for name in set(request.headers) - _PLAIN_HEADERS - _ANTHROPIC_VERSION.keys():
            del request.headers[name]
        if in_url.startswith("Basic "):
            request.headers["authorization"] = in_url
        if self._key and self._settings.api == "anthropic":
            request.headers["x-api-key"] = self._key
        if self._key:
            request.headers["authorization"] = f"Bearer {self._key}"

    def _broken(self, error: BaseException) -> str:
        cause = error if isinstance(error, httpx2.RequestError) else error.__cause__ or error
        if isinstance(cause, httpx2.ReadTimeout):
            return f"the server sent nothing for {self._settings.stall:g} s. If the model is that slow, raise stall=."
        where = self._clients[0].base_url.netloc.decode()
        return scrub(f"the connection to {where} failed ({str(cause).rstrip('.') or type(cause).__name__}).")


@cache
def _certificates() -> SSLContext:
    return httpx2.create_ssl_context()


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    for key, value in extra.items():
        both_nest = isinstance(value, dict) and isinstance(body.get(key), dict)
        body[key] = _merged(body[key], value) if both_nest else value
    return body
