"""An answer as a series of statements, and which of them give its result. The cues are English."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from tasks.matching.wording import FULL_STOP
from tasks.text import plain

_cue = partial(re.compile, flags=re.IGNORECASE)

_BULLET = re.compile(r"\s*(?:[-+*•◦▪] +|\d{1,3}[.)] +(?=\S)|(?=\|))")
_SENTENCE_END = re.compile(
    rf"{FULL_STOP}(?!(?<=\bNo\.) \d)\s+(?![a-z\s])|(?<=[.!?]\*\*)\s+|(?<=[。！？])"
    r"|(?<=[,;]) (?=but (?:it|the \w+)(?: is|'s) (?!not))"
)
_LEADS_IN = _cue(r"\b(?:answers?|possibilities|options|candidates|alternatives)(?: is| are)?:?$")
_IS_SENTENCE = _cue(r"[.!?。]\W?$|[=≈]|^(?:[a-z']+ ){1,8}(?:is|are|was|be|costs?|pay|need|have|get|comes to|equals) ")
_DECLARES = _cue(r"\b(?:final |the |my |correct )answers? (?:is|are|would be|should be)\b|答案[是为]")
_LABELS = _cue(r"(?:^[#\s]*|\bfinal )(?:answer|答案) ?[:\n]|^#### (?=[-$]?\d[\d.,]*$)")
_CONCLUDES = _cue(
    r"^\W*(?:so|therefore|thus|hence|overall|altogether|finally|in (?:all|total|conclusion|summary)"
    r"|(?:[a-z]+ ){0,2}(?:total|sum|result|answer|conclusion|due))\b"
)
_RETRACTS = _cue(
    r"^\W*(?:wait|actually|correction|sorry|oops|no,|on second thought|but (?:it|the \w+)(?: is|'s))"
    r"|^(?:\w+,? )?(?:that|this|it)(?: is|'s| was) (?:wrong|incorrect|not (?:right|correct))"
    r"|\bI (?:mis\w+|made a mistake)"
)
_OFFERS_ANOTHER = _cue(
    r"^\W*(?:or|alternatively|otherwise|maybe|perhaps|possibly|another (?:possib|option|candidate)\w*"
    r"|other (?:possib|option|candidate)\w*)\b|\b(?:it|answer|this|that) (?:could|might|may) (?:also |well )?be\b"
)
_EXPLAINS = _cue(
    r"^\W*(?:here(?:'s| is| are) (?:how|why|(?:\w+[ -]){1,4}(?:breakdown|calculation|working|steps|reasoning|math))"
    r"|(?:\w+ ){0,2}(?:explanation|breakdown|calculations?|working|reasoning|steps|details|why) ?(?::|$)"
    r"|how I\b|let me explain|because\b|I (?:got|found|calculated|computed|worked|arrived at) (?:this|that|it)\b)"
)
_REMARKS = _cue(
    r"^\((?:[^()]|\([^()]*\))*\)\.?$|^\W*(?:(?:please )?note\b|assuming\b|(?:sources?|check|verification):"
    r"|(?:let(?: me|'s)|to|we can) (?:double-)?(?:check|verify)"
    r"|(?:this|that|it)(?: \w+)?(?:'s| is| was) (?:because|based on|calculated|computed|found|obtained|derived|made up)"
    r"|(?:this|that)(?: \w+)? (?:assumes|includes|excludes|covers|comes from|accounts for|does not|doesn't))"
)
_TENTATIVE = _cue(r"^(?:given|to|let|we have)\b|\b(?:first|initially|thought|consider\w*)\b")
_TOTALS = _cue(r"\b(?:in total|in all|altogether|the total)\b")
_NAMES = re.compile(r"\b(?:is|are|was) (?:in |the |an? )?[A-Z][\w ]{0,40}\W?$")
_COURTESY = _cue(
    r"\b(?:let me know|feel free|hope (?:this|that|it) helps|would you like|if you(?:'d)? (?:need|want|like))"
)
_MOST_REMARKS = 5
"""How many statements without a candidate may follow the result. After more, it was mentioned in passing."""
_BARE_WORDS = 4


@dataclass
class Statement:
    """A sentence, or a run of lines that are not sentences, such as a list or pasted text."""

    text: str
    typed: str
    """The text as it was typed, before `plain`."""
    listed: bool


def final_statements(answer: str, has_candidate: Callable[[str], bool], parts: int, *, numeric: bool) -> list[str]:
    """What may be taken for the result: the declared text, or else the closing one and one that the rest explains.

    A result of several parts may take as many statements.
    """
    found = _statements(answer)
    offers = [at for at, each in enumerate(found) if has_candidate(each.text) and not _COURTESY.search(each.text)]
    if declared := _last_declared(found, has_candidate, max(offers, default=0)):
        at, result = declared
        others = [each.text for each in found[at + 1 :] if _OFFERS_ANOTHER.search(each.text)]
        around = [found[near].text for near in offers if 0 < abs(near - at) < parts]
        return ["\n".join([" or ".join([result, *others]), *around])]
    if not offers:
        return []
    ends = [len(offers)] if len(found) - offers[-1] <= _MOST_REMARKS + 1 else []
    explained = (
        count
        for count, at in enumerate(offers, 1)
        if at + 1 < len(found)
        and (_REMARKS.search(found[at + 1].text) or (count <= parts and _leads(found, at, offers[-1], numeric)))
    )
    if (count := next(explained, 0)) and _is_upheld(found, offers[count - 1], offers[-1]):
        ends.append(count)
    return ["\n".join(found[at].text for at in offers[max(end - parts, 0) : end]) for end in ends]


def _last_declared(found: list[Statement], has_candidate: Callable[[str], bool], last: int) -> tuple[int, str] | None:
    declared = None
    for at, statement in enumerate(found):
        label = _LABELS.search(statement.text)
        if label and len(statement.text[label.end() :].split()) > _BARE_WORDS:
            declared = None  # The label opens a whole reply, which may have its own working.
        elif (result := _declared(statement)) and has_candidate(result):
            declared = at, result
        elif at <= last and _RETRACTS.search(statement.text):
            declared = None
    return declared


def _declared(statement: Statement) -> str | None:
    """What follows `the answer is`, `Answer:` or `\\boxed`."""
    if (box := statement.typed.find("\\boxed")) >= 0:
        return plain(statement.typed[statement.typed.rfind(" ", 0, box) + 1 :])
    marker = _DECLARES.search(statement.text) or _LABELS.search(statement.text)
    return statement.text[marker.end() :] if marker else None


def _leads(found: list[Statement], at: int, last: int, numeric: bool) -> bool:
    """Whether an opening statement gives the result first, and the reasons after it."""
    own, following = found[at], found[at + 1]
    if _EXPLAINS.search(following.text):
        return True
    if (
        own.listed
        or _TENTATIVE.search(own.text)
        or (len(following.text.split()) <= 2 and not following.listed and following.text[-1] != ":")
    ):
        return False
    is_bare = at == 0 and (len(own.text.split()) <= 2 or re.match(r"(?:Yes|No)\b", own.text))
    is_marked = re.search(r"\w.*\*\*[^*\n]*[^*:]\*\*(?!:)", own.typed[:500]) or _TOTALS.search(own.text)
    lists_details = (following.listed or following.text.endswith(":")) and found[last].listed
    # A name is often followed by a sentence or two about the thing, but a number by the next step of the sum.
    describes = not numeric and at == 0 and len(found) <= 3 and not _NAMES.search(found[last].text)
    return bool(is_bare or is_marked or lists_details or describes)


def _is_upheld(found: list[Statement], at: int, last: int) -> bool:
    """Whether what follows neither takes this statement back nor comes to another end."""
    ends_elsewhere = last > at and _CONCLUDES.search(found[last].text)
    return not ends_elsewhere and not any(_RETRACTS.search(each.text) for each in found[at + 1 :])


def _statements(answer: str) -> list[Statement]:
    groups: list[tuple[list[str], list[str], bool]] = []
    last, in_run, was_listed = "", False, False
    for typed, listed, new_paragraph in _sentences(answer):
        if not re.search(r"\w", text := plain(typed).strip()):
            continue
        fragment = not any(cue.search(text) for cue in (_IS_SENTENCE, _CONCLUDES, _EXPLAINS, _REMARKS))
        fragment = fragment or (listed and len(text.split()) <= 2 and not re.search(r"[=≈:]", text))
        fragment = fragment and not (new_paragraph and len(re.findall(r"[^\W\d]{2,}", text)) > 3)
        if last and (_OFFERS_ANOTHER.search(text) or _same_wording(last, text)) and not _LEADS_IN.search(last):
            groups[-1][0].append(f" or {text}")
        elif last and (_LEADS_IN.search(last) or (fragment and in_run and listed <= was_listed)):
            groups[-1][0].append(f"\n{text}")
        else:
            groups.append(([text], [], listed))
        groups[-1][1].append(typed)
        last, in_run, was_listed = text, fragment, listed
    return [Statement("".join(texts), "\n".join(typed), listed) for texts, typed, listed in groups]


def _sentences(answer: str) -> Iterator[tuple[str, bool, bool]]:
    """Each sentence, whether it is in a list or a table, and whether it opens a paragraph."""
    new_paragraph = numbered = False
    for line in answer.splitlines():
        # A numbered list starts at 1, so in `12. That is 3 times 4.` the number is the answer.
        numbered = numbered or bool(re.match(r"\s*1[.)] ", line))
        bullet = _BULLET.match(line) if numbered or not line.lstrip()[:1].isdigit() else None
        for sentence in _SENTENCE_END.split(line[bullet.end() if bullet else 0 :]):
            yield sentence, bool(bullet), new_paragraph
            new_paragraph = False
        new_paragraph = not line.strip()


def _same_wording(first: str, second: str) -> bool:
    """As in `It is 10. It is 11.`, which guesses twice. Two lines of arithmetic do not."""
    one, other = (re.sub(r"\d+(?:[.,]\d+)*", "0", text.rstrip(".")) for text in (first, second))
    return first != second and one == other and one.count("0") == 1
