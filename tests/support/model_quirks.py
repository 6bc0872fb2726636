"""What real servers refuse in a valid conversation, and in which words."""

import json
import re
from itertools import pairwise

from tests.support.model_server import Fault


def roles(seen):
    """One entry for each turn, with "tool" for results in any format."""
    found = ["system"] if seen.body.get("system") else []
    for message in seen.messages:
        content = message.get("content")
        if seen.api == "anthropic" and message["role"] == "user":
            found += dict.fromkeys("tool" if block["type"] == "tool_result" else "user" for block in content)
        else:
            found.append(message.get("role") or ("tool" if "output" in message else "assistant"))
    return found


def call_ids(seen):
    return re.findall(r'"(?:tool_call_id|call_id|tool_use_id)": "([^"]*)"', json.dumps(seen.messages))


def _calling(seen):
    return [message for message in seen.messages if message.get("tool_calls")]


def _schemas(seen):
    tools = [tool.get("function", tool) for tool in seen.body.get("tools", [])]
    return json.dumps([tool.get("parameters") or tool.get("input_schema") for tool in tools])


# The name of the dialect that mends it, when it is broken, and the words.
QUIRKS = {
    "no-system-role": (lambda seen: "system" in roles(seen), "System role not supported"),
    "reply-after-results": (
        lambda seen: ("tool", "user") in pairwise(roles(seen)),
        "Unexpected role 'user' after role 'tool'",
    ),
    "alternating-roles": (
        lambda seen: ("user", "user") in pairwise(roles(seen)),
        "Conversation roles must alternate user/assistant/user/assistant/...",
    ),
    "short-call-ids": (
        lambda seen: not all(re.fullmatch(r"[a-zA-Z0-9]{9}", each) for each in call_ids(seen)),
        "Tool call id was call_0 but must be a-z, A-Z, 0-9, with a length of 9.",
    ),
    "basic-schemas": (
        lambda seen: re.search(r'"(additionalProperties|\$ref|\$defs|anyOf|pattern)":', _schemas(seen)),
        "Unknown name at 'tools[0].function_declarations[0].parameters': Cannot find field.",
    ),
    "no-reasoning": (
        lambda seen: "Private." in json.dumps(seen.messages),
        "'messages.2' : property 'reasoning_content' is unsupported",
    ),
    "reasoning-field": (
        lambda seen: any(not message.get("reasoning_content") for message in _calling(seen)),
        "thinking is enabled but reasoning_content is missing in assistant tool call message at index 1",
    ),
    "signed-calls": (
        lambda seen: any("extra_content" not in message["tool_calls"][0] for message in _calling(seen)),
        "Function call is missing a thought_signature in functionCall parts.",
    ),
    "no-null-content": (
        lambda seen: any(message["content"] is None for message in _calling(seen)),
        "messages[1].content: expected a string, got null",
    ),
    "other-max-tokens": (
        lambda seen: seen.api == "chat" and "max_tokens" in seen.body,
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    ),
    "no-cache-key": (lambda seen: "prompt_cache_key" in seen.body, "property 'prompt_cache_key' is unsupported"),
    "no-cache-markers": (
        lambda seen: "cache_control" in json.dumps(seen.body),
        "messages.0.content.0.cache_control: Extra inputs are not permitted",
    ),
    "no-streaming": (lambda seen: seen.body.get("stream"), "Your organization must be verified to stream this model."),
    "no-stop": (
        lambda seen: {"stop", "stop_sequences"} & seen.body.keys(),
        "Unsupported parameter: 'stop' is not supported with this model.",
    ),
    "responses-api": (
        lambda seen: seen.api == "chat" and seen.tools,
        "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses.",
    ),
}
OPAQUE = "请求无效"


def refusal(seen, quirks, *, opaque):
    """The fault for the first of these quirks that the request meets, or None. `opaque` words give nothing away."""
    for name in quirks:
        breaks, words = QUIRKS[name]
        if breaks(seen):
            return Fault(400, OPAQUE if opaque else words)
    return None
