"""What one clause offers as the answer, and how firmly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from tasks.matching import cues
from tasks.matching.clauses import Clause
from tasks.matching.kinds import Kind
from tasks.matching.mentions import Mention
from tasks.matching.wording import HEDGE, NEAR, content_words, is_range, overlaps


class Firmness(IntEnum):
    PASSING = 0
    """In a comparison, or a report of what someone thought. It is no answer, even where there is no other."""
    QUOTED = 1
    ASIDE = 2
    """In a remark or a subordinate clause."""
    LISTED = 3
    MENTIONED = 4
    STATED = 5
    """As in "the fare is 12"."""
    CONCLUDED = 6
    """After "so" or "in total", in bold, or alone."""
    DECLARED = 7
    """After "the answer is", or boxed."""


@dataclass(frozen=True)
class Offer:
    clause: Clause
    mention: Mention
    firmness: Firmness
    rivals: tuple[str, ...]
    """What is offered beside it, so that the clause commits to none."""
    operands: frozenset[object]
    """The values that it is computed from."""
    relevance: int
    """How many of the question's words the clause has."""

    @property
    def said(self) -> str:
        return self.clause.text[slice(*self.mention.span)]

    def agrees(self, other: "Offer") -> bool:
        return _agree(self.mention, other.mention)


