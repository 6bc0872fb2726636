"""One model, as trials call it: retries, dialects, the clock, stop sequences and cost."""

import asyncio
import math
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pkgutil import resolve_name

from evaluation.messages import Message, Reasoning, Text, Usage
from harnesses.gateway import dialects
from harnesses.gateway.blame import CONTROL, Answer, Inquiry, Outage, Refusal
from harnesses.gateway.call import (
    CallGate,
    Clock,
    Completion,
    Form,
    MalformedCall,
    ModelUnusable,
    ProviderDown,
    Request,
    Tokens,
    Transient,
    Unexplained,
    estimated_tokens,
)
from harnesses.gateway.dialects.learnt import KnownDialects, StaleReasoning
from harnesses.gateway.dialects.table import NO_STOP, STALE_REASONING
from harnesses.gateway.providers import malformed
from harnesses.gateway.providers.base import Provider, Reply
from harnesses.gateway.registry import PROVIDERS
from harnesses.gateway.retries import GaveUp, Retries, paused
from harnesses.gateway.settings import ModelSettings

_LASTING = 16
"""An outage may stop the run once this many calls in a row have failed, and then one that began after them."""


def served(settings: ModelSettings) -> AbstractContextManager[ModelSettings]:
    """Start what the model needs, once for a run, and yield the settings that reach it from any worker."""
    serve = PROVIDERS[settings.provider].serve
    return resolve_name(serve)(settings) if serve else nullcontext(settings)


