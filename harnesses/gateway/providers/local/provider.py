"""One call to the run's llama.cpp server."""

from collections.abc import Sequence
from dataclasses import replace

import httpx2

from evaluation.messages import Image, Message, Part, Text, Tool, ToolResult
from harnesses.gateway import dialects
from harnesses.gateway.call import Form, ModelUnusable, Request, Tokens, Transient
from harnesses.gateway.providers.base import Reply
from harnesses.gateway.providers.failures import failure
from harnesses.gateway.providers.local import text_tools
from harnesses.gateway.providers.local.server import ServedSettings
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import chat, inline_reasoning
from harnesses.gateway.wire.common import to_json

NO_IMAGE = "[An image was here. This model cannot see images.]"


class LocalProvider:
    def __init__(self, settings: ModelSettings) -> None:
        if not isinstance(settings, ServedSettings):
            raise TypeError("a local model takes the settings that `served` yields")
        self._settings = replace(settings, stream=False)
        self._tagged = settings.tool_format == "tags"
        self._http = httpx2.AsyncClient(
            base_url=str(settings.base_url),
            headers={"authorization": f"Bearer {settings.server_key}", "content-type": "application/json"},
            trust_env=False,  # A proxy cannot reach this machine's loopback.
            verify=False,  # There is no TLS here, and loading the certificates is slow.
            timeout=None,  # A slow machine is not an outage. The trial's time limit still holds.
            limits=httpx2.Limits(max_keepalive_connections=0),  # The server closes idle ones.
        )

    async def complete(self, request: Request, form: Form, stall: float) -> Reply:
        sent = replace(request, messages=tuple(map(_without_images, request.messages)))
        reply = await (
            self._post(sent, form) if self._settings.tool_format == "template" else self._with_text_tools(sent, form)
        )
        return replace(reply, dropped=(*request.dropped, *reply.dropped, *(() if sent == request else ["images"])))

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _with_text_tools(self, request: Request, form: Form) -> Reply:
        if not request.tools or request.tool_choice == "none":
            return await self._without_tools(request, form)
        grammar = text_tools.call_grammar(request.tools, self._tagged) if request.tool_choice == "required" else None
        if self._tagged:
            messages, listed = text_tools.write_tagged(request.messages), request.tools
        else:
            messages, listed = text_tools.write_with_tools(request.messages, request.tools), ()
        reply = await self._post(Request(messages, stop=request.stop), form, grammar, listed)
        message = text_tools.read_calls(reply.message, at_most=None if request.parallel_calls else 1)
        if message.tool_calls or (message.text and request.schema is None):
            return replace(reply, message=message)
        # The format says "no call is needed" with an empty list, and has no place for the answer that is then due.
        answer = await self._without_tools(request, form)
        return replace(answer, tokens=_sum(reply.tokens, answer.tokens))

    async def _without_tools(self, request: Request, form: Form) -> Reply:
        messages = text_tools.write_without_tools(request.messages)
        return await self._post(Request(messages, stop=request.stop, schema=request.schema), form)

    async def _post(
        self, request: Request, form: Form, grammar: str | None = None, listed: Sequence[Tool] = ()
    ) -> Reply:
        """`listed` goes to the chat template alone, since llama.cpp takes no grammar beside a request's own tools."""
        dropped: list[str] = []
        body = dialects.write(request, self._settings, form, dropped)[1] | dict(self._settings.extra)
        if self._tagged:
            # Thinking would use up a reply's default limit before the first call.
            defaults = {"enable_thinking": False, "tools": chat.write_tools(listed)}
            body["chat_template_kwargs"] = defaults | body.get("chat_template_kwargs", {})
        if request.tools:
            body.setdefault("parallel_tool_calls", True)  # As with hosted models; llama.cpp's default may differ.
        if grammar:
            body["grammar"] = grammar
        try:
            response = await self._http.post(chat.PATH, content=to_json(body))
        except httpx2.ConnectError:
            raise ModelUnusable("its server has stopped, perhaps for lack of memory. Free some, and resume.") from None
        except httpx2.RequestError as error:
            raise Transient(f"llama.cpp broke off its reply ({error!r}).") from None
        if response.is_error:
            raise failure(self._settings, response.status_code, response.json(), response.headers)
        message, tokens = chat.read_reply(response.json())
        return Reply(inline_reasoning.separated(message, request), tokens, tuple(dropped))


def _without_images(message: Message) -> Message:
    return replace(message, parts=tuple(map(_as_text, message.parts)))


def _as_text(part: Part) -> Part:
    if isinstance(part, ToolResult) and part.images:
        return replace(part, text=f"{part.text}\n{NO_IMAGE}", images=())
    return Text(NO_IMAGE) if isinstance(part, Image) else part


def _sum(first: Tokens | None, second: Tokens | None) -> Tokens | None:
    if first is None or second is None:
        return None
    return Tokens(first.input + second.input, first.output + second.output, first.cache_read + second.cache_read)
