"""The dialects. Their names are recorded in `run.json`, so they stay as they are."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace

from harnesses.gateway.caching import without_markers
from harnesses.gateway.call import Request
from harnesses.gateway.dialects import conversation, tools
from harnesses.gateway.settings import Api, ModelSettings
from harnesses.gateway.wire.common import Json, schema_in_prompt, without_stop

RESPONSES_API = "responses-api"
PLAIN_TOOL_NAMES = "plain-tool-names"
PLAIN_ARGUMENT_NAMES = "plain-argument-names"
STALE_REASONING = "stale-reasoning"
NO_STOP = "no-stop"
_SCHEMA_IN_PROMPT = "schema-in-prompt"

_UNKNOWN = r"unsupported|not (supported|permitted|allowed)|unknown|unrecognized|unexpected|extra"


@dataclass(frozen=True)
class Dialect:
    name: str
    hint: str
    """A pattern for refusals that suggest it. It only saves attempts: without a match, experiment finds the dialect."""
    request: Callable[[Request], Request] = lambda request: request
    settings: Callable[[ModelSettings], ModelSettings] = lambda settings: settings
    body: Callable[[Json], object] = lambda _: None
    """Edits a body in the format `api`."""
    api: Api = "chat"
    risky: bool = False
    """Whether a server that does not need it may refuse it."""
    only_on_hint: bool = False

    def name_for(self, request: Request) -> str:
        if self.name != _SCHEMA_IN_PROMPT or request.schema is None:
            return self.name
        # One harness's bad schema must not cost another harness the enforcement of its good one.
        return f"{self.name}:{zlib.crc32(json.dumps(request.schema, sort_keys=True).encode()):08x}"


def _responses(settings: ModelSettings) -> ModelSettings:
    possible = settings.provider == "openai" and settings.seed is None  # That API takes no seed.
    return replace(settings, api="responses") if possible else settings


def _bearer(settings: ModelSettings) -> ModelSettings:
    return replace(settings, bearer=bool(settings.api == "anthropic" and settings.base_url and settings.key_env))


def _unmarked(settings: ModelSettings) -> ModelSettings:
    return replace(settings, cache=False) if settings.api == "anthropic" else settings  # That format adds its own.


def _renamed(**names: str) -> Callable[[Json], None]:
    def rename(body: Json) -> None:
        body.update({new: body.pop(old) for old, new in names.items() if old in body})

    return rename


def _unforced(request: Request) -> Request:
    if request.tool_choice != "required":
        return request
    return replace(request, tool_choice="auto", dropped=(*request.dropped, "forced tool choice"))


def _parallel(request: Request) -> Request:
    if request.parallel_calls:
        return request
    return replace(request, parallel_calls=True, dropped=(*request.dropped, "limit of one tool call in a reply"))


# In the order in which they are applied. Where either of two would do, the earlier one is learnt.
DIALECTS = (
    Dialect(RESPONSES_API, r"/responses|responses api|support tools", settings=_responses, only_on_hint=True),
    Dialect("bearer-key", r"HTTP 40[13]", settings=_bearer, risky=True),
    Dialect(
        "other-max-tokens",
        rf"max_tokens.*max_completion_tokens|({_UNKNOWN}).*max_\w*tokens|max_\w*tokens.*({_UNKNOWN})",
        body=_renamed(max_tokens="max_completion_tokens", max_completion_tokens="max_tokens"),
        risky=True,
    ),
    Dialect("random-seed", r"random_seed|extra.*\bseed\b", body=_renamed(seed="random_seed"), only_on_hint=True),
    Dialect("no-cache-key", r"prompt_cache_(key|ret|opt)", lambda request: replace(request, marks=None)),
    Dialect("no-cache-markers", r"cache_control|cache_breakpoint", without_markers, _unmarked),
    Dialect("no-streaming", r"\bstream", settings=lambda settings: replace(settings, stream=False)),
    Dialect("no-include", r"\binclude\b", body=lambda body: body.pop("include"), api="responses"),
    Dialect(STALE_REASONING, r"(invalid|corrupt).{0,12}signature|is bound to|encrypted.content",
            conversation.without_reasoning, only_on_hint=True),
    Dialect("reasoning-field", r"reasoning_content.{0,60}(missing|required|back)|missing.{0,20}reasoning_content",
            body=conversation.fill_reasoning, risky=True),
    Dialect("signed-calls", r"thought.signature", body=conversation.sign_calls, risky=True),
    Dialect("short-call-ids", r"(call|use).?id|\.id\b", conversation.with_short_ids),
    Dialect(PLAIN_ARGUMENT_NAMES, r"propert(y|ies).{0,20}(key|name)", tools.with_plain_argument_names),
    Dialect(PLAIN_TOOL_NAMES, r"(tool|function).{0,30}name", tools.with_plain_names),
    Dialect("no-empty-content", r"empty|content.{0,40}(null|none|required)", conversation.without_empty_content),
    Dialect("no-null-content", r"content.{0,40}(null|none|required|string)", body=conversation.fill_content),
    Dialect("images-after-results", r"image.{0,60}(tool|output)|tool.{0,60}image", conversation.images_after_results),
    Dialect("no-system-role", rf"(system|developer).{{0,40}}({_UNKNOWN}|not enabled)|(support|role).{{0,12}}system",
            conversation.without_system_role),
    Dialect("reply-after-results", r"after.{0,12}tool|alternate", conversation.with_reply_after_results),
    Dialect("alternating-roles", r"alternate|consecutive|successive|first message|beginning", conversation.alternating),
    Dialect("user-last", r"prefill|last (role|message)|end with a user", conversation.ending_with_user),
    Dialect(NO_STOP, r"\bstop(_sequences)?\b", without_stop),
    Dialect("no-tools-when-none", r"tool.choice",
            lambda request: replace(request, tools=()) if request.tool_choice == "none" else request),
    Dialect("no-forced-call", r"tool.choice", _unforced),
    Dialect("no-single-call", r"parallel.tool", _parallel),
    Dialect(_SCHEMA_IN_PROMPT, r"response.format|json.schema|(text|output\w*)\.format|structured output|grammar",
            schema_in_prompt),
    Dialect("basic-schemas", r"schema|parameters|function.declarations", tools.with_basic_schemas),
    Dialect("no-reasoning", r"reasoning|thinking", conversation.without_reasoning),
)  # fmt: skip
