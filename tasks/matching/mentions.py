"""For each kind of key, the values of that kind which a clause mentions, right or wrong."""

import re
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import NamedTuple

from tasks.matching import cues
from tasks.matching.dates import dates, is_same_day, times
from tasks.matching.numbers import UNIT
from tasks.matching.phrases import spans
from tasks.matching.quantities import is_same, quantities
from tasks.matching.wording import FUNCTION_WORDS, Span, content_words, overlaps

CODE = r"(?=[\w-]{0,40}\d)[A-Za-z\d]++(?:[-_][A-Za-z\d]++|\.\d++)*"
_MOST_MENTIONS = 200
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?![.,]?\d)")
_NONE = re.compile(r"\bnone\b|(?<=there are )no\b|(?<=there were )no\b", re.IGNORECASE)
_TRUTHS = dict.fromkeys(("yes", "yep", "yeah", "yup", "ja", "oui", "si", "sim", "да", "true"), True)
_TRUTHS |= dict.fromkeys(("no", "nope", "nein", "non", "nao", "нет", "false"), False)


class Mention(NamedTuple):
    span: Span
    value: Hashable
    right: bool
    unit: str = ""
    is_doubtful: bool = False
    """Whether it may be something else than a value of the key's kind, as a year beside a count may."""


def apart(mentions: Sequence[Mention]) -> list[Mention]:
    """Those that overlap no earlier one, in the order of the text."""
    kept: list[Mention] = []
    for mention in mentions:
        if len(kept) < _MOST_MENTIONS and not overlaps(mention.span, (each.span for each in kept)):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.span)


def find_numbers(text: str, alias: str) -> Iterator[Mention]:
    if not (key := next(iter(quantities(alias)), None)):
        return
    key_is_year = _YEAR.fullmatch(alias) is not None
    calendar = [moment.span for moment in dates(text)]
    for start, end in calendar if key_is_year else ():
        if year := _YEAR.search(text, start, end):
            yield Mention((start, end), float(year[0]), year[0] == alias)
    found = [
        each for each in quantities(text) if not overlaps(each.span, calendar) and not _is_pronoun(text, each.span)
    ]
    has_own_unit = any(each.unit == key.unit for each in found)
    for each in found:
        right = is_same(each, key)
        is_unlike = bool(_YEAR.match(text, each.span[0])) != key_is_year or each.unit == "%" != key.unit
        is_unlike = is_unlike or text[slice(*each.span)].lower() == "one"
        is_unlike = is_unlike or cues.IS_DIFFERENCE.match(text, each.span[1]) is not None
        other_unit = bool(key.unit and each.unit and each.unit != key.unit) and (has_own_unit or not right)
        yield Mention(each.span, each.readings[0], right, each.unit, other_unit or (is_unlike and not right))
    if key.value == 0:
        yield from (Mention(match.span(), 0.0, True) for match in _NONE.finditer(text))


def _is_pronoun(text: str, span: Span) -> bool:
    """As in "a hard one" and "one of them"."""
    before, rest = text[max(span[0] - 30, 0) : span[0]].lower(), text[span[0] : span[0] + 12].lower()
    is_headed = re.search(r"\b(?:the|an?|this|that|which|no|each|any)(?: (?!is|was)\w+)? \Z", before)
    return rest.startswith("one") and bool(
        is_headed or re.match(r"one (?:of|might|may|could|can|would|moment)\b", rest)
    )


def find_dates(text: str, alias: str) -> Iterator[Mention]:
    for each in dates(text):
        yield Mention(each.span, each.readings[0], any(is_same_day(each, key) for key in dates(alias)))
        # The other day of "May 5 or 6" and "5 to 7 May" has no month of its own.
        (start, end), joint = each.span, r"(?: or | to | and | ?[-–] ?)"
        later = re.compile(rf"{joint}(\d\d?)\b(?! ?[a-z:])").match(text, end)
        if day := later or re.compile(rf"(?<![\d/-])(\d\d?)(?:th)?{joint}\Z").search(text, max(start - 10, 0), start):
            yield Mention(day.span(1), day[1], False)


def find_times(text: str, alias: str) -> Iterator[Mention]:
    # A key such as `10:15` is on the 24-hour clock, and one such as `5:30` may not be.
    wanted = {reading for key in times(alias) for reading in key.readings[: 1 if alias[:2].isdigit() else 2]}
    for each in times(text):
        yield Mention(each.span, each.readings[0], not wanted.isdisjoint(each.readings))


