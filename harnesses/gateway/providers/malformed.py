"""A malformed tool call that a server reported as an error, as the reply that other servers would have passed on."""

import json
import re

from evaluation.messages import Message, Text, ToolCall
from harnesses.gateway.call import MalformedCall, Request
from harnesses.gateway.wire.common import arguments_text, new_id


def as_reply(error: MalformedCall, request: Request) -> Message:
    written = error.written
    if re.search(r"did not call a tool|json_validate_failed", error.said):
        return Message("assistant", (Text(written),) if written else (), stop_reason="stop")
    try:
        call = json.loads(written)
        name, arguments = str(call["name"]), arguments_text(call["arguments"])
    except (ValueError, LookupError, TypeError, RecursionError):
        named = [tool.name for tool in request.tools if tool.name in f"{written} {error.said}"]
        name = max(named, key=len, default=request.tools[0].name if len(request.tools) == 1 else "unknown")
        # Never an object, so that no tool runs on a guess at what the model meant.
        arguments = f"(malformed) {written or error.said}"
    return Message("assistant", (ToolCall(new_id("call"), name, arguments),), stop_reason="malformed_call")
