"""Callers that speak Chat Completions."""

import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from evaluation.messages import Message
from harnesses.gateway.call import Completion, Request, ToolChoice
from harnesses.gateway.endpoint.exchange import Exchange, Problem, reply_schema
from harnesses.gateway.wire import chat
from harnesses.gateway.wire.common import Json, new_id, to_json


class ChatExchange(Exchange):
    FORMAT = "chat"
    FIELDS = frozenset(["messages", "tools", "tool_choice", "parallel_tool_calls", "stop", "response_format"])

    def read(self) -> Request:
        tools = []
        for tool in self.body.get("tools") or ():
            if tool["type"] == "function":
                tools.append(self.function(tool["function"]))
            else:
                self.remove_tool(tool)
        stop = self.body.get("stop") or ()
        wanted = self.body.get("response_format") or {}
        return self.request(
            self.conversation(self.body["messages"], lambda message: [self._message(message)]),
            tools,
            *_choice(self.body.get("tool_choice") or "auto"),
            stop=(stop,) if isinstance(stop, str) else tuple(stop),
            schema=reply_schema(wanted.get("type"), wanted.get("json_schema", {}).get("schema")),
            parallel_calls=self.body.get("parallel_tool_calls") is not False,
        )

    def _message(self, message: Json) -> Message:
        role = message["role"]
        if role == "assistant":
            return Message(role, tuple(chat.read_assistant(message)))
        parts = self.content(message.get("content") or "")
        if role == "tool":
            return self.result(message["tool_call_id"], parts)
        return Message("system" if role == "developer" else role, parts)

    @cached_property
    def _head(self) -> Json:
        return {"id": new_id("chatcmpl"), "created": int(time.time()), "model": self.model}

    def whole(self, completion: Completion) -> Json:
        reply, usage = completion.message, completion.usage
        finish = "length" if reply.truncated else "tool_calls" if reply.tool_calls else "stop"
        finish = "content_filter" if reply.refused else finish
        choice = {"index": 0, "message": chat.write_assistant(self.own_parts(reply)), "finish_reason": finish}
        counts = {
            "prompt_tokens": usage.input_tokens,
            "completion_tokens": usage.output_tokens,
            "total_tokens": usage.input_tokens + usage.output_tokens,
            "prompt_tokens_details": {"cached_tokens": usage.cached_tokens},
        }
        return {**self._head, "object": "chat.completion", "choices": [choice], "usage": counts}

    def opening(self) -> Iterator[bytes]:
        yield self._delta({"role": "assistant"})

    def keep_alive(self) -> bytes:
        return self._delta({})

    def events(self, completion: Completion) -> Iterator[bytes]:
        body = self.whole(completion)
        choice = body["choices"][0]
        said = {key: value for key, value in choice["message"].items() if key not in ("role", "tool_calls") and value}
        yield self._delta(said)
        for index, call in enumerate(choice["message"].get("tool_calls", ())):
            yield self._delta({"tool_calls": [{"index": index, **call}]})
        yield self._delta({}, choice["finish_reason"])
        if (self.body.get("stream_options") or {}).get("include_usage"):
            yield self._chunk(choices=[], usage=body["usage"])
        yield b"data: [DONE]\n\n"

    def error_events(self, problem: Problem) -> Iterator[bytes]:
        yield b"data: %s\n\n" % to_json(self.error(problem))

    def _delta(self, delta: Json, finish: str | None = None) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": finish}])

    def _chunk(self, **fields: Any) -> bytes:
        return b"data: %s\n\n" % to_json({**self._head, "object": "chat.completion.chunk", **fields})


def _choice(choice: Any) -> tuple[ToolChoice, list[str] | None]:
    if not isinstance(choice, dict):
        return choice, None
    allowed = choice.get("allowed_tools") or {"mode": "required", "tools": [choice]}
    return allowed["mode"], [tool["function"]["name"] for tool in allowed["tools"] if "function" in tool]
