"""What a document says of a label: which values stand with it, in a sentence, a list or a table.

A value that merely occurs somewhere proves nothing, since a document can list every plausible one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from evaluation.scoring.checks.outline import Outline, OutlineTable, Passage
from tasks.matching.mentions import Mention
from tasks.matching.phrases import has, spans
from tasks.matching.wording import FULL_STOP, Span, between, is_asserted, is_range, overlaps

Label = Sequence[Sequence[str]]


Finder = Callable[[str], list[Mention]]


@dataclass(frozen=True)
class Claim:
    mention: Mention
    direct: bool
    """Whether the label stands with the value itself, and not only in a heading above it."""
    wording: str
    """What is said, less the values. One wording with two values is a guess at both."""
    table: int | None = None
    hedged: bool = False


_CAPTION_WORDS = 10
_CARDS = 24
_MOST_MENTIONS = 100
"""A sentence with more values than this is a list of them."""
_LOOK_BACK = 500
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|They|Their|These|He|His|She|Her|There|The answer)\b")
_SENTENCE_END = re.compile(rf"{FULL_STOP}(?<!\b[ie][nx]cl\.)\s+(?=[A-Z(\"])")
_CONTRAST = r"not|than|versus|vs|compared|against|instead|ahead of|followed by|while|whereas|but|unlike"
_CLAUSE_END = re.compile(rf"[;,|•·](?!\d)|\s[–—/]\s|\band\b|(?=\b(?:{_CONTRAST})\b)", re.IGNORECASE)
_FULL_BREAK = re.compile(r";|(?:while|whereas|but)\b", re.IGNORECASE)
_CIRCUMSTANCE = re.compile(r"\b(?:for|in|across|over|among|after|since|all|the|these|our)\s$", re.IGNORECASE)
_CONTRASTS = re.compile(rf"\W*(?:{_CONTRAST})\b", re.IGNORECASE)
_ALTERNATIVES = re.compile(r"(?:[\s,;|]|(?<=\s)/|\b(?:or|maybe|perhaps|possibly|either)\b)*", re.IGNORECASE)
_LIST_GAP = re.compile(
    r"(?:[\s,;/|$€£]|\b(?:or|and|maybe|perhaps|possibly|USD|EUR|GBP|dollars|euros)\b)*", re.IGNORECASE
)
_NO_SUBJECT = re.compile(
    r"(?:\W|\b(?:and|an?|the|is|are|was|were|be|been|has|have|had|will|would|it|its|this|that|which|at|to|of|for|with|or|"
    r"about|around|approximately|roughly|exactly|just|only|now|still|therefore|comes?|came|stands?|stood|equals?|"
    r"costs?|makes?|leaves?|gives?|\w+ed|\w+ing|amounts?|totals?)\b)*+",
    re.IGNORECASE,
)


def claims(outline: Outline, label: Label, find: Finder) -> list[Claim]:
    """The values that the document gives for the label, with those that it only guesses at marked."""
    found: list[Claim] = []
    for number, block in enumerate(outline.blocks):
        if isinstance(block, OutlineTable):
            found += [replace(claim, table=number) for claim in _in_table(block, label, find)]
        else:
            found += _in_text(block.text, "", block.under, label, find)
            for side, caption in _captions(outline.blocks, number, label, find):
                found += _in_text(block.text, caption, block.under, label, find, f"side {side}")
    values: defaultdict[str, set[object]] = defaultdict(set)
    for claim in found:
        values[claim.wording].add(claim.mention.value)
    return [replace(claim, hedged=claim.hedged or len(values[claim.wording]) > 1) for claim in found]


def _in_table(table: OutlineTable, label: Label, find: Finder) -> Iterator[Claim]:
    header = table.rows[0]
    under = f"{table.under}\n{header[0]}"
    for row in table.rows:
        if not all(has("\n".join((under, *header, *row)), group) for group in label):
            continue
        for column, cell in enumerate(row):
            if not find(cell):
                continue
            above = header[column] if row is not header else ""
            keys = "\n".join((*row[:column], *row[column + 1 :], above))
            yield from _in_text(cell, keys, under, label, find, f"column {column}")


def _captions(
    blocks: Sequence[Passage | OutlineTable], at: int, label: Label, find: Finder
) -> Iterator[tuple[int, str]]:
    """A value on a line of its own, as on a dashboard's card, belongs with the line above it or the one below."""

    def line(number: int) -> str:
        block = blocks[number] if 0 <= number < len(blocks) else None
        return block.text if isinstance(block, Passage) else ""

    def is_value(text: str) -> bool:
        return len(found := find(text)) == 1 and len(_without(text, [found[0].span]).split()) <= 1

    def is_caption(text: str) -> bool:
        return 0 < len(text.split()) <= _CAPTION_WORDS and not _unlabelled(text, label, find)

    if not is_value(line(at)) or is_value(line(at - 1)) or is_value(line(at + 1)):
        return
    for side in (-1, 1):
        # Captions lie on this side if the last card in this direction has one there too.
        last = at
        while abs(last - at) < _CARDS and is_caption(line(last + side)) and is_value(line(last + 2 * side)):
            last += 2 * side
        if is_caption(line(last + side)):
            yield side, line(at + side)


