"""Reasoning that a server leaves in the text of a reply, between tags."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evaluation.messages import Message, Part, Reasoning, Text
from harnesses.gateway.call import Request

FORMAT = "inline"

_TAG = re.compile(r"[<◁](?P<closes>/?)(?P<name>(?:\w+:)?think|thinking|thought|reasoning)[>▷]|\[(?P<ends>/?)THINK\]")
_ALSO_IN_PROMPTS = ("thinking", "thought", "reasoning")
"""A harness may ask for these tags in order to read them itself."""
_QUOTES = "`'\"“”‘’"


def separated(reply: Message, request: Request) -> Message:
    """The reply with such reasoning, closed or not, as a part of its own."""
    if not _TAG.search(reply.text):
        return reply
    parts = (each for part in reply.parts for each in (_split(part, request) if isinstance(part, Text) else [part]))
    return replace(reply, parts=tuple(parts))


def rejoined(message: Message) -> Message:
    """The message with its reasoning back in its text, where the model's chat template looks for it."""
    thought = "".join(p.block["text"] for p in message.parts if isinstance(p, Reasoning) and p.format == FORMAT)
    parts = [p for p in message.parts if not (isinstance(p, Reasoning) and p.format == FORMAT)]
    for index, part in enumerate(parts):
        if isinstance(part, Text):
            parts[index] = replace(part, text=thought + part.text)
            return replace(message, parts=tuple(parts))
    # Reasoning that led to nothing may be unclosed, and would swallow the turns after it.
    return replace(message, parts=(Text(thought), *parts) if message.tool_calls else tuple(parts))


def _split(part: Text, request: Request) -> Iterator[Part]:
    text, said, thought = part.text, "", ""
    position, opened = 0, None
    for tag in _TAG.finditer(text):
        closes = tag["closes"] or tag["ends"]
        if opened:
            if closes and tag["name"] == opened["name"] and not _is_quoted(tag):
                end = len(text) - len(text[tag.end() :].lstrip())
                thought, position, opened = thought + text[position:end], end, None
        elif _is_only_mentioned(tag, position) or (tag["name"] in _ALSO_IN_PROMPTS and _was_asked(tag, request)):
            continue
        elif not closes:
            said, position, opened = said + text[position : tag.start()], tag.start(), tag
        elif not thought:  # The chat template had opened it.
            position = len(text) - len(text[tag.end() :].lstrip())
            thought = text[:position]
    if opened:
        thought, position = thought + text[position:], len(text)
    if thought:
        yield Reasoning(FORMAT, {"text": thought})
    if (said := said + text[position:]).strip():
        yield replace(part, text=said)


def _is_quoted(tag: re.Match[str]) -> bool:
    before, after = tag.string[tag.start() - 1 : tag.start()], tag.string[tag.end() : tag.end() + 1]
    return bool(before and after) and before in _QUOTES and after in _QUOTES


def _is_only_mentioned(tag: re.Match[str], start: int) -> bool:
    """Whether the tag stands in a sentence, in code or in a JSON string of an answer that begins at `start`."""
    before, after = tag.string[start : tag.start()], tag.string[tag.end() : tag.end() + 1]
    line = before.rpartition("\n")[2]
    if not before.strip():
        return False
    if before.count("```") % 2 or _is_quoted(tag):
        return True
    if not line.strip() or after in ("", "\n", "\r"):
        return False
    in_string = line.replace('\\"', "").count('"') % 2 or line.count("`") % 2
    return bool(in_string) or (line.endswith(" ") and after in " .,;:)")


def _was_asked(tag: re.Match[str], request: Request) -> bool:
    return any(f"<{tag['name']}>" in message.text for message in request.messages if message.role != "assistant")
