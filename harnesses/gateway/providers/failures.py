"""Reads a provider's error and decides whose fault it is: nobody's, the request's or the user's settings'."""

import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from harnesses.gateway.call import ContextOverflow, ModelUnusable, RequestRefused, Transient
from harnesses.gateway.secrets import scrub
from harnesses.gateway.settings import ModelSettings

_OVERFLOW = (
    r"context.length.exceeded|exceed.{0,40}context.(window|size|length|limit)|maximum (context|prompt|model) length"
    r"|(prompt|input) is too long|context.(window|size|length).{0,30}exceeded|longer than the model's context"
    r"|input token count.{0,30}exceeds|input tokens exceed|reduce the length of the messages|request_too_large"
)
_NO_CREDIT = r"insufficient_quota|credit balance|insufficient (balance|credits)|billing_(error|hard_limit)|usage limits"
_BAD_KEY = r"(invalid|incorrect).(x-)?api.key|api.key.(not valid|invalid)|authentication_error"
_BAD_MODEL = r"model_not_found|(invalid|unknown|not a valid) model|model \S+ (was )?(not found|does not exist)"
_NO_TOOLS = r"does not support tools|enable-auto-tool-choice|tools param requires --jinja"
_ABOUT_CONTENT = r"image|flagged|moderation"
# Errors inside a stream come without a status.
_STATUS_OF_KIND = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "invalid_image": 400,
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
    "max_tokens": r"max_(completion_|output_)?tokens",
    "reasoning": r"effort|adaptive",
    "thinking": r"thinking\.(type|enabled|adaptive)|budget_tokens|(adaptive|support) thinking",
}


def failure(settings: ModelSettings, status: int | None, body: Any, headers: Mapping[str, str]) -> Exception:
    """The exception for an error response, or with no status for an error inside a successful one."""
    message, kinds = _read(body)
    if status is None:
        status = next((_STATUS_OF_KIND.get(kind) or int(kind) for kind in kinds if _gives_status(kind)), 500)
    said = f"{' '.join(scrub(message).split())[:500].rstrip('.') or 'no reason given'} (HTTP {status})."

    def says(pattern: str) -> bool:
        # Only the start: some servers go on to quote the request, in which any word may stand.
        return bool(re.search(pattern, f"{message[:300]} {' '.join(kinds)}", re.IGNORECASE))

    if status == 402 or says(_NO_CREDIT):
        return ModelUnusable(f"{said} Add credit to the account.")
    if status == 413 or (status != 429 and says(_OVERFLOW)):
        return ContextOverflow(said)
    if status in (408, 409, 425, 429) or status >= 500:
        return Transient(said, retry_after=_retry_after(headers), throttled=status in (429, 529))
    if status in (403, 404) and says(_ABOUT_CONTENT) and not says(_BAD_MODEL):
        return RequestRefused(said)
    if status in (401, 403) or says(_BAD_KEY):
        remedy = f"Check the key in {settings.key_env}." if settings.key_env else "Name a key's variable with key_env=."
        return ModelUnusable(f"{said} {remedy}")
    if status in (404, 405, 410) or status < 400 or says(_BAD_MODEL):
        return ModelUnusable(f"{said} Check the model's name{' and base_url=' if settings.base_url else ''}.")
    if settings.api == "chat" and says(r"v1/responses"):
        return ModelUnusable(f"{said} Add api=responses to the model.")
    if says(_NO_TOOLS):
        return ModelUnusable(f"{said} Turn on tool calls in the server, or use react,protocol=text.")
    if settings.stream and says(r"stream_options|(support|to) stream|'stream'"):
        return ModelUnusable(f"{said} Add stream=false to the model.")
    # Sending the call again without the setting would make the run's record of it untrue.
    given = {name: pattern for name, pattern in _NAMES_OF_SETTING.items() if getattr(settings, name) is not None}
    for name, pattern in (given | {f"extra.{key}": rf"\b{re.escape(key)}\b" for key in settings.extra}).items():
        if says(pattern):
            return ModelUnusable(f"{said} Change or remove the model's {name}= option.")
    return RequestRefused(said)


def _gives_status(kind: str) -> bool:
    return kind in _STATUS_OF_KIND or bool(re.fullmatch(r"[45]\d\d", kind))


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
