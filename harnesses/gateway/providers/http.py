"""The provider for any model behind HTTP: an official SDK carries what a wire format writes."""

import asyncio
import json
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from typing import Any

import httpx2

from harnesses.gateway import dialects
from harnesses.gateway.call import Form, Request, Transient
from harnesses.gateway.providers.base import Reply
from harnesses.gateway.providers.connection import ProviderConnection
from harnesses.gateway.providers.failures import failure
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import FORMATS, inline_reasoning
from harnesses.gateway.wire.common import MALFORMED, Json, mended, to_json
from mcp_tools.core.secrets import scrub


class RemoteProvider:
    """Bodies pass through the SDK as plain JSON, because its typed layer would cost more than the rest of a call."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._sdk = import_module("anthropic" if settings.api == "anthropic" else "openai")
        self._new_connection = partial(
            ProviderConnection, self._sdk, settings, settings.key(), settings.header_values()
        )
        # One for each call in flight: a shared pool polls all its connections twice in every call.
        self._connections: list[ProviderConnection] = []
        self._idle = [self._connect()]

    async def complete(self, request: Request, form: Form, stall: float) -> Reply:
        dropped: list[str] = []
        settings, body = dialects.write(request, self._settings, form, dropped)
        content = to_json(_merged(body, settings.extra))
        connection = self._idle.pop() if self._idle else self._connect()
        try:
            answer = mended(await _post(connection, settings, content, stall))
            if answer.get("error"):
                raise failure(settings, None, answer, {})
            message, tokens = FORMATS[settings.api].read_reply(answer)
            return Reply(inline_reasoning.separated(message, request), tokens, tuple(dropped), answer.get("model"))
        except TimeoutError:
            limit = "stall=" if stall == settings.stall else "--timeout"
            raise Transient(
                f"the server sent nothing for {stall:g} s. If the model is that slow, raise {limit}."
            ) from None
        except (self._sdk.APIConnectionError, httpx2.RequestError, OSError) as error:
            cause = error if isinstance(error, httpx2.RequestError) else error.__cause__ or error
            said = str(cause).rstrip(".") or type(cause).__name__
            raise Transient(scrub(f"the connection to {connection.host} failed ({said}).")) from None
        except MALFORMED as error:
            raise Transient(scrub(f"the reply is not in the {settings.api} format ({error!r:.200}).")) from None
        finally:
            self._idle.append(connection)

    async def aclose(self) -> None:
        for connection in self._connections:
            await connection.aclose()

    def _connect(self) -> ProviderConnection:
        self._connections.append(self._new_connection())
        return self._connections[-1]


async def _post(connection: ProviderConnection, settings: ModelSettings, content: bytes, stall: float) -> Json:
    """Raises TimeoutError after `stall` seconds in which nothing but keep-alives came."""
    format, now = FORMATS[settings.api], asyncio.get_running_loop().time
    events = []
    async with asyncio.timeout(stall) as silence:
        response = await connection.post(settings, content)
        try:
            if not response.is_success:
                raise failure(settings, response.status_code, await _error_body(response), response.headers)
            # Some servers answer whole although they were asked to stream.
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                whole: Json = json.loads(await response.aread())
                return whole
            response.encoding = "utf-8"  # As the standard for event streams has it.
            async for event in httpx2.EventSource(response, max_event_size=None):
                if data := event.data.strip():
                    events.append({"type": "done"} if data == "[DONE]" else json.loads(data))
                    # The timer is not moved for each event of a burst, which would cost more than reading them.
                    if now() + stall * 0.999 > (silence.when() or 0) and format.has_content(events[-1]):
                        silence.reschedule(now() + stall)
        finally:
            await response.aclose()
    for item in events:
        if (item.get("error") or item.get("type") == "error") and not _reached_limit(events):
            return {"error": item.get("error") or item}
    named = (part.get("model") for event in events for part in (event, event.get("message")) if isinstance(part, dict))
    return {"model": next(filter(None, named), None)} | format.join_stream(events)


async def _error_body(response: httpx2.Response) -> object:
    text = (await response.aread()).decode(errors="replace").strip()
    try:
        return json.loads(text)
    except ValueError:
        return text


def _reached_limit(events: list[Json]) -> bool:
    """OpenRouter follows a reply that its output limit cut with an error that says so."""
    return any(choice.get("finish_reason") == "length" for event in events for choice in event.get("choices") or ())


def _merged(body: Json, extra: Mapping[str, Any]) -> Json:
    for key, value in extra.items():
        both_nest = isinstance(value, dict) and isinstance(body.get(key), dict)
        body[key] = _merged(body[key], value) if both_nest else value
    return body
