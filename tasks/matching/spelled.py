"""Numbers that a reply spells out, beyond English whole numbers, rewritten as digits."""

import re

_LANGUAGES = {
    "de": "der|die|das|ist|sind|es|gibt|und",
    "fr": "le|la|les|est|sont|il|y|et",
    "es": "el|la|los|las|es|son|hay|y",
    "it": "il|la|sono|ci|di",
    "pt": "o|os|sao|são|ha|há",
    "nl": "het|de|zijn|er",
}
"""Those whose number words are read, each with its commonest words."""
_LONGEST_FOREIGN = 2_000
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5}
_COUNT = "|".join(_COUNTS)
_FRACTION = re.compile(
    rf"\b(?:(?P<whole>\d+|{_COUNT}) and )?(?P<top>{_COUNT})[ -](?P<part>{'|'.join(_PARTS)})s?\b"
    r"(?(whole)|(?=\W*$| of (?:the|them|it)\b|[.,]))|^half(?=\W*$)",
    re.IGNORECASE,
)
_ORDINAL = re.compile(r"\b(?:(?:twenty|thirty)[ -])?(?:first|second|third|[a-z]{3,9}th)\b", re.IGNORECASE)


def in_digits(text: str) -> str:
    from text_to_num import alpha2digit

    text = re.sub(rf"(?i)\b[a-z-]+ point(?: (?:zero|{_COUNT}))+\b", lambda m: alpha2digit(m[0], "en", 0), text)
    text = _FRACTION.sub(_fraction, text)
    text = re.sub(rf"(?i)\b({_COUNT}) dozen\b", lambda match: str(12 * _COUNTS[match[1].lower()]), text)
    text = re.sub(r"(?i)(?<![\d.])(\d+) (dollars?|euros?) and (\d\d) cents\b", r"\1.\3 \2", text)
    text = re.sub(r"(?<=\d)[万亿]", lambda match: "e4" if match[0] == "万" else "e8", text)
    if len(text) > _LONGEST_FOREIGN or re.search(r"\b(?:the|is|are|of|and|it|I)\b", text, re.IGNORECASE):
        return text
    for language, common in _LANGUAGES.items():
        if len(text.split()) == 1 or re.search(rf"\b(?:{common})\b", text, re.IGNORECASE):
            text = alpha2digit(text, language, 2)  # From 2 up, since `un` and `ein` are articles too.
    return text


def ordinals_in_digits(text: str) -> str:
    from text_to_num import alpha2digit

    return _ORDINAL.sub(lambda word: alpha2digit(word[0], "en", 0), text)


def _fraction(match: re.Match[str]) -> str:
    whole = f"{_COUNTS.get(match['whole'].lower(), match['whole'])} " if match["whole"] else ""
    return f"{whole}{_COUNTS[(match['top'] or 'a').lower()]}⁄{_PARTS[(match['part'] or 'half').lower()]}"