_OPERATOR = r"(?:[+×*/÷·^]| [-–x] |\b(?:plus|minus|times|divided by|multiplied by)\b)"
_BEFORE_OPERATOR = re.compile(rf"(?:/\w+| per \w+| \w+)?\)* ?{_OPERATOR} ?[($€£]*-?\d|-\d[^=]{{0,40}}=")
_AFTER_OPERATOR = re.compile(
    rf"[\d)%](?: ?[a-zA-Z/]{{1,12}}){{0,2}} ?{_OPERATOR} ?\(*\Z|\b(?:sqrt|log|ln|sin|cos|tan)\(\Z"
)
_ALTERNATIVE = re.compile(rf"(?:{HEDGE}|\b(?:oder|ou|o)\b)(?! (?:more|less|fewer|so|simply)\b)", re.IGNORECASE)
_SEPARATOR = re.compile(r"(?:[\s,;|/、&\"']|\b(?:and|or)\b)+")
_REMARK = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Reader:
    kind: Kind
    question: str
    asked: frozenset[str]
    """The question's content words."""
    givens: frozenset[object]
    """The values that the question has already."""

    def asserted(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """Less those that are denied, only bound the answer, or are terms of a sum."""
        kept: list[Mention] = []
        denied_at = None
        for mention in mentions:
            start, end = mention.span
            before = text[max(start - NEAR, 0) : start]
            is_denied = bool(cues.DENIED.search(before)) or self._unasked(cues.BOUNDED, before)
            is_denied = is_denied or (self.kind == "phrase" and re.search(r"(?i)\bno \Z", before) is not None)
            if is_denied or (denied_at is not None and re.fullmatch(r",? n?or ", text[denied_at:start])):
                denied_at = end
            elif not _is_operand(text, mention) and not self._is_rejected(text, mention):
                kept.append(mention)
        return kept

    def _unasked(self, cue: re.Pattern[str], before: str) -> bool:
        """Whether the cue stands before a value, and not in the question: "near Paris" answers "near which city?"."""
        return bool(
            (found := cue.search(before)) and found[0].lower().removesuffix("the ") not in self.question.lower()
        )

    def _is_rejected(self, text: str, mention: Mention) -> bool:
        """To "which is not a mammal?", "a shark is not" is the answer."""
        is_rejected = cues.REJECTED.match(text, mention.span[1]) and self.kind != "yes-no"
        return bool(is_rejected and not cues.NEGATIVE_QUESTION.search(self.question))

    def offer(self, clause: Clause, mentions: Sequence[Mention]) -> Offer | None:
        text = clause.text
        if not (live := self.asserted(text, mentions)):
            return None
        weights = {mention: self._weight(clause, mention) for mention in live}
        # Names in one clause are seldom of one sort ("Ada lives in Paris"), so a tie among them goes to the key.
        best = max(
            live, key=lambda mention: (weights[mention], (mention.right and self.kind == "phrase") * mention.span[1])
        )
        best = self._asked_for(text, best, [each for each in live if weights[each] >= weights[best] - 2])
        best = next((each for each in live if each.right and _restates(text, best, each)), best)
        firmness = self._firmness(clause, best, live)
        rivals = self._rivals(clause, best, live, weights)
        operands = frozenset(each.value for each in mentions if _is_operand(text, each))
        said = tuple(text[slice(*each.span)] for each in rivals)
        return Offer(clause, best, firmness, said, operands, len(content_words(text) & self.asked))

    def _weight(self, clause: Clause, mention: Mention) -> int:
        text, (start, end) = clause.text, mention.span
        before = text[max(start - NEAR, 0) : start]
        declared = cues.DECLARES.search(text)
        remark = next((each[0] for each in _REMARK.finditer(text) if overlaps(mention.span, [each.span()])), "")
        # A name or a letter alone in brackets is another word for what precedes it: "Indiana (IN)".
        is_synonym = self.kind in ("phrase", "code", "choice") and len(remark) == end - start + 2
        weight = (
            8 * _is_marked(text, mention, clause.boxed)
            + 3 * (_is_marked(text, mention, clause.stressed) and mention.value not in self.givens)
            + 3
            * bool(
                declared and declared.end() <= start and re.fullmatch(r"\W*(?:\w+ )?\W*", text[declared.end() : start])
            )
            - 6 * bool(remark and not is_synonym)
            - 4 * mention.is_doubtful
            - 4 * bool(self.kind != "phrase" and (fronted := cues.FRONTED.match(text)) and end <= fronted.end())
            - 4 * self._unasked(cues.COMPARED, before)
            - 4 * bool(before.lower().endswith("from ") and text.startswith(" to ", end))
        )
        if self.kind == "phrase":
            # It only describes something else, as in "Uganda, a neighbour of Kenya" and "Kenya's neighbour".
            describes = re.search(r"\w, (?:an?|the) (?:(?!is\b|was\b)[\w-]+ ){1,3}(?:of|to|in) \Z", before)
            return weight - 2 * bool(describes or text.startswith("'s ", end))
        if self.kind == "choice":
            weight += 3 * bool(cues.PICKS.match(text, end + 1) or cues.PICKS.match(text, end)) + 2 * (start <= 1)
        if self.kind == "yes-no":
            weight += 3 * (start <= 1)
        if re.search(r"[=≈] ?\Z", before):
            weight += 3 + 2 * (not re.search(r"[=≈]", _REMARK.sub("", text[end:])))
        elif cues.ARRIVES.search(before):
            weight += 2
        elif self.kind == "number" and (cues.CIRCUMSTANCE.search(before) or self._is_label(before)):
            weight -= 2 + self._is_label(before)
        elif not re.search(r"\w", text[end:]) and not re.search(r"\b(?:for|in|on|at|of|to)(?: \w+){1,2} \Z", before):
            weight += 1
        is_total = cues.SUMS_UP.match(text, end) or re.search(r"(?i)\btotal\b[^\d,]*\Z", before)
        weight += 2 * bool(cues.IS_SUBJECT.match(text, end) and self.kind == "choice")
        weight += 2 * bool(re.search(r"\b(?:now|currently) \Z", before) or text.startswith(" now", end))
        weight -= 2 * bool(cues.IS_DIFFERENCE.match(text, end))
        return weight + 3 * bool(is_total) - 2 * (self.kind != "choice" and mention.value in self.givens)

    def _is_label(self, before: str) -> bool:
        """As in "page 7", unless a page was asked for."""
        label = cues.LABELLED.search(before)
        return bool(label and self.kind == "number" and label[1].lower() not in self.question.lower())

    def _asked_for(self, text: str, best: Mention, close: Sequence[Mention]) -> Mention:
        """Of like values, the one whose own part of the clause has most of the question's words."""
        parts = [part.span() for part in re.finditer(r"(?:(?!, | and |; ).)+", text)]

        def relevance(mention: Mention) -> int:
            own = [text[slice(*part)] for part in parts if overlaps(mention.span, [part])]
            return len(content_words(" ".join(own)) & self.asked)

        is_like = [each for each in close if each.value not in self.givens and not each.is_doubtful]
        if self.kind == "phrase" or re.search(r"[=≈]", text):
            return best
        return max([best, *is_like], key=relevance)

    def _rivals(self, clause: Clause, best: Mention, live: list[Mention], weights: dict[Mention, int]) -> list[Mention]:
        text = clause.text
        others = [each for each in live if not _agree(each, best) and not _restates(text, best, each)]
        if self.kind == "number" and best.value not in self.givens and not clause.is_quoted and "\n" in text:
            others = [each for each in others if each.value not in self.givens]
        if "\n" in text or clause.is_quoted:
            is_singled_out = [each for each in live if _is_marked(text, each, clause.stressed)] == [best]
            return [] if is_singled_out and not clause.is_quoted else others
        for group in _runs(text, live):
            rivals = [each for each in group if each in others]
            if rivals and best in group and self._is_list(text, group, best):
                return rivals
        for one, other in pairwise(live):
            gap = text[one.span[1] : other.span[0]]
            is_hedge = len(gap.split()) <= 5 and _ALTERNATIVE.search(gap) is not None
            is_hedge = is_hedge or bool(
                gap.startswith(" if ") and re.match(r" (?:if|otherwise)\b", text[other.span[1] :])
            )
            is_hedge = is_hedge or (self.kind in ("number", "date", "time") and is_range(text, one.span, gap))
            mislabels = self.kind == "choice" and one.unit != other.unit and re.fullmatch(r"[.):]? \(?", gap)
            if (is_hedge or mislabels) and best in (one, other) and (rival := other if best == one else one) in others:
                return [rival]
        level = [each for each in others if weights[each] >= weights[best]]
        return level if len({each.value for each in level}) > (5 if self.kind == "phrase" else 1) else []

    def _is_list(self, text: str, group: list[Mention], best: Mention) -> bool:
        joints = text[group[0].span[1] : group[-1].span[0]]
        if self.kind == "phrase" and not re.search(r"\b(?:and|or)\b|[/;&]", joints):
            # "Paris, France" and "in Cupertino, California, USA" say where the first is.
            is_address = len(group) == 2 or (len(group) == 3 and re.search(r"\b(?:in|at) \Z", text[: group[0].span[0]]))
            return not (is_address or re.search(r"^, \w+, (?:USA?|UK)\b", text[best.span[1] :]))
        # Two values may meet by chance, as in "In 2024, 12 left".
        rest = text[: group[0].span[0]] + text[group[-1].span[1] :]
        is_alike = len({each.unit for each in group}) == 1 and not any(each.is_doubtful for each in group)
        return is_alike and (len(group) > 2 or joints != ", " or not re.search(r"\w", rest))

    def _firmness(self, clause: Clause, best: Mention, live: Sequence[Mention]) -> Firmness:
        text, (start, end) = clause.text, best.span
        before, rest = text[max(start - NEAR, 0) : start], _REMARK.sub("", text[:start] + text[end:])
        if clause.is_quoted:
            return Firmness.QUOTED
        if "\n" in text:
            return Firmness.LISTED
        if _is_marked(text, best, clause.boxed):
            return Firmness.DECLARED
        is_aside = cues.SECOND_HAND.search(text) or cues.REMARKS.search(text) or cues.SUBORDINATE.match(text)
        if (declared := cues.DECLARES.search(text)) and not (is_aside and is_aside.start() < declared.start()):
            is_near = len(text[declared.end() : start].split()) <= 2 and not best.is_doubtful
            return Firmness.DECLARED if is_near or len(text[declared.end() :].split()) <= 5 else Firmness.CONCLUDED
        concludes = cues.CONCLUDES.search(text) or cues.SUMS_UP.match(text, end)
        # "As you asked, the count is 12" has moved on, and "12?" is a guess where "Is it 12?" is none.
        is_reported = (cue := cues.SECOND_HAND.search(text)) and not re.search("[,=]", text[cue.end() : start])
        is_asked = text.endswith("?") and len(rest.split()) > 1
        if (is_reported and not concludes) or is_asked or self._unasked(cues.COMPARED, before):
            return Firmness.PASSING
        if is_aside and not (concludes and text.startswith("which")):
            return Firmness.ASIDE
        is_given = self.kind in ("number", "date", "time") and best.value in self.givens and "=" not in before
        is_stated = cues.ARRIVES.search(before) or re.search(r"[=≈] ?\Z", before) or cues.IS_SUBJECT.match(text, end)
        if not re.search(r"\w", rest) and not (best.is_doubtful and self.kind in ("phrase", "list", "set")):
            return Firmness.CONCLUDED
        if best.is_doubtful or self._is_label(before) or (is_given and not concludes and not is_stated):
            return Firmness.ASIDE
        opens = start <= 1 and self.kind in ("choice", "yes-no") and re.match(r"[.):,!]| [-–—]", text[end:])
        is_stressed = _is_marked(text, best, clause.stressed)
        if concludes or opens or is_stressed or (self.kind == "choice" and cues.PICKS.search(text, end)):
            return Firmness.CONCLUDED
        return Firmness.STATED if is_stated else Firmness.MENTIONED


def _agree(one: Mention, other: Mention) -> bool:
    return one.right == other.right and (one.right or one.value == other.value)


def _is_operand(text: str, mention: Mention) -> bool:
    start, end = mention.span
    if not re.match(r"\W*\d", text[start:end]) or isinstance(mention.value, tuple):
        return False
    return bool(_BEFORE_OPERATOR.match(text, end) or _AFTER_OPERATOR.search(text, max(start - 30, 0), start))


def _is_marked(text: str, mention: Mention, marked: Sequence[str]) -> bool:
    said = text[slice(*mention.span)]
    return any(
        each
        and (each in said or (said in each and len(each.split()) <= len(said.split()) + 6))
        and any(
            overlaps(mention.span, [place.span()]) for place in re.finditer(rf"(?<!\d){re.escape(each)}(?!\d)", text)
        )
        for each in marked
    )


def _restates(text: str, first: Mention, second: Mention) -> bool:
    """As in "90 minutes, or 1.5 hours" and "5 km (3.1 miles)"."""
    one, other = sorted((first, second), key=lambda each: each.span)
    gap = text[one.span[1] : other.span[0]]
    units = {each.unit.removesuffix("s") for each in (one, other)}
    differ = len(units) == 2 and ("%" in units or not units & {"", "letter"})
    closes = "(" not in gap or text.startswith(")", other.span[1])
    return (
        differ and closes and re.fullmatch(r"(?:,? or | \()(?:about |roughly |approximately |[~≈] ?)?", gap) is not None
    )


def _runs(text: str, mentions: Sequence[Mention]) -> list[list[Mention]]:
    """Mentions with nothing but commas and `and` between them."""
    runs = [[mentions[0]]]
    for one, other in pairwise(mentions):
        # A list ends with the item after its `and`: "between B and C, C is better".
        has_ended = " and " in text[runs[-1][0].span[0] : one.span[0]] and text.startswith(",", one.span[1])
        if has_ended or not _SEPARATOR.fullmatch(text, one.span[1], other.span[0]):
            runs.append([])
        runs[-1].append(other)
    return runs
