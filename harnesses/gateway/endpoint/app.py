"""The routes, the trial's token, and streams that stay alive while a slow model writes."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from pydantic import ValidationError
from pydantic_core import from_json
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from harnesses.gateway.call import (
    BudgetExceeded,
    Completion,
    ContextOverflow,
    ModelUnusable,
    ProviderDown,
    Request,
    RequestRefused,
    estimated_tokens,
)
from harnesses.gateway.endpoint.anthropic import AnthropicExchange
from harnesses.gateway.endpoint.chat import ChatExchange
from harnesses.gateway.endpoint.exchange import OVERFLOW, Exchange, Problem
from harnesses.gateway.endpoint.memory import Memory
from harnesses.gateway.endpoint.responses import ResponsesExchange
from harnesses.gateway.wire.common import MALFORMED, Json, mended, to_json

Chat = Callable[[Request], Awaitable[Completion]]
Authorize = Callable[[str], Chat | None]

_LARGEST_BODY = 64 << 20


def model_app(authorize: Authorize, *, keep_alive: float = 10) -> Starlette:
    """An ASGI app with its routes under /v1. It needs no lifespan.

    `authorize` gives the model door of the running trial that a token belongs to, or None. It is also asked about
    earlier tokens, to learn which trials have ended. `keep_alive` is a stream's longest silence, in seconds.
    """
    endpoint = _Endpoint(authorize, keep_alive)
    posts = {
        "/v1/chat/completions": partial(endpoint.complete, ChatExchange),
        "/v1/responses": partial(endpoint.complete, ResponsesExchange),
        "/v1/messages": partial(endpoint.complete, AnthropicExchange),
        "/v1/responses/input_tokens": partial(endpoint.count_tokens, ResponsesExchange),
        "/v1/messages/count_tokens": partial(endpoint.count_tokens, AnthropicExchange),
    }
    routes = [Route(path, handler, methods=["POST"]) for path, handler in posts.items()]
    routes += [Route("/v1/models", endpoint.models), Route("/v1/models/{name:path}", endpoint.models)]
    return Starlette(routes=routes, exception_handlers={_Refusal: _refuse, HTTPException: _refuse})


@dataclass
class _Refusal(Exception):
    problem: Problem


async def _refuse(http: HttpRequest, error: Exception) -> Response:
    unknown = Problem(404, "unknown_url", f"The gateway does not serve {http.method} {http.url.path}.")
    problem = error.problem if isinstance(error, _Refusal) else unknown
    is_anthropic = "anthropic-version" in http.headers or "/v1/messages" in http.url.path
    body = (AnthropicExchange if is_anthropic else Exchange).error(problem)
    return Response(to_json(body), problem.status, {"x-should-retry": "false"}, "application/json")


class _Endpoint:
    def __init__(self, authorize: Authorize, keep_alive: float) -> None:
        self._authorize = authorize
        self._keep_alive = keep_alive
        self._memories: dict[str, Memory] = {}

    async def complete(self, format: type[Exchange], http: HttpRequest) -> Response:
        chat, exchange, request = await self._read(format, http)
        call = asyncio.create_task(_ask(chat, request, exchange))
        streamed = bool(exchange.body.get("stream"))
        # A stream starts only when it must, because until then a failure can have a status, which agents heed best.
        await asyncio.wait([call], timeout=self._keep_alive if streamed else None)
        outcome = call.result() if call.done() else None
        if isinstance(outcome, Problem) and not (streamed and exchange.reports_in_stream(outcome)):
            raise _Refusal(outcome)
        if isinstance(outcome, Completion) and not streamed:
            return _json(exchange.whole(outcome))
        return StreamingResponse(self._stream(exchange, call), media_type="text/event-stream")

    async def _stream(self, exchange: Exchange, call: asyncio.Task[Completion | Problem]) -> AsyncIterator[bytes]:
        yield b"".join(exchange.opening())
        while not call.done():
            yield exchange.keep_alive()
            await asyncio.wait([call], timeout=self._keep_alive)
        outcome = call.result()
        yield b"".join(exchange.error_events(outcome) if isinstance(outcome, Problem) else exchange.events(outcome))

    async def count_tokens(self, format: type[Exchange], http: HttpRequest) -> Response:
        """An estimate, since asking the provider would be a call outside the budget."""
        _, _, request = await self._read(format, http)
        return _json({"object": "response.input_tokens", "input_tokens": estimated_tokens(request)})

    async def models(self, http: HttpRequest) -> Response:
        """One body with the fields that either maker's client looks for."""
        self._admit(http)
        name = http.path_params.get("name") or "model"
        model = {"id": name, "object": "model", "created": 0, "owned_by": "gta-harness"}
        model |= {"type": "model", "display_name": name, "created_at": "1970-01-01T00:00:00Z"}
        listing = {"object": "list", "data": [model], "has_more": False, "first_id": name, "last_id": name}
        return _json(model if http.path_params.get("name") else {**listing, "models": []})

    def _admit(self, http: HttpRequest) -> tuple[Chat, Memory]:
        scheme, _, bearer = http.headers.get("authorization", "").partition(" ")
        for token in (http.headers.get("x-api-key"), bearer.strip() if scheme.lower() == "bearer" else None):
            if token and (chat := self._authorize(token)):
                if token not in self._memories:
                    self._memories = {live: kept for live, kept in self._memories.items() if self._authorize(live)}
                return chat, self._memories.setdefault(token, Memory())
        raise _Refusal(Problem(401, "invalid_api_key", "Send the token of a running trial as the API key."))

    async def _read(self, format: type[Exchange], http: HttpRequest) -> tuple[Chat, Exchange, Request]:
        self._admit(http)
        content = await _content(http)
        chat, memory = self._admit(http)  # Again, because the trial may have ended while the body arrived.
        try:
            exchange = format(_parsed(content), memory)
            request = exchange.read()
            if not request.messages:
                raise ValueError("it has no messages")
        except MALFORMED as error:
            message = f"The request is not in the {format.FORMAT} format: {_fault(error):.200}."
            raise _Refusal(Problem(400, "invalid_request", message)) from None
        return chat, exchange, request


