"""Probes that send one conversation at several lengths: token counts, the real window, and caching."""

import secrets
from typing import NamedTuple

from evaluation.messages import Message
from harnesses.gateway.call import Completion, ModelUnusable, ProviderDown, Request, RequestRefused
from harnesses.gateway.doctor.examination import Counts, Diagnosis, Examination, note, ok, spoils

# Short common words are one token each in every tokenizer, so the length is known before the server counts it.
_PAGE = (Message.user("the old man and his dog sat all day out " * 23), Message.assistant("Noted."))
_PAGE_TOKENS = 250
_SHORT = 2
"""Pages that fit any window."""
_MARGIN = 0.9
_CACHEABLE = 1024
"""Providers cache no shorter prompt."""
_WIDEN = (
    "Raise the server's window (Ollama: OLLAMA_CONTEXT_LENGTH=32768; llama-server: --ctx-size; vLLM: --max-model-len)"
)


class _Probe(NamedTuple):
    request: Request
    reply: Completion
    recalled: bool


async def _read(exam: Examination, pages: int) -> _Probe:
    """A new number at the start also keeps every cache out of the count."""
    number = str(1000 + secrets.randbelow(9000))
    first = Message.user(f"My ticket's number is {number}. Remember it."), Message.assistant("Noted.")
    request = Request((*first, *_PAGE * pages, Message.user("What is my ticket's number? Reply with only that.")))
    reply = await exam.ask(request)
    return _Probe(request, reply, number in reply.message.text)


async def token_counts(exam: Examination) -> Diagnosis:
    bare = (await _read(exam, 0)).reply.usage
    exam.longest, short, exam.recalls = await _read(exam, _SHORT)
    lost = "A run's tokens and cost are {}, and a cut prompt goes unseen."
    if bare.unmetered_calls or short.usage.unmetered_calls:
        return note(f"The server gives none. {lost.format('unknown, limits use an estimate')}", "Try stream=false.")
    for_each_page = (short.usage.input_tokens - bare.input_tokens) / _SHORT
    if for_each_page < _PAGE_TOKENS / 2:
        return note(
            f"They do not grow with the prompt. {lost.format('wrong, their limits do not hold')}", "Try stream=false."
        )
    exam.counts = Counts(bare.input_tokens, for_each_page)
    return ok("The server reports them, and they grow with the prompt.")


def sends_long_prompt(exam: Examination) -> bool:
    return exam.settings.provider != "local" and exam.probe_tokens // _PAGE_TOKENS > _SHORT


async def window(exam: Examination) -> Diagnosis:
    stated = exam.settings.context_window
    if exam.settings.provider == "local":
        return ok(f"{stated:,} tokens, as llama.cpp reports it. A longer prompt is refused, and never cut.")
    if not sends_long_prompt(exam):
        return note("Not tried.", "Raise --probe-tokens.")
    # Some servers count the longest reply against the window too.
    promised = int(_MARGIN * ((stated or 0) - (exam.settings.max_tokens or 0))) // _PAGE_TOKENS
    pages, refused = exam.probe_tokens // _PAGE_TOKENS, 0
    while pages > _SHORT:
        try:
            reading = await _read(exam, pages)
        except RequestRefused:
            refused, pages = pages, promised if _SHORT < promised < pages else pages // 2
            continue
        if cut := _cut(exam, pages, reading):
            return cut
        exam.longest = reading.request
        if not refused:
            return _taken_whole(exam, pages, reading)
        break
    taken, too_long = max(pages, _SHORT) * _PAGE_TOKENS, refused * _PAGE_TOKENS
    found = f"The server takes about {taken:,} tokens and refuses about {too_long:,}."
    if refused <= promised:
        return spoils(
            f"{found} Harnesses are told {stated:,}, and would overflow.", f"{_WIDEN}, or lower context_window=."
        )
    if stated:
        return ok(f"{found} Harnesses are told {stated:,}.")
    return note(f"{found} Harnesses are not told so.", f"{_WIDEN}, and give its size as context_window=.")


def _cut(exam: Examination, pages: int, reading: _Probe) -> Diagnosis | None:
    remedy = f"{_WIDEN}, and give its size as context_window=."
    if exam.counts:
        sent, counted = exam.counts.bare + pages * exam.counts.for_each_page, reading.reply.usage.input_tokens
        if counted < _MARGIN * sent:
            return spoils(f"The server cuts prompts silently: of about {sent:,.0f} tokens it read {counted:,}.", remedy)
    elif exam.recalls and not reading.recalled:
        return spoils(
            f"The server seems to cut prompts silently: the model repeats the start of a short one, and not of "
            f"about {pages * _PAGE_TOKENS:,} tokens.",
            remedy,
        )
    return None


def _taken_whole(exam: Examination, pages: int, reading: _Probe) -> Diagnosis:
    if not exam.counts and not reading.recalled:
        return note(
            f"The server took about {pages * _PAGE_TOKENS:,} tokens. With no token counts, and a model that does not "
            "repeat what it was told, a silent cut cannot be ruled out.",
            "Check the window in the server's own settings.",
        )
    length = reading.reply.usage.input_tokens if exam.counts else pages * _PAGE_TOKENS
    found = f"At least {length:,} tokens: a prompt of that length was read whole."
    if stated := exam.settings.context_window:
        return ok(f"{found} Harnesses are told {stated:,}.")
    return note(f"{found} Harnesses are not told the window, so each assumes its own.", "Give context_window=.")


async def caching(exam: Examination) -> Diagnosis:
    if not exam.longest or not exam.counts:
        return note("Not tried, since it shows only in token counts.")
    try:
        usage = (await exam.ask(exam.longest)).usage
    except (ModelUnusable, ProviderDown, RequestRefused) as error:
        return note(f"Not tried: {exam.words(error)}")
    if usage.cached_tokens:
        return ok(
            f"Of a prompt sent again, {usage.cached_tokens:,} of {usage.input_tokens:,} tokens came from a cache."
        )
    if not exam.settings.cache:
        return note("It is turned off.", "Remove cache=false.")
    if usage.input_tokens < _CACHEABLE:
        return note("None was reported, but the prompt was shorter than most providers cache.")
    return note(
        "None was reported for a prompt sent again, so every input token is counted at the full price.",
        "vLLM reports it with --enable-prompt-tokens-details. Ollama does not report it.",
    )