_YES_OR_NO = re.compile(
    rf"""(?:(?P<negated>\bnot|n't)\ )?(?<!for\ a\ )\b(?P<word>{"|".join(_TRUTHS)}|(?:in)?correct|^[yn]$)\b
        (?=\ ?(?:$|[^\w\s'/-]|[-/](?!\w))(?!\ ?\d) | [,:!]
          |\ (?:it|I|you|we|they|he|she|there|the|this|that|or|and|but|because|since|as)\b
          | (?:(?<=true)|(?<=false))\ (?:for|in|here|according)\b)
    | ^\W*(?:(?:un)?fortunately|absolutely|definitely|certainly|of\ course|I(?:'m|\ am)\ afraid(?=\ not)
            |(?:it|they|you|he|she)\ (?:is|are|does|do|did|can|will|was|has)) (?P<short>\ ?not|n't|'t)?(?=[.!,]|$)
          (?!,\ (?:no|yes)\b)
    | ^(?P<chinese>是的?|对|不是?|否|はい|いいえ)(?=\W|$)""",
    re.IGNORECASE | re.VERBOSE,
)


def find_truths(text: str, alias: str) -> Iterator[Mention]:
    """`true` and `correct` are doubtful beside a key of yes or no, since they may speak of something else."""
    wanted, is_verdict = _TRUTHS.get(alias.lower()), alias.lower() in ("true", "false")
    for match in _YES_OR_NO.finditer(text):
        if word := (match["word"] or "").lower():
            value = _TRUTHS.get(word, word in ("correct", "y")) != bool(match["negated"])
        else:
            value = not match["short"] and not (match["chinese"] or "").startswith(("不", "否", "い"))
        is_doubtful = not word or (word in ("true", "false", "correct", "incorrect")) != is_verdict
        yield Mention(match.span(), value, value == wanted, is_doubtful=is_doubtful)


def find_restatement(text: str, alias: str, question: str) -> Iterator[Mention]:
    """To "does the sofa fit?", "the sofa does not fit" is no."""
    asked = re.search(r"(?i)(?:^|[.:] |\n)((?:is|are|was|were|does|do|did|can|will|has|have) [^.?\n]+)\?", question)
    if asked and not cues.NEGATIVE_QUESTION.search(asked[1]) and not re.search(r"(?i)\?|\b(?:if|whether|may)", text):
        said, words = content_words(text) - {"canno"}, content_words(asked[1])
        if said and said <= words and 2 * len(said) >= len(words):
            value = not re.search(r"(?i)\b(?:no|(?:can)?not|never)\b|n't", text)
            yield Mention((0, len(text.rstrip("."))), value, value == _TRUTHS.get(alias.lower()), is_doubtful=True)


def find_codes(text: str, alias: str) -> Iterator[Mention]:
    """Its rivals have its shape: `INV-0043` for `INV-0042`."""
    for start, end in () if alias.isdigit() else spans(text, [alias], literal=alias.isalpha()):
        is_word = alias.isalpha() and text[start:end] != alias and text.strip(".") != alias.lower()
        if not is_word and not re.match(r"[-_]\w", text[end:]) and not re.search(r"\w[-_]\Z", text[:start]):
            yield Mention((start, end), alias.lower(), True)
    if re.fullmatch(r"[\w.-]+", alias):
        shape = "[A-Z]{2,3}" if alias.isalpha() else CODE
        for match in re.finditer(rf"(?<![A-Za-z\d_-]){shape}(?![A-Za-z\d]|[.,]\d)", text):
            same = re.sub(r"^v(?=\d+\.)|[-_]", "", match[0]).lower() == re.sub(r"[-_]", "", alias).lower()
            is_unlike = bool(re.search("[A-Za-z]", match[0])) != bool(re.search("[A-Za-z]", alias))
            is_unlike = (
                is_unlike or abs(len(match[0]) - len(alias)) > 2 or re.fullmatch(rf"\d+{UNIT}", match[0]) is not None
            )
            yield Mention(match.span(), match[0].lower(), same, is_doubtful=is_unlike and not same)


