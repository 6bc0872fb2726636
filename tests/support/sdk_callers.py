"""An agent's turn on each official SDK, written as a user of that SDK would write it."""

import json
from dataclasses import dataclass

import anthropic
import httpx2
import openai

from tests.support.gateway import CALCULATOR, PICTURE_BASE64

ERRORS = (openai.APIError, anthropic.APIError)
PICTURE_URL = f"data:image/png;base64,{PICTURE_BASE64}"
NAMED = {"name": CALCULATOR.name, "description": CALCULATOR.description}


@dataclass
class Turn:
    text: str
    calls: list
    """Triples of id, name and arguments."""
    tokens: tuple
    """Input with cached, cached, and output."""
    truncated: bool


class Caller:
    def __init__(self, origin, token, stream, **options):
        self.stream = stream
        self.history = [{"role": "user", "content": self.QUESTION}]
        http = httpx2.AsyncClient(verify=False)  # Plain HTTP on loopback; loading certificates would take longer.
        self.client = self.SDK(base_url=origin + self.PREFIX, api_key=token, http_client=http, **options)


class ChatCaller(Caller):
    SDK, PREFIX = openai.AsyncOpenAI, "/v1"
    QUESTION = [{"type": "text", "text": "Look:"}, {"type": "image_url", "image_url": {"url": PICTURE_URL}}]

    async def turn(self):
        asked = {
            "model": "alias",
            "messages": [{"role": "developer", "content": "Be brief."}, *self.history],
            "tools": [{"type": "function", "function": {**NAMED, "parameters": CALCULATOR.parameters}}],
            "temperature": 1.5,
        }
        if self.stream:
            async with self.client.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
                await stream.until_done()
                reply = stream.current_completion_snapshot
        else:
            reply = await self.client.chat.completions.create(**asked)
        message, usage = reply.choices[0].message, reply.usage
        self.history.append(message.to_dict())
        calls = [
            (call.id, call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or []
        ]
        tokens = (usage.prompt_tokens, usage.prompt_tokens_details.cached_tokens, usage.completion_tokens)
        return Turn(message.content or "", calls, tokens, reply.choices[0].finish_reason == "length")

    def answer(self, results):
        self.history += [{"role": "tool", "tool_call_id": id, "content": text} for id, text in results]


class ResponsesCaller(Caller):
    SDK, PREFIX = openai.AsyncOpenAI, "/v1"
    QUESTION = [{"type": "input_text", "text": "Look:"}, {"type": "input_image", "image_url": PICTURE_URL}]

    async def turn(self):
        tools = [{"type": "function", **NAMED, "parameters": CALCULATOR.parameters}, {"type": "web_search"}]
        asked = {"model": "alias", "instructions": "Be brief.", "input": self.history, "temperature": 1.5}
        if self.stream:
            async with self.client.responses.stream(**asked, tools=tools) as stream:
                events = [event async for event in stream]
            reply = events[-1].response
            deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
            assert "".join(deltas) == reply.output_text
        else:
            reply = await self.client.responses.create(**asked, tools=tools)
        self.history += [item.to_dict(warnings=False) for item in reply.output]
        calls = [(c.call_id, c.name, json.loads(c.arguments)) for c in reply.output if c.type == "function_call"]
        tokens = (reply.usage.input_tokens, reply.usage.input_tokens_details.cached_tokens, reply.usage.output_tokens)
        return Turn(reply.output_text, calls, tokens, reply.status == "incomplete")

    def answer(self, results):
        self.history += [{"type": "function_call_output", "call_id": id, "output": text} for id, text in results]


class AnthropicCaller(Caller):
    SDK, PREFIX = anthropic.AsyncAnthropic, ""
    QUESTION = [
        {"type": "text", "text": "Look:"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PICTURE_BASE64}},
    ]

    async def turn(self):
        tools = [
            {**NAMED, "input_schema": CALCULATOR.parameters},
            {"type": "web_search_20250305", "name": "web_search"},
        ]
        asked = {"model": "alias", "max_tokens": 5, "system": "Be brief.", "messages": self.history, "tools": tools}
        asked["extra_body"] = {"temperature": 1}
        if self.stream:
            async with self.client.messages.stream(**asked) as stream:
                reply = await stream.get_final_message()
        else:
            reply = await self.client.messages.create(**asked)
        self.history.append({"role": "assistant", "content": reply.content})
        text = "".join(block.text for block in reply.content if block.type == "text")
        calls = [(block.id, block.name, block.input) for block in reply.content if block.type == "tool_use"]
        cached = reply.usage.cache_read_input_tokens
        tokens = (reply.usage.input_tokens + cached, cached, reply.usage.output_tokens)
        return Turn(text, calls, tokens, reply.stop_reason == "max_tokens")

    def answer(self, results):
        blocks = [{"type": "tool_result", "tool_use_id": id, "content": text} for id, text in results]
        self.history.append({"role": "user", "content": blocks})


CALLERS = {"chat": ChatCaller, "responses": ResponsesCaller, "anthropic": AnthropicCaller}
