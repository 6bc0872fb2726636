"""The one set of message types, shared by harnesses, providers, traces and the judge."""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, Literal

Role = Literal["system", "user", "assistant", "tool"]

Marks = Mapping[str, Mapping[str, Any]]
"""An outside program's cache markers in one of OpenAI's formats, by format. They go on unchanged in that one."""

STOP_REASONS = {
    word: meaning
    for meaning, words in {
        "whole": "stop end end_turn eos eos_token stop_sequence completed complete tool_calls tool_call tool_use "
        "function_call malformed_call",
        "cut": "length max_tokens max_output_tokens model_length model_context_window_exceeded max_messages "
        "reasoning_deadline_exceeded repetition pause_turn steered incomplete",
        "refused": "refusal content_filter content_filtered guardrail_intervened safety sensitive recitation "
        "prohibited_content blocklist spii",
    }.items()
    for word in words.split()
}
"""What providers' words for the end of a reply mean."""


@dataclass(frozen=True)
class Text:
    text: str
    phase: str | None = field(default=None, repr=False, compare=False, kw_only=True)
    """OpenAI's label of a reply as commentary or as the final answer, which its models need back."""
    marks: Marks | None = field(default=None, repr=False, compare=False, kw_only=True)
    type: Literal["text"] = field(default="text", repr=False, kw_only=True)


@dataclass(frozen=True)
class Image:
    data: bytes = field(repr=False)
    media_type: str = "image/png"
    marks: Marks | None = field(default=None, repr=False, compare=False, kw_only=True)
    type: Literal["image"] = field(default="image", repr=False, kw_only=True)


@dataclass(frozen=True)
class Reasoning:
    """A provider's own reasoning block. It goes back unchanged in the same format, and is never shown as text."""

    format: str
    block: Mapping[str, Any] = field(repr=False)
    type: Literal["reasoning"] = field(default="reasoning", repr=False, kw_only=True)


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str
    """As the model wrote them: meant to be a JSON object, though it may be anything."""
    type: Literal["tool_call"] = field(default="tool_call", repr=False, kw_only=True)


def parsed_arguments(arguments: str) -> Any:
    """The text itself where it is not JSON."""
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool = False
    call_id: str = ""
    images: tuple[Image, ...] = ()
    marks: Marks | None = field(default=None, repr=False, compare=False, kw_only=True)
    type: Literal["tool_result"] = field(default="tool_result", repr=False, kw_only=True)


Part = Text | Image | Reasoning | ToolCall | ToolResult


class _ByType:
    """Has pydantic read a part by its `type`, which is twice as fast as trying each, and is imported only then."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Discriminator

        return Discriminator("type").__get_pydantic_core_schema__(source, handler)


@dataclass(frozen=True)
class Message:
    role: Role
    parts: tuple[Annotated[Part, _ByType()], ...]
    _: KW_ONLY
    cache: bool = False
    """Marks the end of a prefix that other requests share, for providers that must be told what to cache."""
    truncated: bool = False
    """Whether a limit, such as that on output, cut this reply short."""
    cache_ttl: str | None = field(default=None, repr=False)
    """How long to keep the prefix that `cache` marks, in the provider's notation. None is its default."""
    refused: bool = field(default=False, repr=False, compare=False)
    """Whether the model refused in this reply, or the provider filtered it."""
    stop_reason: str | None = field(default=None, repr=False, compare=False)
    """Why this reply ended, in the provider's own word."""
    stop_sequence: str | None = field(default=None, repr=False, compare=False)
    """The one that ended this reply. Most providers in OpenAI's formats do not say."""

    @classmethod
    def system(cls, text: str) -> "Message":
        return cls("system", (Text(text),))

    @classmethod
    def user(cls, *parts: str | Image) -> "Message":
        return cls("user", tuple(Text(part) if isinstance(part, str) else part for part in parts))

    @classmethod
    def assistant(cls, text: str) -> "Message":
        return cls("assistant", (Text(text),))

    @classmethod
    def results(cls, *results: ToolResult) -> "Message":
        """The results of all the calls in one reply."""
        return cls("tool", results)

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Text))

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(part for part in self.parts if isinstance(part, ToolCall))


@dataclass(frozen=True)
class Tool:
    """A tool as the model is told of it."""

    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema."""
    _: KW_ONLY
    cache: bool = field(default=False, repr=False)
    cache_ttl: str | None = field(default=None, repr=False)
    """Both as in `Message`."""
    stateful: bool = field(default=False, repr=False, compare=False)
    """Whether it belongs to the task's own servers or user, so that a call may change what another returns."""


@dataclass(frozen=True)
class Asked:
    """A request as the harness made it, before any dialect."""

    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    tool_choice: str | None = None
    """None where the options, which are this field and the next three, are not on record."""
    stop: tuple[str, ...] = ()
    schema: Mapping[str, Any] | None = None
    """A JSON Schema that the reply's text must fit."""
    parallel_calls: bool = True
    """Whether one reply may hold several tool calls."""


@dataclass(frozen=True)
class Usage:
    """The calls, tokens and cost of some model calls. Usages add up with `+`."""

    calls: int = 0
    input_tokens: int = 0
    """Cached ones included."""
    cached_tokens: int = 0
    output_tokens: int = 0
    """Reasoning included."""
    cost_usd: float | None = 0.0
    """None when the price or the token count of any call is unknown."""
    unmetered_calls: int = 0
    """Calls for which the provider gave no token counts."""
    estimated_tokens: int = 0
    estimated_cost_usd: float = 0.0
    """Of those calls, from the length of their text. Limits count them, and no result shows them."""
    cache_write_tokens: int = 0
    """The part of the input that was written to a cache."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
            self.unmetered_calls + other.unmetered_calls,
            self.estimated_tokens + other.estimated_tokens,
            self.estimated_cost_usd + other.estimated_cost_usd,
            self.cache_write_tokens + other.cache_write_tokens,
        )

    @property
    def charged_tokens(self) -> int:
        """What counts against a limit, as does `charged_usd`."""
        return self.input_tokens + self.output_tokens + self.estimated_tokens

    @property
    def charged_usd(self) -> float:
        return (self.cost_usd or 0) + self.estimated_cost_usd