def _in_text(text: str, keys: str, under: str, label: Label, find: Finder, place: str = "") -> Iterator[Claim]:
    """`keys` is said of all of the text, as a cell's row and column are."""
    earlier = ""
    for sentence in _SENTENCE_END.split(text):
        earlier = f"{earlier[-_LOOK_BACK:]} {sentence}" if _REFERS_BACK.match(sentence) else sentence
        context = f"{under}\n{earlier.removesuffix(sentence)}"
        if not all(has(f"{context}\n{keys}\n{sentence}", group) for group in label):
            continue
        mentions = [each for each in _unlabelled(sentence, label, find) if not _is_incidental(sentence, each)]
        guesses = set() if "respectively" in sentence else _guesses(sentence, mentions)
        ranked = [
            (sum(has(f"{keys}\n{scope}", group) for group in label), own)
            for scope, own, end in _clauses(sentence, mentions)
            if all(has(f"{context}\n{keys}\n{sentence[:end]}\n{scope}", group) for group in label)
        ]
        best = max((strength for strength, own in ranked if not all(m.is_doubtful for m in own)), default=0)
        # With no word of the label in its own clause, a value may still stand under it, unless another has it.
        if label and not best and any(has(sentence, group) for group in label):
            continue
        wording = re.sub(r"[\d.,\s]+", " ", f"{under}|{keys}|{_without(sentence, [m.span for m in mentions])}")
        chosen = {each for strength, own in ranked if strength == best for each in own if not each.is_doubtful}
        for order, mention in enumerate(mentions):
            if mention in chosen and is_asserted(sentence, mention.span):
                yield Claim(mention, bool(best) or not label, f"{wording}|{order}|{place}", hedged=mention in guesses)


def _unlabelled(text: str, label: Label, find: Finder) -> list[Mention]:
    """The mentions that are not part of the label, as the 12 of `Room 12` is."""
    if len(found := find(text)) > _MOST_MENTIONS:
        return []
    taken = [span for group in label for span in spans(text, group)]
    return [m for m in found if not overlaps(m.span, taken)]


def _is_incidental(sentence: str, mention: Mention) -> bool:
    """As the numbers are in "the total for 4 people in 2024", where they must not take the label for themselves."""
    start, end = mention.span
    is_year = re.fullmatch(r"(19|20)\d\d", sentence[start:end]) and not mention.right
    return bool((is_year or mention.is_doubtful) and _CIRCUMSTANCE.search(sentence, max(start - 10, 0), start))


def _clauses(sentence: str, mentions: list[Mention]) -> Iterator[tuple[str, list[Mention], int]]:
    """For each clause with a value: the words that speak of it, its values, and where it ends."""
    cuts = [] if "respectively" in sentence else _cuts(sentence, mentions)
    start, subject = 0, ""
    for end in [*cuts, len(sentence)]:
        own = [mention for mention in mentions if start <= mention.span[0] < end]
        if not own:
            continue  # Its words go to the next value: "The total, after refunds, was 900".
        if own[-1] is mentions[-1]:
            end = len(sentence)
        else:
            following = mentions[mentions.index(own[-1]) + 1].span[0]
            end = next((cut for cut in cuts if end <= cut <= following and _FULL_BREAK.match(sentence, cut)), end)
        lead = sentence[start : own[0].span[0]]
        if not subject or _CONTRASTS.match(lead) or not _NO_SUBJECT.fullmatch(re.split("[,)]", lead)[-1]):
            subject = lead
        # A clause with no subject of its own goes on with the last: "North sold 12 units and made 900".
        yield f"{subject}\n{sentence[start:end]}", own, end
        start = end


def _cuts(sentence: str, mentions: list[Mention]) -> list[int]:
    ends = (match.start() for match in _CLAUSE_END.finditer(sentence))
    cuts = {end for end in ends if not any(m.span[0] < end < m.span[1] for m in mentions)}
    # "North: 400 South: 500" has no comma, but each colon opens a new statement.
    for first, second in pairwise(mentions):
        between = sentence[first.span[1] : second.span[0]]
        if re.search(r"[A-Za-z].*:", between) and not any(first.span[1] <= cut <= second.span[0] for cut in cuts):
            cuts.add(first.span[1])
    return sorted(cuts)


def _guesses(sentence: str, mentions: list[Mention]) -> set[Mention]:
    """Values in a bare list of them: "12 or 13", "10 kg, 11 kg, 12 kg"."""
    guesses: set[Mention] = set()
    pairs = [(a, b, _gap(sentence, a, b)) for a, b in pairwise(mentions)]
    for listed, links in groupby(pairs, key=lambda pair: _LIST_GAP.fullmatch(pair[2]) is not None):
        run = list(links)
        members = {mention for first, second, _ in run for mention in (first, second)}
        rivals = {mention.value for mention in members if not mention.is_doubtful}
        offered = all(_ALTERNATIVES.fullmatch(gap) and gap.strip() for _, _, gap in run)
        if listed and (len({mention.value for mention in members}) > 2 or (len(rivals) > 1 and offered)):
            guesses |= members
    return guesses


def _gap(sentence: str, first: Mention, second: Mention) -> str:
    """What stands between two values, less a unit that both have. The two ends of a range count as alternatives."""
    gap = between(sentence, first.span, second.span) or sentence[first.span[1] : second.span[0]]
    return " or " if is_range(sentence, first.span, gap) else gap


def _without(text: str, taken: Iterable[Span]) -> str:
    for start, end in sorted(taken, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    return text