async def _content(http: HttpRequest) -> bytearray:
    content = bytearray()
    try:
        async for chunk in http.stream():
            content += chunk
            if len(content) > _LARGEST_BODY:
                raise _Refusal(Problem(413, "request_too_large", f"A request may hold {_LARGEST_BODY >> 20} MB."))
    except ClientDisconnect:
        raise _Refusal(Problem(400, "invalid_request", "The request was cut short.")) from None
    return content


def _parsed(content: bytearray) -> Json:
    try:
        body: Json = from_json(content, allow_inf_nan=False)
    except ValueError:  # The slower reader also takes NaN and half of a surrogate pair.
        body = mended(json.loads(content, parse_constant=str))
    return body


def _fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{first['input']!r:.60} does not fit ({first['msg']})"
    return f"{error} is missing or unknown" if isinstance(error, KeyError) else str(error)


async def _ask(chat: Chat, request: Request, exchange: Exchange) -> Completion | Problem:
    """Every failure is a 400, on which agents give up: the gateway has done all the retrying that is of use."""
    try:
        completion = await chat(request)
    except BudgetExceeded as error:
        return Problem(400, "budget_exceeded", str(error))
    except RequestRefused as error:
        return Problem(400, OVERFLOW if isinstance(error, ContextOverflow) else "request_refused", str(error))
    except (ProviderDown, ModelUnusable):
        # Not the provider's words, because agents search them for signs that another try is worth it.
        return Problem(400, "model_failed", "The model cannot be used any more in this trial.")
    except asyncio.CancelledError:
        return Problem(400, "trial_ended", "The trial has ended.")
    exchange.memory.keep(completion.message, exchange.FORMAT)
    return completion


def _json(body: Json) -> Response:
    return Response(to_json(body), media_type="application/json")
