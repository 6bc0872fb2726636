"""Stand-ins for features that a model refuses, so that a harness does not score zero for asking."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from evaluation.messages import Message
from harnesses.gateway.call import ContextOverflow, Request, RequestRefused


def without_stop(request: Request) -> Request:
    """`Model` cuts every reply at its stop sequences, so only the tokens after them are lost."""
    return replace(request, stop=(), dropped=(*request.dropped, "stop sequences (the gateway cut the reply instead)"))


def schema_in_prompt(request: Request) -> Request:
    asked = Message.user(f"Reply with only JSON that fits this JSON Schema:\n{json.dumps(request.schema)}")
    dropped = (*request.dropped, "schema enforcement (the schema was put in the prompt instead)")
    return replace(request, messages=(*request.messages, asked), schema=None, dropped=dropped)


def _unforced(request: Request) -> Request:
    return replace(request, tool_choice="auto", dropped=(*request.dropped, "forced tool choice"))


def _parallel(request: Request) -> Request:
    return replace(request, parallel_calls=True, dropped=(*request.dropped, "limit of one tool call in a reply"))


class _Feature(NamedTuple):
    named_by: str
    """A pattern for a refusal that blames the feature."""
    used: Callable[[Request], object]
    without: Callable[[Request], Request]


_FEATURES = (
    _Feature(r"\bstop(_sequences)?\b", lambda request: request.stop, without_stop),
    _Feature(r"tool.choice", lambda request: request.tool_choice == "required", _unforced),
    _Feature(r"parallel.tool", lambda request: not request.parallel_calls, _parallel),
    _Feature(r"response.format|json.schema|(text|output|output_config)\.format|structured output|grammar",
             lambda request: request.schema, schema_in_prompt),
)  # fmt: skip


class Fallbacks:
    """Remembers refusals by value: one harness's bad schema must not cost another harness its good one."""

    def __init__(self) -> None:
        self._refused: set[tuple[str, str]] = set()

    def apply(self, request: Request) -> Request:
        for feature in _FEATURES if self._refused else ():
            if (feature.named_by, repr(feature.used(request))) in self._refused:
                request = feature.without(request)
        return request

    def learn(self, request: Request, refusal: RequestRefused) -> bool:
        """Whether the refusal blames a feature that `apply` will now replace."""
        for feature in () if isinstance(refusal, ContextOverflow) else _FEATURES:
            if (value := feature.used(request)) and re.search(feature.named_by, str(refusal), re.IGNORECASE):
                self._refused.add((feature.named_by, repr(value)))
                return True
        return False
