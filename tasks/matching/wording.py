"""The wording around a value: where sentences end, and whether it is denied or offered beside another."""

import re
from collections.abc import Iterable

Span = tuple[int, int]

NEAR = 60
"""How many characters before a value can bear on it."""
OR = r"\bor\b|或"
HEDGE = rf"{OR}|\b(?:maybe|perhaps|possibly|otherwise|alternatively|(?:could|might|may) (?:also |well )?be)\b"
FULL_STOP = r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:vs|Mr|Ms|Dr|St|Mt|ca)\.)(?<!\b(?:e\.g|i\.e|Mrs)\.)(?<!\b[Aa]pprox\.)"
"""The place after a mark that may end a sentence."""
FUNCTION_WORDS = (
    "an?|the|this|that|these|those|it|its|he|she|his|her|they|their|them|we|our|you|your|i|my|there|here|what|which|who"
    "|when|where|why|how|and|or|nor|but|so|if|as|than|then|because|since|although|though|while|however|therefore|thus"
    "|of|in|on|at|to|for|from|by|with|without|after|before|about|per|out|up|down|over|under|between|is|are|was|were|be"
    "|been|has|have|had|do|does|did|will|would|can|could|should|might|must|not|no|yes|each|all|both|either|neither|some"
    "|many|much|more|less|also|only|just|now|maybe|perhaps|possibly|probably|exactly|respectively|total|left|remains?"
    "|otherwise|unless"
)

_DENIED = re.compile(
    r"(?:\bnot|n't|\bnever|\bwhether(?: \w+){0,3}"
    r"|\brather than|\binstead of|≠|不是)(?: be| an?| the| equal to)?[ $€£]*\Z",
    re.I,
)
_REJECTED = re.compile(
    r" (?:is|was|would be)(?: not (?:the answer|right|correct|it)|n't (?:right|correct)| wrong| incorrect)"
)


def content_words(text: str) -> set[str]:
    """Their first letters only, so that `costs` is `cost`."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower().replace("n't", ""))
    return {word.removesuffix("s")[:5] for word in words if not re.fullmatch(FUNCTION_WORDS, word)}


def is_asserted(text: str, span: Span) -> bool:
    return not (_DENIED.search(text, max(span[0] - NEAR, 0), span[0]) or _REJECTED.match(text, span[1]))


def overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def between(text: str, first: Span, second: Span) -> str | None:
    """What stands between two values, less their unit. None if the units differ: "90 minutes, or 1.5 hours"."""
    unit = re.compile(rf" ?(?!{HEDGE}|(?:and|to|but|though|if)\b)(%|°?[^\W\d]+\b)", re.IGNORECASE)
    one, other = unit.match(text, first[1], second[0]), unit.match(text, second[1])
    units = [match[1].lower().removesuffix("s") if match else None for match in (one, other)]
    if units[0] != units[1] and (all(units) or "%" in units):
        return None
    return text[one.end() if one else first[1] : second[0]]


def is_range(text: str, first: Span, gap: str) -> bool:
    lead = text[max(first[0] - NEAR, 0) : first[0]].lower()
    return gap in ("-", "–") or (gap == " to " and not lead.endswith("from ")) or lead.endswith("between ")
