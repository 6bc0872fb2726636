"""Why a reply ended. Servers of one format use each other's words, so all formats share one reading."""

from evaluation.messages import STOP_REASONS, Message, Part
from harnesses.gateway.call import MalformedCall, Transient

_ABORTED = ("error", "abort", "fail", "resource", "overload", "timeout", "cancel", "interrupt", "unavailable", "unload")


def reply(parts: tuple[Part, ...], reason: object, *, refusal: bool = False) -> Message:
    """The reply with its stop reason. Raises for one that is no reply. A word that nobody knows is only recorded."""
    given = str(reason) if reason else None
    word = (given or "stop").lower()
    meaning = STOP_REASONS.get(word)
    if meaning is None and "malformed_function_call" in word:
        raise MalformedCall(word, Message("assistant", parts).text)
    if meaning is None and any(sign in word for sign in _ABORTED):
        raise Transient(f"the server gave up while it wrote the reply ({word:.60}).")
    refused = refusal or meaning == "refused"
    return Message("assistant", parts, truncated=meaning == "cut", refused=refused, stop_reason=given)
