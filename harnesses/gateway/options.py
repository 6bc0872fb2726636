"""The options that may follow a model's name. A field's description says what it takes, for error messages."""

import json
import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tasks.errors import InputError
from tasks.spec import Spec


def _url(text: str) -> str:
    url = urlsplit(text)
    if url.scheme not in ("http", "https") or not url.hostname or url.port == 0 or " " in text:
        raise ValueError
    return text


def _is_variable(text: str) -> bool:
    looks_like_a_key = len(text) > 24 and not (text.isupper() or text.islower())
    return bool(re.fullmatch(r"[A-Za-z_]\w*", text)) and not looks_like_a_key


def _variable(text: str) -> str:
    if not _is_variable(text):
        raise ValueError
    return text


Text = Annotated[str | None, Field(min_length=1, description="a value")]
Flag = Annotated[bool | None, Field(description="true or false")]
Whole = Annotated[int | None, Field(ge=0, description="a whole number from 0 up")]
Count = Annotated[int | None, Field(ge=1, description="a whole number from 1 up")]
Amount = Annotated[float | None, Field(ge=0, description="a number from 0 up")]
ANY_CASE = BeforeValidator(str.lower)


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    label: Text = Field(None, alias="as")
    temperature: float | None = Field(None, ge=0, le=2, description="a number from 0 to 2")
    top_p: float | None = Field(None, ge=0, le=1, description="a number from 0 to 1")
    max_tokens: Count = None
    context_window: Count = None
    input_price: Amount = None
    output_price: Amount = None
    cached_price: Amount = None
    cache_write_price: Amount = None
    price_as: Text = None
    retries: Whole = None
    backoff: Amount = None


class RemoteOptions(Options):
    reasoning: Annotated[Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | None, ANY_CASE] = Field(
        None, description="one of none, minimal, low, medium, high, xhigh, max"
    )
    base_url: Annotated[str | None, AfterValidator(_url)] = Field(
        None, description="a URL such as http://localhost:11434/v1", repr=False
    )
    key_env: Annotated[str | None, AfterValidator(_variable)] = Field(
        None, description="the name of the environment variable that holds the key", repr=False
    )
    stream: Flag = None
    routed: Flag = None
    cache: Flag = None
    stall: float | None = Field(None, ge=0.01, description="a number from 0.01 up")
    rpm: Count = None
    tpm: Count = None


class OpenAIOptions(RemoteOptions):
    api: Annotated[Literal["chat", "responses"] | None, ANY_CASE] = Field(None, description="one of chat, responses")
    seed: Whole = None


class AnthropicOptions(RemoteOptions):
    thinking: Literal["adaptive", "disabled"] | Annotated[int, Field(ge=1024)] | None = Field(
        None, description="adaptive, disabled or a number of tokens from 1024 up"
    )


class LocalOptions(Options):
    seed: Whole = None
    file: Text = None
    quant: Text = None
    threads: Count = None
    draft: Flag = None


_FROM_THE_HARNESS = ("model", "messages", "input", "system", "tools", "tool_choice", "stream")


def header_variables(spec: Spec) -> dict[str, str]:
    """`header.x-team=TEAM` as `{"x-team": "TEAM"}`. A value is never given directly, since it may be a key."""
    headers = {}
    for key, variable in spec.options.items():
        if key.startswith("header."):
            name = key.removeprefix("header.").replace("_", "-").lower()
            if spec.name.startswith("local/") or not re.fullmatch(r"[a-z0-9-]+", name):
                raise InputError(f"{spec.name}: {key}= must name an HTTP header of a model that is not local/.")
            if not _is_variable(variable):
                raise InputError(f"{spec.name}: header.{name}= takes the name of an environment variable.")
            headers[name] = variable
    return headers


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
