"""Callers that speak Anthropic Messages."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evaluation.messages import Image, Message, Part, Role, Text, ToolResult
from harnesses.gateway.call import Completion, Request, ToolChoice
from harnesses.gateway.endpoint.exchange import OVERFLOW, Exchange, Problem, checked, named_event
from harnesses.gateway.wire import anthropic
from harnesses.gateway.wire.common import Json, arguments_text, new_id, paragraphs

_CHOICES: dict[str, ToolChoice] = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}
_ERRORS = {401: "authentication_error", 404: "not_found_error", 413: "request_too_large"}
# Claude Code opens its system prompt with a line for Anthropic's servers. No model is meant to read it.
_BILLING_LINE = "x-anthropic-billing-header:"


class AnthropicExchange(Exchange):
    FORMAT = "anthropic"
    FIELDS = frozenset(
        ["system", "messages", "tools", "tool_choice", "stop_sequences", "output_config", "cache_control"]
    )

    def read(self) -> Request:
        body = self.body
        turns = [{"role": "system", "content": body.get("system") or []}, *body["messages"]]
        messages = self.conversation(turns, lambda turn: self._messages(turn["role"], turn["content"]))
        if body.get("cache_control"):
            messages[-1:] = checked([replace(messages[-1], **_marker(body))])
        tools = []
        for tool in body.get("tools") or ():
            if tool.get("type") in (None, "custom"):
                tools.append(replace(self.function(tool, "input_schema"), **_marker(tool)))
            else:
                self.remove_tool(tool)
        output = body.get("output_config") or {}
        if output.get("effort"):
            self.dropped.append("the caller's effort")
        choice = body.get("tool_choice") or {"type": "auto"}
        return self.request(
            messages,
            tools,
            _CHOICES[choice["type"]],
            [choice["name"]] if choice["type"] == "tool" else None,
            stop=tuple(body.get("stop_sequences") or ()),
            schema=(output.get("format") or {}).get("schema"),
            parallel_calls=not choice.get("disable_parallel_tool_use"),
        )

    def _messages(self, role: Role, content: str | list[Json]) -> Iterator[Message]:
        """A turn, cut after each cache marker and between results and the rest. The provider's side joins it again."""
        pending: Message | None = None
        for block in _blocks(content):
            if role == "system" and block.get("text", "").startswith(_BILLING_LINE) and "\n" not in block["text"]:
                self.dropped.append("Claude Code's billing line")
                continue
            part = self._part(block, role)
            speaker = "tool" if isinstance(part, ToolResult) else role
            if pending and (pending.cache or pending.role != speaker):
                yield pending
                pending = None
            parts = (*(pending.parts if pending else ()), *([part] if part else []))
            pending = Message(speaker, parts, **_marker(block))
        if pending:
            yield pending

    def _part(self, block: Json, role: Role) -> Part | None:
        if role == "assistant" and block["type"] in (*anthropic.THINKING, "text", "tool_use"):
            return anthropic.read_block(block)
        if block["type"] != "tool_result":
            return self._content(block)
        parts = [self._content(inner) for inner in _blocks(block.get("content") or [])]
        images = tuple(part for part in parts if isinstance(part, Image))
        return ToolResult(paragraphs(parts), bool(block.get("is_error")), block["tool_use_id"], images)

    def _content(self, block: Json) -> Text | Image:
        match block:
            case {"type": "text", "text": text} | {"type": "document", "source": {"type": "text", "data": text}}:
                return Text(text)
            case {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}:
                return self.image(f"data:{media_type};base64,{data}")
            case {"type": "image"}:
                return self.image(None)
            case {"type": "tool_reference", "tool_name": name}:
                return Text(f"The tool {name} is available.")
        return self.left_out(f"content of type {block['type']:.40}")

    def whole(self, completion: Completion) -> Json:
        reply, usage = completion.message, completion.usage
        return self._message(
            content=anthropic.write_blocks(self.own_parts(reply)),
            stop_reason=(reason := _stop_reason(reply)),
            stop_sequence=reply.stop_sequence if reason == "stop_sequence" else None,
            usage={
                "input_tokens": usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens,
                "cache_read_input_tokens": usage.cached_tokens,
                "cache_creation_input_tokens": usage.cache_write_tokens,
                "output_tokens": usage.output_tokens,
            },
        )

    def _message(self, **fields: Any) -> Json:
        head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": self.model}
        return {**head, "stop_sequence": None, **fields}

    def opening(self) -> Iterator[bytes]:
        empty = self._message(content=[], stop_reason=None, usage={"input_tokens": 0, "output_tokens": 0})
        yield named_event("message_start", message=empty)

    def keep_alive(self) -> bytes:
        # The SDKs swallow `ping`, so a watchdog above them would never see one.
        nothing = {"stop_reason": None, "stop_sequence": None}
        return named_event("ping") + named_event("message_delta", delta=nothing, usage={"output_tokens": 0})

    def events(self, completion: Completion) -> Iterator[bytes]:
        message = self.whole(completion)
        for index, block in enumerate(message["content"]):
            blank, deltas = _in_pieces(block)
            yield named_event("content_block_start", index=index, content_block=block | blank)
            for delta in deltas:
                yield named_event("content_block_delta", index=index, delta=delta)
            yield named_event("content_block_stop", index=index)
        ending = {"stop_reason": message["stop_reason"], "stop_sequence": message["stop_sequence"]}
        yield named_event("message_delta", delta=ending, usage=message["usage"])
        yield named_event("message_stop")

    @staticmethod
    def error(problem: Problem) -> Json:
        # Agents know an overflow by these words, and then shorten their history.
        lead = "prompt is too long: " if problem.code == OVERFLOW else ""
        kind = _ERRORS.get(problem.status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": lead + problem.message}}

    def error_events(self, problem: Problem) -> Iterator[bytes]:
        yield named_event("error", error=self.error(problem)["error"])


def _stop_reason(reply: Message) -> str:
    if reply.refused:
        return "refusal"
    if reply.truncated:
        return (
            reply.stop_reason if reply.stop_reason in ("model_context_window_exceeded", "pause_turn") else "max_tokens"
        )
    if reply.tool_calls:
        return "tool_use"
    return "stop_sequence" if reply.stop_sequence else "end_turn"


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _marker(item: Json) -> Json:
    marker = item.get("cache_control")
    return {"cache": True, "cache_ttl": marker.get("ttl")} if marker else {}


def _in_pieces(block: Json) -> tuple[Json, list[Json]]:
    """The fields that a block's first event leaves blank, and the deltas that fill them."""
    if block["type"] == "tool_use":
        return {"input": {}}, [{"type": "input_json_delta", "partial_json": arguments_text(block["input"])}]
    filled = [key for key in ("text", "thinking", "signature") if block.get(key)]
    return dict.fromkeys(filled, ""), [{"type": f"{key}_delta", key: block[key]} for key in filled]
