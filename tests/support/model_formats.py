"""The three wire formats as the scripted server writes them, and the rules that real servers hold requests to."""

import json
import re


def _string(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _halves(text):
    return [half for half in (text[: len(text) // 2], text[len(text) // 2 :]) if half]


def chat_body(say, model, number):
    message = {"role": "assistant", "content": say.text}
    if say.thinking:
        message["reasoning_content"] = say.thinking
    if say.calls:
        message["tool_calls"] = [
            {"id": f"call_{number}_{i}", "type": "function", "function": {"name": name, "arguments": _string(args)}}
            for i, (name, args) in enumerate(say.calls)
        ]
    finish = "length" if say.truncated else "tool_calls" if say.calls else "stop"
    body = {"id": f"chatcmpl-{number}", "object": "chat.completion", "created": 0, "model": model}
    body["choices"] = [{"index": 0, "message": message, "finish_reason": finish}]
    if say.usage:
        body["usage"] = {
            "prompt_tokens": say.usage[0],
            "completion_tokens": say.usage[1],
            "total_tokens": sum(say.usage),
            "prompt_tokens_details": {"cached_tokens": say.cached, "cache_write_tokens": say.cache_written},
        }
    return body


def chat_events(body):
    head = {"id": body["id"], "object": "chat.completion.chunk", "created": 0, "model": body["model"]}
    message = body["choices"][0]["message"]
    deltas = [{"role": "assistant"}]
    for key in ("reasoning_content", "content"):
        deltas += [{key: half} for half in _halves(message.get(key) or "")]
    for index, call in enumerate(message.get("tool_calls", [])):
        deltas.append({"tool_calls": [{**call, "index": index, "function": {**call["function"], "arguments": ""}}]})
        for half in _halves(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": half}}]})
    for delta in deltas:
        yield {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**head, "choices": [{"index": 0, "delta": {}, "finish_reason": body["choices"][0]["finish_reason"]}]}
    if "usage" in body:
        yield {**head, "choices": [], "usage": body["usage"]}
    yield "[DONE]"


def responses_body(say, model, number):
    output = []
    if say.thinking:
        summary = [{"type": "summary_text", "text": say.thinking}]
        output.append({"type": "reasoning", "id": f"rs_{number}", "summary": summary, "encrypted_content": "c2VhbGVk"})
    if say.text is not None:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed"}
        output.append({**item, "content": content, "phase": "commentary" if say.calls else "final_answer"})
    for i, (name, arguments) in enumerate(say.calls):
        ids = {"id": f"fc_{number}_{i}", "call_id": f"call_{number}_{i}"}
        output.append({"type": "function_call", **ids, "name": name, "arguments": _string(arguments)})
    body = {"id": f"resp_{number}", "object": "response", "created_at": 0, "model": model, "output": output}
    body |= {"error": None, "status": "incomplete" if say.truncated else "completed"}
    body["incomplete_details"] = {"reason": "max_output_tokens"} if say.truncated else None
    if say.usage:
        body["usage"] = {
            "input_tokens": say.usage[0],
            "output_tokens": say.usage[1],
            "total_tokens": sum(say.usage),
            "input_tokens_details": {"cached_tokens": say.cached, "cache_write_tokens": say.cache_written},
            "output_tokens_details": {"reasoning_tokens": 0},
        }
    return body


def responses_events(body):
    yield {"type": "response.created", "response": {**body, "status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(body["output"]):
        where = {"output_index": index, "item_id": item["id"]}
        blank = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(item["type"], {})
        yield {"type": "response.output_item.added", "output_index": index, "item": {**item, **blank}}
        for part in item.get("content", []):
            yield {"type": "response.content_part.added", **where, "content_index": 0, "part": {**part, "text": ""}}
            for half in _halves(part["text"]):
                yield {"type": "response.output_text.delta", **where, "content_index": 0, "delta": half}
        for half in _halves(item.get("arguments", "")):
            yield {"type": "response.function_call_arguments.delta", **where, "delta": half}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": f"response.{body['status']}", "response": body}


def anthropic_body(say, model, number):
    content = [{"type": "thinking", "thinking": say.thinking, "signature": "c2lnbmVk"}] if say.thinking else []
    if say.text is not None:
        content.append({"type": "text", "text": say.text})
    for i, (name, arguments) in enumerate(say.calls):
        content.append({"type": "tool_use", "id": f"toolu_{number}_{i}", "name": name, "input": arguments})
    body = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model, "content": content}
    body["stop_reason"] = "max_tokens" if say.truncated else "tool_use" if say.calls else "end_turn"
    if say.usage:
        body["usage"] = {
            "input_tokens": say.usage[0] - say.cached - say.cache_written,
            "cache_read_input_tokens": say.cached,
            "cache_creation_input_tokens": say.cache_written,
            "output_tokens": say.usage[1],
        }
    return body


def anthropic_events(body):
    first = {"usage": {**body["usage"], "output_tokens": 1}} if "usage" in body else {}
    yield {"type": "message_start", "message": {**body, "content": [], "stop_reason": None, **first}}
    yield {"type": "ping"}
    for index, block in enumerate(body["content"]):
        blank = {
            key: {} if key == "input" else "" for key in ("text", "thinking", "signature", "input") if key in block
        }
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **blank}}
        for key in blank:
            kind, name = ("input_json_delta", "partial_json") if key == "input" else (f"{key}_delta", key)
            for piece in [block[key]] if key == "signature" else _halves(_string(block[key])):
                yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, name: piece}}
        yield {"type": "content_block_stop", "index": index}
    last = {"usage": {"output_tokens": body["usage"]["output_tokens"]}} if "usage" in body else {}
    yield {"type": "message_delta", "delta": {"stop_reason": body["stop_reason"], "stop_sequence": None}, **last}
    yield {"type": "message_stop"}


BODIES = {"chat": chat_body, "responses": responses_body, "anthropic": anthropic_body}
EVENTS = {"chat": chat_events, "responses": responses_events, "anthropic": anthropic_events}


def broken_rule(api, body, headers):
    """Why a real server would answer this request with 400, or None."""
    if headers.get("anthropic-version", "") >= "2026-10-21" and "temperature" in body:
        return "temperature: Extra inputs are not permitted"
    if "tool_choice" in body and not body.get("tools"):
        return "tool_choice is only allowed when tools are specified"
    for tool in body.get("tools", []):
        if not re.fullmatch(r"[\w-]{1,64}", tool.get("function", tool).get("name", "")):
            return "a tool's name must match ^[a-zA-Z0-9_-]{1,64}$"
    return {"chat": _chat_rule, "responses": _responses_rule, "anthropic": _anthropic_rule}[api](body)


def _chat_rule(body):
    waiting = []
    for message in [*body["messages"], {"role": "end"}]:
        if message["role"] == "tool":
            if message["tool_call_id"] not in waiting:
                return "a tool message must answer a call of the assistant message before it"
            waiting.remove(message["tool_call_id"])
        elif waiting:
            return f"these calls have no result: {waiting}"
        else:
            waiting = [call["id"] for call in message.get("tool_calls", [])]
    return None


def _responses_rule(body):
    items = body["input"] if isinstance(body["input"], list) else []
    calls, outputs = (
        sorted(item["call_id"] for item in items if item.get("type") == kind)
        for kind in ("function_call", "function_call_output")
    )
    return None if calls == outputs else "every function call must have one output"


def _anthropic_rule(body):
    if "max_tokens" not in body:
        return "max_tokens: Field required"
    if json.dumps(body).count('"cache_control":') > 4:
        return "A maximum of 4 blocks with cache_control may be provided"
    waiting = []
    for message in [*body["messages"], {"role": "user", "content": "end"}]:
        content = message["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if message["role"] not in ("user", "assistant"):
            return f"Unexpected role {message['role']}"
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            return "text content blocks must be non-empty"
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(answered) != sorted(waiting) or any(b["type"] != "tool_result" for b in blocks[: len(waiting)]):
            return "each tool_use must have a tool_result at the start of the next message"
        uses = [block for block in blocks if block["type"] == "tool_use"]
        if not all(isinstance(use["input"], dict) and re.fullmatch(r"[\w-]+", use["id"]) for use in uses):
            return "tool_use needs a plain id and an object as its input"
        waiting = [use["id"] for use in uses]
    return None
