"""Reads a provider's error for words that say whose fault it is. Where none do, `blame` finds out."""

import math
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from harnesses.gateway.call import ContextOverflow, MalformedCall, ModelUnusable, RequestRefused, Transient, Unexplained
from harnesses.gateway.settings import ModelSettings
from mcp_tools.core.secrets import scrub

TURN_ON_TOOLS = "Turn on tool calls in the server, or use react,protocol=text."

_OVERFLOW = (
    r"context.length.exceeded|exceed.{0,40}context.(window|size|length|limit)|maximum (context|prompt|model) length"
    r"|(prompt|input) is too long|context.(window|size|length).{0,30}exceeded|longer than the model's context"
    r"|input token count.{0,30}exceeds|input tokens exceed|reduce the length of the messages|request_too_large"
    r"|context length is only|reduce the length of the (input|prompt)|input length.{0,40}exceeds"
)
_NO_CREDIT = r"insufficient_quota|credit balance|insufficient (balance|credits)|billing_(error|hard_limit)|usage limits"
_BAD_KEY = r"(invalid|incorrect).(x-)?api.key|api.key.(not valid|invalid)|authentication_error"
_BAD_MODEL = r"^model: |model_not_found|(invalid|unknown|not a valid) model|model \S+ (was )?(not found|does not exist)"
_NO_TOOLS = r"does not support tools|enable-auto-tool-choice|tools param requires --jinja"
_FILTERED = r"invalid_prompt|content_filter|content_policy|bio_policy|policy_violation"
_ABOVE_THE_LIMIT = r"request too large.{0,200}(per min|TPM)"
_DAILY = r"per.?day|\b[RT]PD\b|daily"
_MALFORMED_CALL = (
    r"tool_use_failed|output_parse_failed|json_validate_failed|malformed.(function|tool).call|XML syntax error"
    r"|(error parsing|failed to parse|could not parse).{0,20}(tool.call|function.call|input at pos)"
    r"|invalid sequence as part of ToolUse"
)
# llama.cpp and others give a chat template's objection to a conversation as an error of their own.
_TEMPLATE = r"jinja|template|raise_exception|\broles?\b|tool call ids?"
_STATUS_OF_KIND = {
    "invalid_request_error": 400,
    "data_residency_mismatch": 403,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "overloaded_error": 529,
}
_NAMES_OF_SETTING = {
    "temperature": r"temperature",
    "top_p": r"top_p",
    "seed": r"\bseed\b",
    "reasoning": r"effort|adaptive",
    "thinking": r"thinking\.(type|enabled|adaptive)|budget_tokens|(adaptive|support) thinking",
}


def failure(settings: ModelSettings, status: int | None, body: Any, headers: Mapping[str, str]) -> Exception:
    """The exception for an error response, or with no status for an error inside a successful one."""
    message, kinds = _read(body)
    if status is None:
        status = next(filter(None, map(_status_of, kinds)), 500)
    said = f"{' '.join(scrub(message).split())[:500].rstrip('.') or 'no reason given'} (HTTP {status})."

    def says(pattern: str) -> bool:
        # Only the start: some servers go on to quote the request, in which any word may stand.
        return bool(re.search(pattern, f"{message[:300]} {' '.join(kinds)}", re.IGNORECASE))

    if says(_MALFORMED_CALL):
        return MalformedCall(f"{said} {' '.join(kinds)}", _written(body, message))
    if status == 402 or says(_NO_CREDIT):
        return ModelUnusable(f"{said} Add credit to the account.")
    if says(_ABOVE_THE_LIMIT):
        # The account's limit and not the model's window, so it is no harness's fault. No wait mends it.
        return Transient(said, retry_after=math.inf)
    if status == 413 or (status != 429 and says(_OVERFLOW)):
        return ContextOverflow(said)
    if status == 429 and re.search(_DAILY, str(body), re.IGNORECASE) and not 0 < _retry_after(headers) <= 60:
        return ModelUnusable(f"{said} Resume when the day's quota is back.")
    if status == 500 and says(_TEMPLATE):
        return Unexplained(said, status)
    if status in (408, 409, 425, 429) or status >= 500:
        return Transient(said, retry_after=_retry_after(headers), throttled=status in (429, 529))
    if re.search(_FILTERED, " ".join(kinds)):
        return RequestRefused(said)
    check_key = f"Check the key in {settings.key_env}." if settings.key_env else "Name a key's variable with key_env=."
    check_name = f"Check the model's name{' and base_url=' if settings.base_url else ''}."
    if status == 401 or says(_BAD_KEY):
        return ModelUnusable(f"{said} {check_key}")
    if status < 400 or says(_BAD_MODEL):
        return ModelUnusable(f"{said} {check_name}")
    if says(r"workspace.id"):
        return ModelUnusable(f"{said} Add header.anthropic-workspace-id=VARIABLE to the model.")
    if settings.api == "chat" and says(r"v1/responses"):
        return ModelUnusable(f"{said} Add api=responses to the model.")
    if says(_NO_TOOLS):
        return ModelUnusable(f"{said} {TURN_ON_TOOLS}")
    if settings.stream and says(r"stream_options|(support|to) stream|'stream'"):
        return ModelUnusable(f"{said} Add stream=false to the model.")
    # Sending the call again without the setting would make the run's record of it untrue.
    given = {name: pattern for name, pattern in _NAMES_OF_SETTING.items() if getattr(settings, name) is not None}
    for name, pattern in (given | {f"extra.{key}": rf"\b{re.escape(key)}\b" for key in settings.extra}).items():
        if says(pattern):
            return ModelUnusable(f"{said} Change or remove the model's {name}= option.")
    if settings.max_tokens and says(r"max_(completion_|output_)?tokens"):  # Or the prompt leaves no room for them.
        return Unexplained(said, status, "Change or remove the model's max_tokens= option.")
    return Unexplained(
        said, status, {403: check_key, 404: check_name, 405: check_name, 410: check_name}.get(status, "")
    )


def _status_of(kind: str) -> int | None:
    """Errors inside a stream come without a status."""
    if re.fullmatch(r"[45]\d\d", kind):
        return int(kind)
    return 400 if re.search(f"{_FILTERED}|image", kind) else _STATUS_OF_KIND.get(kind)


def _written(body: Any, message: str) -> str:
    """What the model wrote, from Groq's field or Ollama's message."""
    if isinstance(body, dict) and isinstance(body.get("error"), dict):
        body = body["error"]
    if isinstance(body, dict) and body.get("failed_generation"):
        return str(body["failed_generation"])
    return raw[1] if (raw := re.search(r"raw='(.*)', err=", message, re.DOTALL)) else ""


def _read(body: Any) -> tuple[str, list[str]]:
    """The message and the codes of an error, in any of the shapes that servers give it."""
    if isinstance(body, list) and body:
        return _read(body[0])
    if not isinstance(body, dict):
        return str(body or ""), []
    if body.get("error") and (isinstance(body["error"], dict) or not body.get("message")):
        return _read(body["error"])
    message = str(body.get("message") or body.get("detail") or body)
    # A router wraps what the model's own host said.
    if isinstance(metadata := body.get("metadata"), dict) and metadata.get("raw"):
        message = f"{message}: {metadata['raw']}"
    return message, [str(body[key]) for key in ("code", "type", "param") if body.get(key)]


def _retry_after(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"\d+(\.\d+)?", headers.get(name, "")):
            return float(headers[name]) * unit
    try:
        return max(parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time(), 0)
    except ValueError:
        return 0
