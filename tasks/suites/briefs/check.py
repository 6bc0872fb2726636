"""Whether a reply gives a value as the answer to one numbered question.

This file is part of each task's hash, so any edit parts the suite from its stored runs.
"""

import re
from typing import Any

_ITEM = re.compile(r"(?<!\S)[*_(]*([1-4])[.):][*_]*(?=\s)")
_PASTED_ROW = re.compile(r"^.*(?:[,|] *[A-Z][a-z]+ *){2}(?:[,|] *[0-9]+ *){2}.*$", re.MULTILINE)
_MOST_NUMBERS = 6
"""A sum may show its working, but a list of guesses is no answer."""


def answers(deliverable: Any, question: int, value: str, rivals: list[str]) -> bool:
    """The last item of that number counts. A reply that numbers nothing is read whole: no two answers are alike."""
    whole, *numbered = _ITEM.split(_PASTED_ROW.sub("", deliverable.answer))
    items = dict(zip(numbered[::2], numbered[1::2], strict=True))
    item = _first_statement(items.get(str(question), "")) if items else whole
    words = set(re.findall(r"[^\W_]+(?:\.[0-9]*[1-9])?", item.casefold()))
    if value.isdigit() and sum(map(str.isdigit, words)) > _MOST_NUMBERS:
        return False
    return value.casefold() in words and words.isdisjoint(map(str.casefold, rivals))


def _first_statement(item: str) -> str:
    """The question may be said again before it, and remarks on the whole work may follow."""
    paragraphs = (paragraph.strip("*_ \n") for paragraph in item.split("\n\n"))
    return next((paragraph for paragraph in paragraphs if paragraph and paragraph[-1] not in "?:"), "")
