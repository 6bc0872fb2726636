"""The lists that a clause mentions, for a key that is one."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from tasks.matching import cues
from tasks.matching.mentions import Mention, apart
from tasks.matching.phrases import spans
from tasks.matching.wording import FUNCTION_WORDS, Span

_ITEM_END = r"\s*(?:(?:[,;\n、]|->|→| > )\s*(?:and |& )?| and | & )\s*"


def items_of(alias: str) -> list[str]:
    inner = re.sub(r"^[\[({](.*)[\])}]$", r"\1", alias)
    separator = ";" if ";" in inner else r",(?!\d{3}\b)" if ", " in inner else ","
    items = [each.strip(" \"'") for each in re.split(separator, inner)]
    items[-1:] = re.split(r"^and | and " if len(items) > 1 else "^and ", items[-1])
    return list(filter(None, items))


def find_lists(text: str, alias: str, *, ordered: bool = False) -> Iterator[Mention]:
    """Each run of the key's items, with whatever else is listed among or beside them."""
    items = items_of(alias)
    # Same-length replacements keep every place: remarks go, and a comma between numbers parts them.
    text = re.sub(
        r"(?<=\w )\([^()]*\)" if not re.search(r"\b(?:is|are) \(", text) else "$^", lambda m: " " * len(m[0]), text
    )
    if not any("," in item for item in items):
        text = re.sub(
            r"(?<=\d)[, ](?=-?\d)" if all(re.fullmatch(r"[-\d.]+", i) for i in items) else r"(?<=\d),(?=\d)", ";", text
        )
    found = [Mention(span, item.lower(), True) for item in items for span in _item_spans(text, item)]
    own = apart(sorted(found, key=lambda each: each.span[0] - each.span[1]))
    own = [each for each in own if not cues.DENIED.search(text, max(each.span[0] - 30, 0), each.span[0])]
    if not own:
        return
    start, end = own[0].span[0], own[-1].span[1]
    gaps = [text[one.span[1] : other.span[0]] for one, other in pairwise(own)]
    has_more = any(re.search(r"\bor\b", gap) or any(map(_is_item, re.split(_ITEM_END, gap)[1:-1])) for gap in gaps)
    before, after = re.split(_ITEM_END, text[:start]), re.split(rf"{_ITEM_END}| or ", text[end:])
    if len(before) > 1 and len(before[-1].split()) <= 1:
        has_more = has_more or _is_item(re.split(r":|\b(?:are|is|were|includes?)\b", before[-2])[-1])
    if len(after) > 1 and ("\n" in text or not re.search(r"\w", after[0])):
        has_more = has_more or _is_item(after[1] if "\n" in text else " ".join(after[1].split()[:2]))
    said, wanted = [each.value for each in own], [item.lower() for item in items]
    # An item may be named again in passing, unless the key itself counts repeats.
    count = set if len(set(wanted)) == len(wanted) else Counter
    is_same_list = said == wanted if ordered else count(said) == count(wanted)
    span = (0, len(text)) if has_more else (start, end)
    yield Mention(span, (*said, has_more), is_same_list and not has_more, is_doubtful=len(own) == 1 and not has_more)


def _item_spans(text: str, item: str) -> Iterator[Span]:
    if "/" in item:  # In a list, 2/4 and 1/2 are two items.
        return (match.span() for match in re.finditer(rf"(?<![\w/]){re.escape(item)}(?![\w/])", text, re.IGNORECASE))
    return spans(text, [item], literal=len(item) == 1 and item.isalpha())


def _is_item(text: str) -> bool:
    words = re.findall(r"[\w']+", re.sub(r"^\W*(?:an?|the|also|maybe|perhaps|possibly) (?=\w)|[:–—].*| - .*", "", text))
    if len(words) == 1 and len(words[0]) == 1:
        return True
    return 0 < len(words) <= 3 and not re.fullmatch(
        rf"{FUNCTION_WORDS}|[a-z]{{4,}}(?:ly|ed|ing)|sure|ok", words[0], re.I
    )
