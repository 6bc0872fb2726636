"""OpenAI's Chat Completions, as OpenAI and compatible servers write it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from evaluation.messages import Image, Message, Part, Reasoning, Text, Tool, ToolCall, ToolResult
from harnesses.gateway.call import Request, Tokens, Transient
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import common
from harnesses.gateway.wire.common import Json, present

URL = "https://api.openai.com/v1"
PATH = "/chat/completions"

_REASONING = ("reasoning_content", "reasoning", "reasoning_details")
SIGNATURE = "extra_content"  # Where Gemini signs the thinking behind a tool call.


def write_request(request: Request, settings: ModelSettings, dropped: list[str]) -> Json:
    messages = common.in_format(request, "chat", dropped)
    if settings.base_url:
        messages = common.system_first(messages, dropped)
    body = present(
        model=settings.name,
        messages=list(_write_messages(messages)),
        temperature=settings.temperature,
        top_p=settings.top_p,
        seed=settings.seed,
        reasoning_effort=settings.reasoning,
        stop=request.stop or None,
        **common.marked(request, "chat"),
    )
    if settings.max_tokens:
        # OpenAI's newer models refuse the older name, and some other servers ignore the newer one.
        body["max_tokens" if settings.base_url else "max_completion_tokens"] = settings.max_tokens
    if settings.stream:
        body |= {"stream": True, "stream_options": {"include_usage": True}}
    if request.tools:
        body |= present(
            tools=write_tools(request.tools),
            tool_choice=None if request.tool_choice == "auto" else request.tool_choice,
            parallel_tool_calls=None if request.parallel_calls else False,
        )
    if request.schema is not None:
        schema = {"name": "reply", "schema": request.schema, "strict": common.is_closed(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    return body


def write_tools(tools: Iterable[Tool]) -> list[Json]:
    functions = ({"name": tool.name, "description": tool.description, "parameters": tool.parameters} for tool in tools)
    return [{"type": "function", "function": function} for function in functions]


def _write_messages(messages: Iterable[Message]) -> Iterator[Json]:
    # Neighbours of one role are joined, because many chat templates insist that roles alternate.
    for role, group in groupby(messages, lambda message: "user" if message.role == "tool" else message.role):
        parts = [part for message in group for part in message.parts]
        if role == "assistant":
            yield write_assistant(map(_readable, parts))
            continue
        shown: list[Part] = []
        for part in parts:
            if not isinstance(part, ToolResult):
                shown.append(part)
                continue
            yield {"role": "tool", "tool_call_id": part.call_id, "content": _write_content([common.as_text(part)])}
            if part.images:  # A tool message holds only text.
                shown += [Text(f"Images in the result of {part.call_id}:"), *part.images]
        if shown:
            yield {"role": role, "content": _write_content(shown)}


def _readable(part: Part) -> Part:
    """Servers parse the arguments of earlier calls, and would refuse the whole conversation for one broken call."""
    if isinstance(part, ToolCall) and (not part.arguments or "unparsed_arguments" in common.arguments_object(part)):
        return ToolCall(part.id, part.name, common.arguments_text(common.arguments_object(part)))
    return part


def _write_content(parts: list[Part]) -> str | list[Json]:
    if not any(isinstance(part, Image) or (isinstance(part, Text) and common.marked(part, "chat")) for part in parts):
        return common.paragraphs(parts)
    return [
        {"type": "text", "text": part.text, **common.marked(part, "chat")}
        if isinstance(part, Text)
        else {"type": "image_url", "image_url": {"url": common.data_url(part)}, **common.marked(part, "chat")}
        for part in parts
        if isinstance(part, Text | Image)
    ]


def write_assistant(parts: Iterable[Part]) -> Json:
    parts = list(parts)
    reasoning = {key: value for part in parts if isinstance(part, Reasoning) for key, value in part.block.items()}
    signatures = reasoning.pop(SIGNATURE, {})
    calls = [
        {"id": part.id, "type": "function", "function": {"name": part.name, "arguments": part.arguments}}
        | ({SIGNATURE: signatures[part.id]} if part.id in signatures else {})
        for part in parts
        if isinstance(part, ToolCall)
    ]
    message = {"role": "assistant", "content": common.paragraphs(parts), **reasoning}
    return {**message, "content": message["content"] or None, "tool_calls": calls} if calls else message


def read_assistant(message: Json) -> list[Part]:
    calls = message.get("tool_calls") or []
    reasoning = {key: message[key] for key in _REASONING if message.get(key)}
    if message.get("reasoning_content") == "":  # DeepSeek wants it back even so.
        reasoning["reasoning_content"] = ""
    if signatures := {call["id"]: call[SIGNATURE] for call in calls if call.get(SIGNATURE) and call.get("id")}:
        reasoning[SIGNATURE] = signatures
    parts: list[Part] = [Reasoning("chat", reasoning)] if reasoning else []
    if text := common.joined_text(message.get("content")) or common.joined_text(message.get("refusal")):
        parts.append(Text(text))
    for call in calls:
        function = call["function"]
        arguments = common.arguments_text(function.get("arguments", ""))
        parts.append(ToolCall(str(call.get("id") or ""), str(function.get("name") or ""), arguments))
    return parts


def read_reply(body: Json) -> tuple[Message, Tokens | None]:
    if not body["choices"]:
        raise Transient("the reply has no choices.")
    choice = body["choices"][0]
    said, reason = choice.get("message") or {}, choice.get("finish_reason")
    if reason == "error":  # A router gives the model's own reason beside its own.
        reason = f"error, {choice.get('native_finish_reason') or choice.get('error') or 'no reason given'}"
    message = common.reply_message(read_assistant(said), reason, refusal=bool(said.get("refusal")))
    tokens = _read_usage(body.get("usage") or {})
    return message, tokens and replace(tokens, service_tier=body.get("service_tier"))


def _read_usage(usage: Json) -> Tokens | None:
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("cached_tokens")
    prompt, output, total = usage.get("prompt_tokens"), usage.get("completion_tokens"), usage.get("total_tokens")
    if prompt and output is not None and total:
        output = max(output, total - prompt)  # Some servers count reasoning in the total alone.
    return common.counted(prompt, output, cached, details.get("cache_write_tokens"))


def has_content(event: Json) -> bool:
    deltas = (choice.get("delta") or {} for choice in event.get("choices") or ())
    return any(value for delta in deltas for key, value in delta.items() if key != "role")


def join_stream(events: list[Json]) -> Json:
    choices = [choice for event in events for choice in event.get("choices") or ()]
    last: Json = next((choice for choice in choices if choice.get("finish_reason")), {})
    if not last and {"type": "done"} not in events[-1:]:
        raise Transient(common.CUT_SHORT)
    deltas = [choice.get("delta") or {} for choice in choices]
    message: Json = {
        key: "".join(common.joined_text(delta.get(key)) for delta in deltas)
        for key in ("content", "refusal", "reasoning_content", "reasoning")
        if any(delta.get(key) is not None for delta in deltas)
    }
    message["reasoning_details"] = _join_details(item for d in deltas for item in d.get("reasoning_details") or ())
    message["tool_calls"] = _join_calls(piece for delta in deltas for piece in delta.get("tool_calls") or ())
    latest = {key: event[key] for event in events for key in ("usage", "service_tier") if event.get(key)}
    return {"choices": [{**last, "message": message}] if choices else [], **latest}


def _join_calls(pieces: Iterable[Json]) -> list[Json]:
    calls: list[Json] = []
    at_index: dict[int | None, Json] = {}
    for piece in pieces:
        function = piece.get("function") or {}
        call = at_index.get(piece.get("index"))
        if call is None or _starts_another(piece, call):
            call = at_index[piece.get("index")] = {"id": piece.get("id"), "function": {"name": "", "arguments": ""}}
            calls.append(call)
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        if function.get("arguments") is not None:
            call["function"]["arguments"] += common.arguments_text(function["arguments"])
        call |= present(**{SIGNATURE: piece.get(SIGNATURE)})
    return calls


def _starts_another(piece: Json, call: Json) -> bool:
    """Some servers give all calls one index and no ids, and others repeat a call's name in each of its pieces."""
    function, so_far = piece.get("function") or {}, call["function"]
    if not (function.get("name") and so_far["name"]):
        return False
    if piece.get("id") and piece["id"] != call["id"]:
        return True
    follows_a_whole_object = so_far["arguments"].rstrip().endswith("}")
    return follows_a_whole_object and common.arguments_text(function.get("arguments")).startswith("{")


def _join_details(pieces: Iterable[Json]) -> list[Json]:
    """OpenRouter's reasoning blocks. Their text arrives in pieces, and their signature is for the whole."""
    blocks: list[Json] = []
    for piece in pieces:
        last = blocks[-1] if blocks else {}
        if "data" in piece or any(piece.get(key) != last.get(key) for key in ("type", "index")) or not blocks:
            blocks.append(dict(piece))
            continue
        for key, value in piece.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value
    return blocks
