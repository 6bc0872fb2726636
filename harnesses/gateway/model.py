"""One model, as trials call it: retries, the clock, stop sequences and cost."""

import asyncio
import random
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pkgutil import resolve_name

from evaluation.messages import Message, Text, Usage
from harnesses.gateway.call import (
    Clock,
    Completion,
    Gate,
    ModelUnusable,
    ProviderDown,
    Request,
    RequestRefused,
    Tokens,
    Transient,
)
from harnesses.gateway.fallbacks import Fallbacks
from harnesses.gateway.providers.base import Provider, Reply
from harnesses.gateway.registry import PROVIDERS
from harnesses.gateway.settings import ModelSettings

_LONGEST_BACKOFF = 60
_LONGEST_RETRY_AFTER = 600
_PATIENCE = 4
"""A provider that throttles a call while it serves others is busy and not down: the call's retries are multiplied."""
_jitter = random.SystemRandom()  # A harness may seed the shared one, and forked workers would draw alike.


def served(settings: ModelSettings) -> AbstractContextManager[ModelSettings]:
    """Start what the model needs, once for a run, and yield the settings that reach it from any worker."""
    serve = PROVIDERS[settings.provider].serve
    return resolve_name(serve)(settings) if serve else nullcontext(settings)


class Model:
    """One for each process. Making it imports an SDK, which takes seconds: do that before a trial's clock runs."""

    def __init__(
        self, settings: ModelSettings, gate: Gate | None = None, spend: Callable[[float], None] | None = None
    ) -> None:
        """`spend` is told the cost of each call that has one."""
        self.settings = settings
        self._gate = gate
        self._spend = spend
        self._served = 0
        self._provider: Provider = resolve_name(PROVIDERS[settings.provider].provider)(settings)
        self._fallbacks = Fallbacks()
        self._usage(Tokens(0, 0))  # Loads the price list now, and not inside the first call.

    async def complete(self, request: Request, clock: Clock | None = None) -> Completion:
        """Raises `RequestRefused`, `ContextOverflow`, `ProviderDown` or `ModelUnusable`, with no key in their text."""
        failures, served_before = 0, self._served
        while True:
            sent = self._fallbacks.apply(request)
            try:
                reply, usage, seconds = await self._attempt(sent, clock)
            except RequestRefused as refusal:
                if not self._fallbacks.learn(sent, refusal):
                    raise
            except ModelUnusable as error:
                raise ModelUnusable(f"{self.settings.label}: {error}") from None
            except Transient as failure:
                failures += 1
                retries = self.settings.retries
                if failure.throttled and self._served > served_before:
                    retries *= _PATIENCE
                if failures > retries or failure.retry_after > _LONGEST_RETRY_AFTER:
                    times = "once" if failures == 1 else f"{failures} times"
                    raise ProviderDown(f"{self.settings.label} failed {times}: {failure}") from None
                with clock.paused() if clock else nullcontext():
                    await asyncio.sleep(max(failure.retry_after, self._backoff(failures)))
            else:
                dropped = tuple(dict.fromkeys(sent.dropped + reply.dropped))
                return Completion(_cut(reply.message, request.stop), usage, seconds, dropped)

    async def aclose(self) -> None:
        await self._provider.aclose()

    async def _attempt(self, request: Request, clock: Clock | None) -> tuple[Reply, Usage, float]:
        if self._gate:
            with clock.paused() if clock else nullcontext():
                await self._gate.enter()
        started = time.monotonic()
        tokens, throttled = 0, False
        try:
            reply = await self._provider.complete(request)
            usage = self._usage(reply.tokens)
            tokens = usage.input_tokens + usage.output_tokens
            self._served += 1
            if self._spend and usage.cost_usd:
                self._spend(usage.cost_usd)
            return reply, usage, time.monotonic() - started
        except Transient as failure:
            throttled = failure.throttled
            if clock:
                clock.adjust(started - time.monotonic())
            raise
        finally:
            if self._gate:
                self._gate.leave(tokens=tokens, throttled=throttled)

    def _backoff(self, failures: int) -> float:
        doubled = self.settings.backoff * 2.0 ** min(failures - 1, 30)
        return min(doubled, _LONGEST_BACKOFF) * _jitter.uniform(0.5, 1)

    def _usage(self, tokens: Tokens | None) -> Usage:
        if tokens is None:
            return Usage(calls=1, cost_usd=None, unmetered_calls=1)
        price = self.settings.price
        return Usage(1, tokens.input, tokens.cache_read, tokens.output, price.cost(tokens) if price else None)


def _cut(message: Message, stop: tuple[str, ...]) -> Message:
    """End the reply at its first stop sequence, so that they work alike on providers that have none."""
    for index, part in enumerate(message.parts):
        if isinstance(part, Text) and (found := [part.text.index(end) for end in stop if end and end in part.text]):
            text = part.text[: min(found)]
            kept = (*message.parts[:index], *([replace(part, text=text)] if text else []))
            return replace(message, parts=kept, truncated=False)
    return message
