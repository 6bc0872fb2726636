"""Callers that speak the Responses API."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

from evaluation.messages import Message, Part, Reasoning, Text, Tool, ToolCall
from harnesses.gateway.call import Completion, Request, ToolChoice
from harnesses.gateway.endpoint.exchange import OVERFLOW, Exchange, Problem, named_event, reply_schema
from harnesses.gateway.endpoint.memory import Memory
from harnesses.gateway.wire import responses
from harnesses.gateway.wire.common import Json, arguments_object, new_id, present
from mcp_tools.core.hashes import hash_of

_LONGEST_NAME = 64
_FREE_TEXT = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
_STREAMED = {
    "function_call": ("arguments", "response.function_call_arguments"),
    "custom_tool_call": ("input", "response.custom_tool_call_input"),
}


class ResponsesExchange(Exchange):
    FORMAT = "responses"
    FIELDS = frozenset(
        ["instructions", "input", "previous_response_id", "tools", "tool_choice", "parallel_tool_calls", "text"]
    )

    def __init__(self, body: Json, memory: Memory) -> None:
        super().__init__(body, memory)
        self._id = new_id("resp")
        self._created = int(time.time())
        self._sequence = count()
        self._items: list[Json] = []
        self._calls: dict[str, Json] = {}
        """How a call to each tool is addressed, by the plain function name that the model is given."""

    def read(self) -> Request:
        body = self.body
        given = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
        self._items = self._stored(body["previous_response_id"]) if body.get("previous_response_id") else []
        for item in given:
            self._items += self._stored(item["id"]) if item.get("type") == "item_reference" else [item]
        listed = [*(body.get("tools") or ()), *(tool for item in self._items for tool in item.get("tools") or ())]
        tools = {tool.name: tool for definition in listed for tool in self._tools(definition)}
        instructions = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
        messages = self.conversation([*instructions, *self._items], lambda item: [self._message(item)])
        text = body.get("text") or {}
        if text.get("verbosity"):
            self.dropped.append("the caller's verbosity")
        wanted = text.get("format") or {}
        return self.request(
            messages,
            tools.values(),
            *_choice(body.get("tool_choice") or "auto"),
            schema=reply_schema(wanted.get("type"), wanted.get("schema")),
            parallel_calls=body.get("parallel_tool_calls") is not False,
        )

    def _stored(self, id: str) -> list[Json]:
        if id not in self.memory.stored:
            raise ValueError(f"{id} was not stored in this trial")
        return list(self.memory.stored[id])

    def _tools(self, tool: Json, namespace: str | None = None) -> list[Tool]:
        """Only this format has namespaces and free-text tools, so they become plain functions for every model."""
        if tool["type"] == "namespace":
            inner = [each for definition in tool["tools"] for each in self._tools(definition, tool["name"])]
            if inner and tool.get("description"):
                about = f"{inner[0].description}\n\nAbout all the {tool['name']} tools: {tool['description']}"
                inner[0] = replace(inner[0], description=about)
            return inner
        if tool["type"] not in ("function", "custom"):
            self.remove_tool(tool)
            return []
        name = _flat_name({**tool, "namespace": namespace})
        kind = "function_call" if tool["type"] == "function" else "custom_tool_call"
        self._calls[name] = present(type=kind, name=tool["name"], namespace=namespace)
        if tool["type"] == "function":
            return [replace(self.function(tool), name=name)]
        description = f"{tool.get('description') or ''}\n\nPut the tool's whole input, as plain text, in `input`."
        if grammar := (tool.get("format") or {}).get("definition"):
            self.dropped.append("grammar enforcement (the grammar was put in the tool's description instead)")
            description += f" It must follow this grammar:\n{grammar}"
        return [Tool(name, description.strip(), _FREE_TEXT)]

    def _message(self, item: Json) -> Message | None:
        kind = item.get("type") or "message"
        if kind == "message" and item["role"] != "assistant":
            return Message("system" if item["role"] == "developer" else item["role"], self.content(item["content"]))
        if kind in ("function_call_output", "custom_tool_call_output"):
            return self.result(item["call_id"], self.content(item["output"]))
        if kind in _STREAMED:
            arguments = item["arguments"] if kind == "function_call" else json.dumps({"input": item["input"]})
            return Message("assistant", (ToolCall(item["call_id"], _flat_name(item), arguments),))
        if part := responses.read_item({**item, "type": kind}):
            return Message("assistant", (part,))
        if kind != "message" and "tools" not in item:
            self.dropped.append(f"items of type {kind:.40}")
        return None

    def whole(self, completion: Completion) -> Json:
        reply, usage = completion.message, completion.usage
        output = [item for part in self.own_parts(reply) if (item := self._item(part))]
        if self.body.get("store") is not False:
            self.memory.stored |= {item["id"]: [item] for item in output if "id" in item}
            self.memory.stored[self._id] = [*self._items, *output]
        reason = _incomplete_reason(reply)
        return self._response(
            "incomplete" if reason else "completed",
            output=output,
            incomplete_details={"reason": reason} if reason else None,
            usage={
                "input_tokens": usage.input_tokens,
                "input_tokens_details": {
                    "cached_tokens": usage.cached_tokens,
                    "cache_write_tokens": usage.cache_write_tokens,
                },
                "output_tokens": usage.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.input_tokens + usage.output_tokens,
            },
        )

    def _item(self, part: Part) -> Json | None:
        if isinstance(part, Reasoning):
            return dict(part.block)
        if isinstance(part, Text):
            content = [{"type": "output_text", "text": part.text, "annotations": [], "logprobs": []}]
            return present(
                type="message",
                id=new_id("msg"),
                role="assistant",
                status="completed",
                content=content,
                phase=part.phase,
            )
        if not isinstance(part, ToolCall):
            return None
        address = self._calls.get(part.name, {"type": "function_call", "name": part.name})
        call = {**address, "id": new_id("fc"), "call_id": part.id, "status": "completed"}
        if call["type"] == "function_call":
            return {**call, "arguments": part.arguments}
        text = arguments_object(part).get("input")
        return {**call, "input": text if isinstance(text, str) else part.arguments}

    def _response(self, status: str, **fields: Any) -> Json:
        head = {"id": self._id, "object": "response", "created_at": self._created, "model": self.model}
        echoed = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True}
        return {**head, **echoed, "status": status, "output": [], "error": None, **fields}

    def opening(self) -> Iterator[bytes]:
        yield self._event("response.created", response=self._response("in_progress"))

    def keep_alive(self) -> bytes:
        return self._event("response.in_progress", response=self._response("in_progress"))

    def events(self, completion: Completion) -> Iterator[bytes]:
        response = self.whole(completion)
        for index, item in enumerate(response["output"]):
            yield from self._item_events(index, item)
        yield self._event(f"response.{response['status']}", response=response)

    def _item_events(self, index: int, item: Json) -> Iterator[bytes]:
        where = {"output_index": index, "item_id": item.get("id")}
        if item["type"] == "message":
            part = item["content"][0]
            where["content_index"] = 0
            yield self._added(index, item, content=[], status="in_progress")
            yield self._event("response.content_part.added", **where, part={**part, "text": ""})
            yield self._event("response.output_text.delta", **where, delta=part["text"], logprobs=[])
            yield self._event("response.output_text.done", **where, text=part["text"], logprobs=[])
            yield self._event("response.content_part.done", **where, part=part)
        elif item["type"] in _STREAMED:
            key, event = _STREAMED[item["type"]]
            yield self._added(index, item, **{key: ""}, status="in_progress")
            yield self._event(f"{event}.delta", **where, delta=item[key])
            yield self._event(f"{event}.done", **where, name=item["name"], **{key: item[key]})
        else:
            yield self._added(index, item)
        yield self._event("response.output_item.done", output_index=index, item=item)

    def _added(self, index: int, item: Json, **unfinished: Any) -> bytes:
        return self._event("response.output_item.added", output_index=index, item=item | unfinished)

    def reports_in_stream(self, problem: Problem) -> bool:
        return problem.code == OVERFLOW  # As OpenAI does, and Codex knows an overflow in no other form.

    def error_events(self, problem: Problem) -> Iterator[bytes]:
        error = self.error(problem)["error"]
        yield self._event("error", code=error["code"], message=error["message"], param=None, error=error)
        # Codex tries a failed response again unless it knows the code.
        final = {"code": OVERFLOW if problem.code == OVERFLOW else "invalid_prompt", "message": error["message"]}
        yield self._event("response.failed", response=self._response("failed", error=final))

    def _event(self, kind: str, **fields: Any) -> bytes:
        return named_event(kind, sequence_number=next(self._sequence), **fields)


def _incomplete_reason(reply: Message) -> str | None:
    if reply.refused:
        return "content_filter"
    if reply.stop_reason in ("reasoning_deadline_exceeded", "max_messages"):
        return reply.stop_reason
    return "max_output_tokens" if reply.truncated else None


def _flat_name(tool: Json) -> str:
    name: str = f"{tool['namespace'].rstrip('_')}__{tool['name']}" if tool.get("namespace") else tool["name"]
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{hash_of(name)[:8]}_{name[9 - _LONGEST_NAME :]}"


def _choice(choice: Any) -> tuple[ToolChoice, list[str] | None]:
    if not isinstance(choice, dict):
        return choice, None
    names = [_flat_name(tool) for tool in choice.get("tools", [choice]) if "name" in tool]
    return choice.get("mode", "required"), names
