"""The options that may follow a model's name, and how each is read."""

import json
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from tasks.errors import InputError, suggest
from tasks.spec import Spec


class Kind(NamedTuple):
    wanted: str
    read: Callable[[str], Any]
    """Returns None, or raises ValueError, for a value that does not fit."""


def _number(low: float, high: float = math.inf) -> Kind:
    wanted = f"a number from {low:g} " + (f"to {high:g}" if high < math.inf else "up")
    return Kind(wanted, lambda text: value if math.isfinite(value := float(text)) and low <= value <= high else None)


def _whole(low: int) -> Kind:
    return Kind(f"a whole number from {low} up", lambda text: value if (value := int(text)) >= low else None)


def _choice(*words: str) -> Kind:
    return Kind(f"one of {', '.join(words)}", lambda text: text.lower() if text.lower() in words else None)


def _url(text: str) -> str | None:
    url = urlsplit(text)
    return text if url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in text else None


def _variable(text: str) -> str | None:
    looks_like_a_key = len(text) > 24 and not (text.isupper() or text.islower())
    return text if re.fullmatch(r"[A-Za-z_]\w*", text) and not looks_like_a_key else None


_TEXT = Kind("a value", lambda text: text or None)
_FLAG = Kind("true or false", lambda text: {"true": True, "false": False}.get(text.lower()))
_THINKING = Kind(
    "adaptive, disabled or a number of tokens from 1024 up",
    lambda text: text if text in ("adaptive", "disabled") else _whole(1024).read(text),
)
_ALL = ("openai", "anthropic", "local")
_REMOTE = ("openai", "anthropic")


class Option(NamedTuple):
    kind: Kind
    providers: tuple[str, ...] = _ALL
    in_label: bool = False


OPTIONS = {
    "as": Option(_TEXT),
    "api": Option(_choice("chat", "responses"), ("openai",), in_label=True),
    "temperature": Option(_number(0, 2), in_label=True),
    "top_p": Option(_number(0, 1), in_label=True),
    "seed": Option(_whole(0), ("openai", "local"), in_label=True),
    "max_tokens": Option(_whole(1), in_label=True),
    "reasoning": Option(_choice("none", "minimal", "low", "medium", "high", "xhigh", "max"), _REMOTE, in_label=True),
    "thinking": Option(_THINKING, ("anthropic",), in_label=True),
    "cache": Option(_FLAG, ("anthropic",), in_label=True),
    "context_window": Option(_whole(1)),
    "input_price": Option(_number(0)),
    "output_price": Option(_number(0)),
    "cached_price": Option(_number(0)),
    "cache_write_price": Option(_number(0)),
    "price_as": Option(_TEXT),
    "base_url": Option(Kind("a URL such as http://localhost:11434/v1", _url), _REMOTE),
    "key_env": Option(Kind("the name of the environment variable that holds the key", _variable), _REMOTE),
    "stream": Option(_FLAG, _REMOTE),
    "retries": Option(_whole(0)),
    "backoff": Option(_number(0)),
    "stall": Option(_number(0.01), _REMOTE),
    "rpm": Option(_whole(1), _REMOTE),
    "tpm": Option(_whole(1), _REMOTE),
    "file": Option(_TEXT, ("local",), in_label=True),
    "quant": Option(_TEXT, ("local",), in_label=True),
    "threads": Option(_whole(1), ("local",)),
}
_MAY_HOLD_A_KEY = ("base_url", "key_env")
_FROM_THE_HARNESS = ("model", "messages", "input", "system", "tools", "tool_choice", "stream")


def read_options(spec: Spec, provider: str) -> dict[str, Any]:
    """The typed value of each option, less those that `extra_body` reads."""
    known = [key for key, option in OPTIONS.items() if provider in option.providers]
    values = {}
    for key, text in spec.options.items():
        if key.startswith("extra."):
            continue
        if key not in known:
            raise InputError(f"{spec.name} has no option {key}. {_advice(key, known)}")
        try:
            values[key] = OPTIONS[key].kind.read(text)
        except ValueError:
            values[key] = None
        if values[key] is None:
            given = "" if key in _MAY_HOLD_A_KEY else f", not {text!r}"
            raise InputError(f"{spec.name}: {key}= takes {OPTIONS[key].kind.wanted}{given}.")
    return values


def _advice(key: str, known: list[str]) -> str:
    if key in OPTIONS:
        return f"It is for {' and '.join(f'{name}/' for name in OPTIONS[key].providers)} models."
    if key in ("key", "api_key"):
        return "Put the key in an environment variable, and name that with key_env=."
    return f"{suggest(key, known)} A field of the provider's own is written extra.{key}=."


def extra_body(spec: Spec) -> dict[str, Any]:
    """`extra.a.b=1` as `{"a": {"b": 1}}`. A value is JSON where it can be, and text otherwise."""
    body: dict[str, Any] = {}
    for key, text in sorted(spec.options.items()):
        if not key.startswith("extra."):
            continue
        path = key.split(".")[1:]
        if not all(path) or path[0] in _FROM_THE_HARNESS:
            raise InputError(f"{spec.name}: {key}= must name a field that the gateway does not write itself.")
        inner = body
        for name in path[:-1]:
            inner = inner.setdefault(name, {})
            if not isinstance(inner, dict):
                raise InputError(f"{spec.name}: {key}= lies inside {name}, which already has a value.")
        try:
            inner[path[-1]] = json.loads(text, parse_constant=str)
        except ValueError:
            inner[path[-1]] = text
    return body
