"""The one table of providers, and the reading of a model's options by it."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from harnesses.gateway.options import AnthropicOptions, LocalOptions, OpenAIOptions, Options
from tasks.errors import InputError, suggest
from tasks.spec import Spec


class ProviderEntry(NamedTuple):
    """Code is named by import path, so that a run loads only what its own models need."""

    options: type[Options]
    defaults: Mapping[str, Any]
    provider: str = "harnesses.gateway.providers.http:RemoteProvider"
    serve: str | None = None
    """A context manager that starts the model's server, and yields the settings that reach it."""

    @property
    def fields(self) -> dict[str, Any]:
        return {field.alias or name: field for name, field in self.options.model_fields.items()}


PROVIDERS = {
    "openai": ProviderEntry(OpenAIOptions, {}),
    # The Messages API has no default output limit of its own.
    "anthropic": ProviderEntry(AnthropicOptions, {"api": "anthropic", "max_tokens": 32_000}),
    "local": ProviderEntry(
        LocalOptions,
        {"temperature": 0.0, "max_tokens": 512, "context_window": 8192, "stall": math.inf},
        "harnesses.gateway.providers.local:LocalProvider",
        "harnesses.gateway.providers.local:serve",
    ),
}


def read_options(spec: Spec, provider: str) -> dict[str, Any]:
    """The provider's defaults, overlaid with the typed value of each option but `extra.*` and `header.*`."""
    entry = PROVIDERS[provider]
    given = {key: text for key, text in spec.options.items() if not key.startswith(("extra.", "header."))}
    try:
        return {**entry.defaults, **entry.options.model_validate(given).model_dump(exclude_unset=True)}
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
    if not (field := entry.fields.get(key)):
        raise InputError(f"{spec.name} has no option {key}. {_advice(key, entry)}")
    shown = f", not {given[key]!r}" if field.repr else ""  # The others may hold a key.
    raise InputError(f"{spec.name}: {key}= takes {field.description}{shown}.")


def _advice(key: str, entry: ProviderEntry) -> str:
    if others := [f"{name}/" for name, other in PROVIDERS.items() if key in other.fields]:
        return f"It is for {' and '.join(others)} models."
    if key in ("key", "api_key"):
        return "Put the key in an environment variable, and name that with key_env=."
    return f"{suggest(key, list(entry.fields))} A field of the provider's own is written extra.{key}=."
