"""A model as the user names it: `PROVIDER/NAME[,key=value...]`."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import PurePath
from typing import Any, Literal

from evaluation.records.conditions import ModelEntry
from harnesses.gateway.options import extra_body, header_variables
from harnesses.gateway.pace import Pace
from harnesses.gateway.prices import Listing, Rates
from harnesses.gateway.registry import PROVIDERS, read_options
from mcp_tools.core.secrets import guard, hide_passwords, scrub
from tasks.errors import InputError, suggest
from tasks.spec import Spec

Api = Literal["chat", "responses", "anthropic"]

_IN_LABEL = ("api", "temperature", "top_p", "seed", "max_tokens", "reasoning", "thinking", "cache", "file", "quant")
_RECORDED = ("api", "top_p", "seed", "max_tokens", "reasoning", "thinking", "extra", "context_window", "quant")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """All that fixes a model. It holds no key, and can be sent to a worker. None leaves a choice to the provider."""

    provider: str
    name: str
    """As the provider knows it."""
    label: str
    api: Api = "chat"

    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None
    max_tokens: int | None = None
    reasoning: str | None = None
    thinking: str | int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Further fields for the body of every request."""
    cache: bool = True
    context_window: int | None = None
    price: Rates | Listing | None = None

    base_url: str | None = field(default=None, repr=False)
    key_env: str | None = None
    headers: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The environment variable that holds each further header."""
    bearer: bool = False
    """Whether a Messages server takes its key as OpenAI does. Only a dialect sets it."""
    routed: bool = False
    """Whether the user accepts replies from several models under this one name."""
    stream: bool = True
    retries: int = 7
    backoff: float = 0.5
    stall: float = 600
    rpm: int | None = None
    tpm: int | None = None
    """Requests and tokens in a minute, for the whole run."""

    file: str | None = None
    quant: str | None = None
    threads: int | None = None
    draft: bool | None = None
    weights: str | None = None
    """The hash of a local model's weights, once it is served."""
    pace: Pace | None = None
    """What its calls are charged by, once it is served."""
    calls_at_once: int = 1
    """How many calls a local model may be sent at a time. Serving it lowers that to what its server is good for."""

    @classmethod
    def parse(cls, spec: Spec) -> "ModelSettings":
        provider, name = _split(spec.name)
        values = read_options(spec, provider)
        values.setdefault("label", _label(spec))
        values["extra"], values["headers"] = extra_body(spec), header_variables(spec)
        values["price"], window = _price(spec.name, values)
        values.setdefault("context_window", window)
        if provider != "local" and "base_url" not in values:
            values.setdefault("key_env", f"{provider.upper()}_API_KEY")
        settings = cls(provider=provider, name=name, **values)
        if isinstance(settings.thinking, int) and settings.thinking >= (settings.max_tokens or 0):
            raise InputError(f"{spec.name}: thinking counts as output, so max_tokens= must be above thinking=.")
        if settings.api == "responses" and settings.seed is not None:
            raise InputError(f"{spec.name}: the Responses API takes no seed. Remove seed= or api=responses.")
        return settings

    @property
    def priced(self) -> bool:
        return self.price is not None

    @property
    def concurrency(self) -> int | None:
        """How many calls the model can take at once. None is as many as the provider allows."""
        return self.calls_at_once if self.provider == "local" else None

    def entry(self) -> ModelEntry:
        # A temperature of None is recorded too: readers ask for it first, and it says "the provider's own".
        recorded: dict[str, Any] = {"temperature": self.temperature}
        recorded |= {name: value for name in _RECORDED if (value := getattr(self, name)) not in (None, {})}
        if self.price is not None:
            recorded["price"] = asdict(self.price)
        if self.file is not None:
            recorded["file"] = PurePath(self.file).name
        if not self.cache:
            recorded["cache"] = False
        return ModelEntry(name=_without_path(f"{self.provider}/{self.name}"), settings=hide_passwords(recorded))

    @property
    def variables(self) -> tuple[str, ...]:
        """The environment variables that hold its key and its headers."""
        return (*filter(None, [self.key_env]), *self.headers.values())

    def check(self) -> None:
        self.key()
        self.header_values()

    def key(self) -> str | None:
        """The key from this process's environment, or None for a server that is given none."""
        return self._secret(self.key_env, "key") if self.key_env else None

    def header_values(self) -> dict[str, str]:
        return {name: self._secret(variable, f"{name} header") for name, variable in self.headers.items()}

    def _secret(self, variable: str, what: str) -> str:
        guard(variable)
        value = os.environ.get(variable, "").strip()
        if not value:
            raise InputError(f"{self.label} needs a {what}: set the environment variable {variable}.")
        if not (value.isascii() and value.isprintable()):
            raise InputError(f"{variable} holds a character that no {what} has. Copy the {what} again.")
        return value


def _split(full_name: str) -> tuple[str, str]:
    prefix, slash, name = full_name.partition("/")
    if prefix in PROVIDERS and name:
        return prefix, name
    hint = f"{suggest(prefix, list(PROVIDERS))} " if slash and name else ""
    raise InputError(
        f"{scrub(full_name)} is not a model's name. {hint}Write openai/NAME, anthropic/NAME or local/REPOSITORY, "
        "or openai/NAME,base_url=URL for any compatible server."
    )


def _without_path(full_name: str) -> str:
    provider, _, name = full_name.partition("/")
    is_path = name.startswith(("/", "~", ".")) or name.lower().endswith(".gguf")
    return f"local/{PurePath(name).name}" if provider == "local" and is_path else full_name


def _label(spec: Spec) -> str:
    """The name with the options that make it another model, so that two temperatures are two labels."""
    shown = {key: value for key, value in spec.options.items() if key in _IN_LABEL or key.startswith("extra.")}
    if "file" in shown:
        shown["file"] = PurePath(shown["file"]).name
    return str(Spec(_without_path(spec.name), hide_passwords(shown)))


def _price(full_name: str, values: dict[str, Any]) -> tuple[Rates | Listing | None, int | None]:
    """Take the price options out of `values`. Returns the price and the listed context window."""
    listing = _listing(full_name, values.pop("price_as", None), values.get("base_url"))
    window = listing.context_window if listing else None
    given = {part: values.pop(key) for part in Rates.__annotations__ if (key := f"{part}_price") in values}
    if not given:
        return listing or (Rates(0, 0, 0, 0) if full_name.startswith("local/") else None), window
    if not {"input", "output"} <= given.keys():
        raise InputError(f"{full_name}: give both input_price= and output_price=, in US dollars for a million tokens.")
    return Rates(**{"cached": given["input"], "cache_write": given["input"], **given}), window


def _listing(full_name: str, price_as: str | None, base_url: str | None) -> Listing | None:
    seller, _, name = (price_as or full_name).partition("/")
    if price_as:
        if listing := Listing.find(name, seller=seller):
            return listing
        raise InputError(
            f"{full_name}: the price list has no {price_as}. "
            "Write price_as=SELLER/MODEL, or give input_price= and output_price=."
        )
    # Behind a base_url the prefix names a wire format and no seller. The listed sellers all use TLS.
    if base_url:
        return Listing.find(name, url=base_url) if base_url.startswith("https:") else None
    if seller == "local":
        return None
    redirected = os.environ.get(f"{seller.upper()}_BASE_URL")
    return (Listing.find(name, url=redirected) if redirected else None) or Listing.find(name, seller=seller)
