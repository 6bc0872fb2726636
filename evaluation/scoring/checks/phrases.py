"""Finding a phrase however it is spelled: case, separators, plural, and the usual forms of numbers, dates and times."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from evaluation.scoring.checks.numbers import figures
from tasks.aliases import Span
from tasks.text import ALPHANUMERIC, FRACTION_SLASH, plain

_MONTHS = "january february march april may june july august september october november december"


def spans(text: str, aliases: Iterable[str]) -> Iterator[Span]:
    """Where any of the aliases stands in a text that is already `plain`."""
    for alias in aliases:
        if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", alias):
            yield from (figure.span for figure in figures(text) if float(alias) in figure.readings)
        else:
            yield from (match.span() for match in _pattern(alias).finditer(text))


def has(text: str, aliases: Iterable[str]) -> bool:
    return any(True for _ in spans(text, aliases))


def is_only(text: str, aliases: Iterable[str]) -> bool:
    """Whether an alias is all that the text says."""
    return any(not re.search(r"\w", text[:start] + text[end:]) for start, end in spans(text, aliases))


@lru_cache(maxsize=4096)
def _pattern(alias: str) -> re.Pattern[str]:
    # A unit may stand with or without a space: `24GB` is `24 GB`.
    words = re.split(r"(?<=\S)[\s_–-]+(?=\S)|(?<=\d)(?=[A-Za-z]{2})", plain(alias.removesuffix("*")) or alias)
    body = (
        _date(alias)
        or _time(alias)
        or r"[\s_–-]*".join("(?:&|and)" if w in ("&", "and") else _literal(w) for w in words)
    )
    if alias.endswith("*"):
        body += r"[^\W_]*"
    elif len(alias) > 2 and words[-1][-1].isalpha():
        body += "(?:e?s)?"
    before = f"(?<!{ALPHANUMERIC})" if re.match(ALPHANUMERIC, words[0]) else ""
    after = f"(?!{ALPHANUMERIC})" if re.match(ALPHANUMERIC, words[-1][-1]) or alias.endswith("*") else ""
    # Plan `A` is not the article.
    return re.compile(f"{before}(?:{body}){after}", re.IGNORECASE if len(alias) > 1 else 0)


def _literal(word: str) -> str:
    return re.sub(f"[/{FRACTION_SLASH}]", f"[/{FRACTION_SLASH}]", re.escape(word))


def _date(alias: str) -> str | None:
    try:
        day = date.fromisoformat(alias) if re.fullmatch(r"\d{4}-\d\d-\d\d", alias) else None
    except ValueError:
        return None
    if not day:
        return None
    d, m, year = f"0?{day.day}", f"0?{day.month}", f"(?:{day.year}|{day.year % 100:02})"
    name = _MONTHS.split()[day.month - 1]
    month, nth = rf"(?:{name}|{name[:4]}\.?|{name[:3]}\.?)", f"{d}(?:st|nd|rd|th)?"
    this_year = rf"(?:[\s,-]+{day.year}|(?![\s,-]+(?:19|20)\d\d))"
    forms = (
        rf"{day.year}[-/.]{m}[-/.]{d}(?:T[\d:.]+Z?)?",
        rf"(?:{d}[-/.]{m}|{m}[-/.]{d})[-/.]{year}",
        rf"(?:{nth}[\s.-]+(?:of\s)?{month}|{month}\s+{nth}){this_year}",
    )
    return "|".join(forms)


def _time(alias: str) -> str | None:
    if not (time := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", alias)):
        return None
    hour, minute = int(time[1]), time[2]
    half, other = ("p", "a") if hour > 11 else ("a", "p")
    minutes = f"(?:[:.]{minute})" + ("?" if minute == "00" else "")
    return (
        rf"(?<![:.])0?{hour % 12 or 12}{minutes}(?::00)?\s?{half}\.?m"
        rf"|(?<!\d:)0?{hour}[:h]{minute}(?::00)?(?!\s?{other}\.?m\b)"
    )