class Model:
    """One for each process. Making it imports an SDK, which takes seconds: do that before a trial's clock runs."""

    def __init__(
        self,
        settings: ModelSettings,
        gate: CallGate | None = None,
        spend: Callable[[float], None] | None = None,
        dialects: KnownDialects | None = None,
    ) -> None:
        """`spend` is told the cost of each request that has one, those of experiments too."""
        self.settings = settings
        self.dialects = dialects or KnownDialects()
        self._gate = gate
        self._spend = spend
        self._served = 0
        self._lost = 0
        self._had_outage = False
        self._provider: Provider = resolve_name(PROVIDERS[settings.provider].provider)(settings)
        self._stale = StaleReasoning()
        self._one_search = asyncio.Lock()
        self._usage(Tokens(0, 0))  # Loads the price list now, and not inside the first call.

    async def complete(self, request: Request, clock: Clock | None = None) -> Completion:
        """Raises `RequestRefused`, `ContextOverflow`, `ProviderDown` or `ModelUnusable`, with no key in their text."""
        lost_before = self._lost
        try:
            answer = await self._answer(self._stale.removed_from(request), clock)
            if answer.reply.model and not self.settings.routed:
                await self.dialects.answered_as(str(answer.reply.model))
        except ModelUnusable as error:
            raise ModelUnusable(f"{self.settings.label}: {error}") from None
        except GaveUp as failure:
            self._lost += 1
            said = f"{self.settings.label} {failure}"
            lasts = min(lost_before, self._lost) >= _LASTING and await self._is_down(clock)
            if lasts or isinstance(failure.last, Outage):
                raise ModelUnusable(f"{said} Even a minimal request fails. Resume when the server is back.") from None
            raise ProviderDown(said) from None
        message = _cut(dialects.read(answer.reply.message, request, answer.form), request.stop)
        return Completion(message, answer.usage, answer.seconds, tuple(dict.fromkeys(answer.reply.dropped)))

    async def aclose(self) -> None:
        await self._provider.aclose()

    async def _answer(self, request: Request, clock: Clock | None) -> Answer:
        retries, served_before = Retries(self.settings, clock), self._served

        async def send(request: Request, form: Form) -> Answer | Refusal:
            while True:
                try:
                    return await self._attempt(request, form, clock)
                except Transient as failure:
                    await retries.wait(failure, others_served=self._served > served_before)

        async def experiment(request: Request, form: Form) -> Answer | Refusal:
            if isinstance(outcome := await send(request, form), Answer):
                _charge(clock, -outcome.seconds)
            return outcome

        while True:
            outcome = await send(request, frozenset())
            if isinstance(outcome, Answer):
                if not (request.stop and self._stopped_while_thinking(request, outcome)):
                    return outcome
                _charge(clock, -outcome.seconds)
                self.dialects.learn(frozenset([NO_STOP]))
                continue
            try:
                answer = await self._inquire(Inquiry(request, self.settings, self.dialects, experiment), outcome, clock)
            except Transient as failure:
                self._had_outage = True
                await retries.wait(failure, others_served=False)
            else:
                if answer:
                    _charge(clock, answer.seconds)
                    return answer

    async def _inquire(self, inquiry: Inquiry, refusal: Refusal, clock: Clock | None) -> Answer | None:
        """Returns None if a dialect has been learnt meanwhile. The request is then to be sent again."""
        if self.dialects.form - refusal.form:
            return None
        outcome = await inquiry.follow_hints(refusal)
        if isinstance(outcome, Refusal):
            await inquiry.check_server(outcome, has_answered=self._served > 0)
            if self._had_outage:  # It may have ended between the refusal and the control.
                outcome = await inquiry.send(inquiry.request, outcome.form)
        if isinstance(outcome, Refusal):
            # Every trial meets a dialect at about the same time, and each search pays for a few replies.
            with paused(clock):
                await self._one_search.acquire()
            try:
                if self.dialects.form - outcome.form:
                    return None
                outcome = await inquiry.explain(outcome)
            finally:
                self._one_search.release()
        if STALE_REASONING in outcome.form:
            self._stale.add(inquiry.request)
        self.dialects.learn(outcome.form - {STALE_REASONING})
        return outcome

    async def _attempt(self, request: Request, form: Form, clock: Clock | None) -> Answer | Refusal:
        """One request, in the known dialects and those of `form`. Only an answer is charged to the clock."""
        if self._gate:
            with paused(clock):
                await self._gate.enter()
        form |= self.dialects.form  # After the gate, which brings word of what other workers have learnt.
        stall = self.settings.stall
        if clock and stall < math.inf:
            stall = clock.allow_silence(stall)
        started = time.monotonic()
        tokens, throttled, pace = 0, False, self.settings.pace
        try:
            try:
                with paused(clock if pace else None):
                    reply = await self._provider.complete(request, form, stall)
            except MalformedCall as error:
                reply = Reply(malformed.as_reply(error, request), None)
            usage = self._usage(reply.tokens) if reply.tokens else self._estimate(request, reply.message)
            tokens = usage.charged_tokens
            self._served, self._lost = self._served + 1, 0
            if self._spend and usage.charged_usd:
                self._spend(usage.charged_usd)
            if not pace:
                return Answer(form, reply, usage, time.monotonic() - started)
            seconds = pace.seconds(request, reply.message, usage, clock.exchanges if clock else [])
            _charge(clock, seconds)
            return Answer(form, reply, usage, seconds)
        except Exception as error:
            _charge(None if pace else clock, started - time.monotonic())
            throttled = isinstance(error, Transient) and error.throttled
            if isinstance(error, Unexplained | ModelUnusable):
                return Refusal(form, error)
            raise
        finally:
            if self._gate:
                self._gate.leave(tokens=tokens, throttled=throttled)

    async def _is_down(self, clock: Clock | None) -> bool:
        try:
            return isinstance(await self._attempt(CONTROL, frozenset(), clock), Refusal)
        except Transient:
            return True

    def _stopped_while_thinking(self, request: Request, answer: Answer) -> bool:
        """Some servers look for stop sequences in the reasoning too, where a model often rehearses its format."""
        message = answer.reply.message
        only_thought = bool(message.parts) and all(isinstance(part, Reasoning) for part in message.parts)
        if not only_thought or message.truncated or message.refused or NO_STOP in answer.form:
            return False
        return dialects.changes(NO_STOP, request, self.settings, answer.form)

    def _usage(self, tokens: Tokens) -> Usage:
        price = self.settings.price
        cost = price.cost(tokens) if price else None
        return Usage(1, tokens.input, tokens.cache_read, tokens.output, cost, cache_write_tokens=tokens.cache_write)

    def _estimate(self, request: Request, reply: Message) -> Usage:
        """For a call that came with no counts, so that limits on tokens and cost still hold."""
        thought = (Text(str(part.block)) if isinstance(part, Reasoning) else part for part in reply.parts)
        written = estimated_tokens(Request((replace(reply, parts=tuple(thought)),)))
        guess = self._usage(Tokens(estimated_tokens(request), written))
        unknown = Usage(calls=1, cost_usd=None, unmetered_calls=1)
        return replace(unknown, estimated_tokens=guess.charged_tokens, estimated_cost_usd=guess.charged_usd)


def _charge(clock: Clock | None, seconds: float) -> None:
    if clock:
        clock.adjust(seconds)


def _cut(message: Message, stop: tuple[str, ...]) -> Message:
    """End the reply at its first stop sequence, so that they work alike on providers that have none."""
    for index, part in enumerate(message.parts):
        if isinstance(part, Text) and (found := [end for end in stop if end and end in part.text]):
            first = min(found, key=part.text.index)
            text = part.text.partition(first)[0]
            kept = (*message.parts[:index], *([replace(part, text=text)] if text else []))
            return replace(message, parts=kept, truncated=False, stop_sequence=first)
    return message
