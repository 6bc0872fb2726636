"""What tokens cost: the user's own rates, or the list that ships in genai-prices. Nothing is fetched."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from harnesses.gateway.call import Tokens

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, Provider


@dataclass(frozen=True)
class Rates:
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float
    cache_write: float

    def cost(self, tokens: Tokens) -> float:
        fresh = tokens.input - tokens.cache_read - tokens.cache_write
        return (
            fresh * self.input
            + tokens.cache_read * self.cached
            + tokens.cache_write * self.cache_write
            + tokens.output * self.output
        ) / 1e6


@dataclass(frozen=True)
class Listing:
    """A model's entry in the price list, which knows of dearer long prompts and of prices that change by date."""

    seller: str
    model: str

    @classmethod
    def find(cls, model: str, *, seller: str | None = None, url: str | None = None) -> "Listing | None":
        """The entry of a model at a named seller or at an API's address."""
        try:
            provider, info = _look_up(model, seller, url)
        except LookupError:
            return None
        return cls(provider.id, model) if info.prices else None

    @property
    def context_window(self) -> int | None:
        return _look_up(self.model, self.seller, None)[1].context_window

    def cost(self, tokens: Tokens) -> float:
        from genai_prices import Usage

        provider, info = _look_up(self.model, self.seller, None)
        usage = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            cache_write_1h_tokens=tokens.cache_write_1h,
        )
        served = {"service_tier": tokens.service_tier, "speed": tokens.speed}
        context = {name: value for name, value in served.items() if value}
        return float(info.calc_price(usage, provider, price_context=context).total_price)


@cache
def _look_up(model: str, seller: str | None, url: str | None) -> "tuple[Provider, ModelInfo]":
    from genai_prices.data_snapshot import get_snapshot

    return get_snapshot().find_provider_model(model, None, seller, url)