_NAME = re.compile(
    rf"\b(?!(?i:{FUNCTION_WORDS}|answer|final|option|based|according|note|sorry|wait|actually|step|sure|okay|ok)\b)"
    r"[A-Z][^\W\d_]+(?:[ -](?:[A-Z]\. )?[A-Z][^\W\d_]+){0,4}"
)
_WORDS = rf"(?!(?:{FUNCTION_WORDS}|\w+ly)\b)[^\W\d_]+(?:[ -](?!(?:{FUNCTION_WORDS})\b)[^\W\d_]+){{0,2}}"
_WORDS_ANYWHERE = re.compile(rf"\b{_WORDS}", re.IGNORECASE)
_ITEM = rf"(?!\w+ing (?!and|or)\w)\b{_WORDS}"
_SERIES = re.compile(rf"{_ITEM}(?:(?:, {_ITEM}){{1,20}}(?:,? (?:and|or) |, ){_ITEM}| ?/ ?{_ITEM})", re.IGNORECASE)
_COMPLEMENT = re.compile(rf"(?:\b(?:is|are|was|be|meant?)|'s|:)(?: actually| really| an?| the)* ({_WORDS})\W*$", re.I)
_OFFERED = re.compile(
    rf"({_WORDS})(?=,? or\b)|\b(?:or|maybe|perhaps|possibly)(?: maybe| perhaps| possibly| an?| the)* ({_WORDS})", re.I
)
_GOES_ON = (re.compile(r"(?:_|-(?=[A-Z]))\w+"), re.compile(r" ?[-+*/^] ?\w+"))
"""What makes another name, or another formula, of the key."""
_OTHER_PLACE = re.compile(
    r"\b(?:New|North|South|East|West|(?:North|South|East|West)ern|Upper|Lower)[ -]\Z|\b(?:non|anti)-\Z|\w+_\Z"
)


def find_phrases(text: str, alias: str) -> Iterator[Mention]:
    """What could rival a phrase is not known. Names may, and so may words that stand where an answer would."""
    stem = re.sub(r"^(?:the|an?) (?=\w{3})", "", alias, flags=re.IGNORECASE)
    # An abbreviation's stop and a comma may be there or not, on either side.
    loose = re.sub(r"(?<=[A-Za-z])[.,](?= )", "", stem)
    unpunctuated = re.sub(r"(?<=\b[A-Z])\.(?= )|(?<=\b[A-Z][a-z])\.(?= )", " ", text)
    own = {*spans(text, [stem, loose], literal=stem.endswith("*")), *spans(unpunctuated, [loose] * (" " in loose))}
    for start, end in own:
        if other := _OTHER_PLACE.search(text, max(start - 10, 0), start):
            yield Mention((other.start(), end), text[other.start() : end].lower(), False)
        elif more := _GOES_ON[bool(re.search(r"[+^=*]", stem))].match(text, end):
            yield Mention((start, more.end()), text[start : more.end()].lower(), False)
        else:
            # A first name or a title belongs to it: "Albert Einstein".
            lead = re.search(r"(?:\b[A-Z][\w.]* ){1,3}\Z", text[max(start - 40, 0) : start])
            is_name = lead and text[start].isupper() and _NAME.match(lead[0])
            yield Mention((start - len(lead[0]) if lead and is_name else start, end), stem.lower(), True)
    is_named = stem[:1].isupper() or any(text[start].isupper() and start for start, _ in own)
    for name in _NAME.finditer(text):
        # Any word that opens a sentence has a capital.
        opens = not re.search(r"\w", text[: name.start()]) and " " not in name[0]
        stands = not opens or re.match(r"[^\w:]*$|, [A-Z]| (?:is|was|has|had|or|and|won)\b", text[name.end() :][:20])
        if stands and (is_named or len(text.split()) <= 3) and not text.startswith(":", name.end()):
            yield Mention(name.span(), name[0].lower(), False, is_doubtful=not is_named)
    for match in _OFFERED.finditer(text) if own else ():
        yield Mention(match.span(match.lastindex or 0), match[match.lastindex or 0].lower(), False)
    for match in re.finditer(r"(?<=或)\w+|\w{1,4}(?=或)", text) if own else ():
        yield Mention(match.span(), match[0], False)
    if complement := _COMPLEMENT.search(text, max(len(text) - 100, 0)):
        yield Mention(complement.span(1), complement[1].lower(), False, is_doubtful=True)
    yield from _fellow_items(text, own)


def _fellow_items(text: str, own: Collection[Span]) -> Iterator[Mention]:
    """What is listed with the key: on other lines, or in a series of words."""
    if "\n" in text:
        unremarked = re.sub(r"\([^()\n]*\)", lambda remark: " " * len(remark[0]), text)
        lines = (line.span() for line in re.finditer(r".+", text) if not overlaps(line.span(), own))
        others = [item for line in lines if (item := _WORDS_ANYWHERE.search(unremarked, *line))]
    else:
        series = (each.span() for each in _SERIES.finditer(text) if overlaps(each.span(), own))
        others = [item for span in series for item in _WORDS_ANYWHERE.finditer(text, *span)]
    yield from (Mention(item.span(), item[0].lower(), False) for item in others if own)
