"""The kinds of key, and which kind a key is where the task does not say."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Literal

from tasks.matching.dates import Moment, dates, times
from tasks.matching.lists import find_lists, items_of
from tasks.matching.mentions import (
    CODE,
    Mention,
    apart,
    find_codes,
    find_dates,
    find_numbers,
    find_phrases,
    find_restatement,
    find_times,
    find_truths,
)
from tasks.matching.quantities import StatedQuantity, quantities
from tasks.matching.spelled import in_digits, ordinals_in_digits
from tasks.matching.wording import Span
from tasks.text import plain

Kind = Literal["number", "choice", "yes-no", "date", "time", "list", "set", "code", "phrase"]


@dataclass(frozen=True)
class Key:
    aliases: Sequence[str]
    stated: Kind | None = None
    question: str = ""
    choices: Mapping[str, str] = field(default_factory=dict)

    def kind_of(self, alias: str) -> Kind:
        return "choice" if self.choices else self.stated or _likeliest_kind(_bare(alias), self.question)

    def parts(self) -> list["Key"]:
        """A date with its time is two values, which a reply may give apart. A table gives a bare date midnight."""
        alias = _bare(self.aliases[0])
        day, time = next(dates(alias), None), next(times(alias), None)
        if len(self.aliases) > 1 or self.choices or self.stated not in (None, "date") or not (day and time):
            return [self]
        found = [alias[slice(*day.span)], alias[slice(*time.span)]]
        if not re.fullmatch(r"[\s,TZ]*(?:at|on)?\s*", alias.replace(found[0], "").replace(found[1], "")):
            return [self]
        return [Key([each], None, self.question) for each in found[: 1 if found[1] == "00:00:00" else 2]]

    def is_all_of(self, reply: str) -> bool:
        return any(_bare(reply).casefold() == _bare(alias).casefold() for alias in self.aliases)

    def finder(self) -> Callable[[str], list[Mention]]:
        """Where mentions overlap, a right one counts, or else the longest."""
        kinds = [(_bare(alias), self.kind_of(alias)) for alias in self.aliases]
        # `12,5` is a list of two, or has a decimal comma.
        kinds += [(alias, "number") for alias, _ in kinds if not self.stated and re.fullmatch(r"\d+,\d\d?", alias)]

        def find(text: str) -> list[Mention]:
            found = (mention for alias, kind in kinds for mention in self._mentions(text, alias, kind))
            return apart(sorted(found, key=lambda each: (not each.right, each.span[0] - each.span[1])))

        return find

    def _mentions(self, text: str, alias: str, kind: Kind) -> Iterable[Mention]:
        found = list(_choices(text, alias, self) if kind == "choice" else _FINDERS[kind](text, alias))
        return found if found or kind != "yes-no" else find_restatement(text, alias, self.question)

    def respelled(self, text: str) -> str:
        """With digits for the numbers that it spells out, where the key has use for them."""
        kind = self.kind_of(self.aliases[0])
        if kind == "date" or re.fullmatch(r"\d+(?:st|nd|rd|th)", self.aliases[0]):
            return ordinals_in_digits(text)
        return in_digits(text) if kind == "number" else text

    def unreadable(self) -> str | None:
        """An alias that is no value of the key's kind, so that no answer could pass."""
        return next((each for each in self.aliases if not any(m.right for m in self.finder()(_bare(each)))), None)


_IS_PROSE = re.compile(r"^(?:Yes|No)$|^(?:but|not|or|so|if) |\b(?:is|are|was|were|you|it)\b|(?:\S+ ){4}")
_ASKS_ORDER = re.compile(
    r"\b(?:(?<!any )order(?:ed)?(?! to\b)|sort\w*|rank\w*|sequence|alphabeti\w+|chronologi\w+)\b", re.I
)


@lru_cache(maxsize=256)
def _bare(alias: str) -> str:
    """Without the full stop or quotation marks round a key."""
    return re.sub(r"""^["'](.+)["']$""", r"\1", re.sub(r"(?<=[\w%)])[.!。]$", "", plain(alias).strip()))


@lru_cache(maxsize=256)
def _likeliest_kind(alias: str, question: str) -> Kind:
    if alias.lower() in ("yes", "no", "true", "false"):
        return "yes-no"
    if re.fullmatch(r"[A-Z]|\([A-Za-z]\)|[A-Za-z]\)", alias):
        return "choice"
    if _whole(dates(alias), alias):
        return "date"
    if _whole(times(alias), alias):
        return "time"
    is_name = re.match(r"0\d|\d+ [A-Z][a-z]{3}|[a-zA-Z]+[ -](?![a-z]+$)|\d+,\d\d?$|\(", alias)
    if not is_name and _whole(quantities(alias), alias):
        return "number"
    if re.search(r"[,;]", alias) and len(items := items_of(alias)) > 1 and not any(map(_IS_PROSE.search, items)):
        return "list" if alias.startswith("(") or _ASKS_ORDER.search(question) else "set"
    return "code" if re.fullmatch(f"[A-Z]{{2,3}}|{CODE}", alias) else "phrase"


def _whole(found: Iterable[Moment | StatedQuantity], text: str) -> bool:
    return any(each.span == (0, len(text)) for each in found)


_LETTER = re.compile(
    r"""(?<![A-Za-z\d°'^_-])(?<![A-Z]\.)(?<!\d\ )(?<![Vv]itamin\ )[A-Z](?![A-Za-z\d'+\#^_]|-\w|\.[A-Za-z]|\ ?=)
    | (?<!\w\()(?<![^\s(])[a-z](?=\)) | (?:^|(?<=:\ )|(?<=\bis\ )|(?<=ption\ ))[a-z](?=\W*$|\.\ )""",
    re.VERBOSE,
)
_AFTER_LETTER_AS_NOUN = (
    r"(?:is|was|and|or|because|since|as|would|does|has|seems|looks|fits|fails|matches|best|correctly)\b"
)


def _choices(text: str, alias: str, key: Key) -> Iterator[Mention]:
    wanted = alias.strip("()").upper()
    found = [
        Mention(span, letter, letter == wanted)
        for letter, choice in key.choices.items()
        for span in _choice_spans(text, _bare(choice))
    ]
    for match in _LETTER.finditer(text):
        start, end = match.span()
        letter, before, after = match[0].upper(), text[max(start - 3, 0) : start], text[end : end + 20]
        is_word = letter == "I" or (letter == "A" and re.search(r"(?:^|[.:\n])\W*$", before))
        if is_word and re.match(rf" (?!{_AFTER_LETTER_AS_NOUN if letter == 'A' else '(?:is|or)'})[a-z\d]", after):
            continue
        if re.match(r"A: [A-Z]\W*$", text[start:]):
            continue  # It stands for "Answer".
        if letter in key.choices or (not key.choices and letter <= max(wanted, "J")):
            found.append(Mention(match.span(), letter, letter == wanted, "letter"))
    # "New York City" is no mention of the choice "York".
    yield from apart(sorted(found, key=lambda each: each.span[0] - each.span[1]))


def _choice_spans(text: str, choice: str) -> Iterator[Span]:
    if (kind := _likeliest_kind(choice, "")) == "choice":
        return
    for mention in _FINDERS["phrase" if kind in ("list", "set") else kind](text, choice):
        if mention.right:
            yield mention.span


_FINDERS: dict[Kind, Callable[[str, str], Iterator[Mention]]] = {
    "number": find_numbers,
    "yes-no": find_truths,
    "date": find_dates,
    "time": find_times,
    "list": partial(find_lists, ordered=True),
    "set": find_lists,
    "code": find_codes,
    "phrase": find_phrases,
}
