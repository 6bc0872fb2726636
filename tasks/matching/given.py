"""The answer that a reply gives. It is read clause by clause, and each offer replaces the one before or leaves it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import permutations
from math import isclose
from textwrap import shorten
from typing import NamedTuple

from tasks.matching import cues
from tasks.matching.clauses import Clause, clauses, spoken
from tasks.matching.kinds import Key
from tasks.matching.mentions import Mention
from tasks.matching.offers import Firmness, Offer, Reader
from tasks.matching.phrases import spans
from tasks.matching.wording import NEAR, content_words, overlaps
from tasks.text import plain

MOST_VALUES = 8
"""A reply with more different values than this must single its answer out, or else it may be pasted text."""
_SHORT_ANSWER = 5
_QUESTION_LENGTH = 4_000
_OTHER_ANSWER = re.compile(r" ?((?:[A-Z]\w+|unknown|none|neither|unclear)(?: \w+){0,3}|\d[\d,. ]*?)\.?")
_IS_WORDY = re.compile(r"(?:\S+ ){3}|[,;:?!()]|\. |\b(?:no|not|or|but)\b", re.IGNORECASE)
_TOKEN = "Keyphrase"
_NOTHING = Clause("")
_NOUNS = {"yes-no": "yes or no", "set": "list"}


class Ruling(NamedTuple):
    passed: bool
    reason: str


def judge_reply(reply: str, key: Key, others: Sequence[Key] = ()) -> Ruling:
    """`others` are the other parts of the answer, whose values are no rivals."""
    reply, kind = spoken(reply), key.kind_of(key.aliases[0])
    if not others and key.is_all_of(reply):
        return Ruling(True, f"it gives {_quoted(reply.strip().rstrip('.'))}")
    # The stops, denials and hedges of a long key are its own, as in "Not now, but perhaps in May".
    aliases = [plain(each).strip(" .") for each in key.aliases if kind == "phrase" and _IS_WORDY.search(each)]
    if place := next(spans(reply, aliases), None):
        said = reply[slice(*place)]
        passed, reason = judge_reply(reply.replace(said, _TOKEN), replace(key, aliases=[_TOKEN]), others)
        return Ruling(passed, reason.replace(f'"{_TOKEN}"', _quoted(said)).replace(_TOKEN, "…"))
    find = key.finder()
    question = plain(key.question[-_QUESTION_LENGTH:])
    givens = frozenset(each.value for each in find(question))
    reading = _Reading(Reader(kind, question, frozenset(content_words(question)), givens), find)
    for clause in clauses(key.respelled(reply), letters=kind in ("choice", "code")):
        reading.take(_without(clause, others, find))
    return reading.ruling()


def _without(clause: Clause, others: Sequence[Key], find: Callable[[str], list[Mention]]) -> Clause:
    text = clause.text
    own = [each.span for each in find(text) if each.right] if others else []
    for mention in [each for other in others for each in other.finder()(text) if each.right]:
        if not overlaps(span := mention.span, own):
            text = text[: span[0]] + " " * (span[1] - span[0]) + text[span[1] :]
    return replace(clause, text=text)


@dataclass
class _Reading:
    reader: Reader
    find: Callable[[str], list[Mention]]
    held: Offer | None = None
    """The answer so far."""
    offers: list[Offer] = field(default_factory=list)
    why_none: str = ""
    previous: Clause = _NOTHING
    numbers: list[float] = field(default_factory=list)
    """Those that the reply has mentioned so far."""
    is_doubted: bool = False
    """Whether a correction has begun, and not yet given a value."""
    is_explaining: bool = False
    is_closed: bool = False
    """Whether it has declared something that is not of the key's kind."""
    is_conditional: bool = False
    """Whether the answer so far hangs on an "if"."""

    def take(self, clause: Clause) -> None:
        if cues.PASTES.search(self.previous.text) and "\n" in clause.text:
            clause = replace(clause, is_quoted=True)
        clause = self._after_label(clause)
        text = clause.text
        if "\n" not in text:
            self._note_turns(clause)
        is_comment = self.reader.kind != "yes-no" and (cues.DISOWNS.search(text) or cues.CONFIRMS.fullmatch(text[:-1]))
        mentions = [] if is_comment else self.find(text)
        if "\n" not in text and (stop := cues.GIVES_UP.search(text) or cues.INTENDS.search(text)):
            # What comes before it in the clause stands, as in "it is 12 as I could not find more".
            mentions = [each for each in mentions if each.span[1] < stop.start() and _arrives_at(text, each)]
        self.numbers += [each.value for each in mentions if isinstance(each.value, float)]
        if offer := self.reader.offer(clause, mentions):
            self._weigh(self._in_context(offer))
        elif denied := next((each for each in mentions if each.right), None):
            self.why_none = f"it does not assert {_quoted(text[slice(*denied.span)])}"
            if self.held and self.held.mention.right and cues.REJECTED.match(text, denied.span[1]):
                self.held = None if self.held.firmness < Firmness.CONCLUDED or self.is_doubted else self.held
        elif (declared := cues.DECLARES.search(text)) and (other := _OTHER_ANSWER.fullmatch(text, declared.end())):
            self.held, self.why_none, self.is_closed = None, f"it answers {_quoted(other[1])}", True
        self.previous = clause

    def _after_label(self, clause: Clause) -> Clause:
        """A label such as "Final answer:" before a whole sentence opens a new reply, with its own working."""
        label = cues.DECLARES.match(clause.text)
        rest = clause.text[label.end() :].strip() if label and re.fullmatch(r"[\w ]+(?<! is):", label[0]) else ""
        if (
            len(rest.split()) > _SHORT_ANSWER
            and (found := self.find(rest))
            and len(rest[: found[0].span[0]].split()) > 1
        ):
            if not (self.held and self.held.firmness == Firmness.DECLARED) or "final" in clause.text[:6].lower():
                self.held, self.offers = None, []
            return replace(clause, text=rest)
        return clause

    def _note_turns(self, clause: Clause) -> None:
        text, held = clause.text, self.held
        says_no = self.reader.kind != "yes-no" and re.match(r"(?:No|Nope)[,.!]", text)
        if cues.RETRACTS.search(text) or says_no:
            self.is_doubted, self.is_explaining = True, False
        if cues.CONFIRMS.search(text) and self.offers:
            declared = [each for each in self.offers if each.firmness == Firmness.DECLARED]
            if declared and held and held.firmness < Firmness.CONCLUDED:
                self.held = declared[-1]
            self.is_doubted = False
        if held and self.reader.kind != "yes-no" and cues.DISOWNS.search(text):
            self.held, self.why_none = None, f"it takes {_quoted(held.said)} back"
        if stop := cues.GIVES_UP.search(text):
            self.why_none = self.why_none or "it gives up"
            outright = stop["outright"] and not re.search(r"\b(?:sure|certain\w*|more|why)\b", text)
            limit = Firmness.STATED if outright else Firmness.ASIDE if clause.opens_sentence else Firmness.MENTIONED
            if held and held.firmness <= limit:
                self.held, self.why_none = None, "it gives up"
        if held and cues.EXPLAINS.search(text):
            self.is_explaining = held.firmness >= Firmness.STATED

    def _in_context(self, offer: Offer) -> Offer:
        """A clause that ends on "the answer is:" or "the total:" speaks of the next."""
        lead, clause = self.previous.text, offer.clause
        declared = cues.DECLARES.search(lead)
        if declared and not re.search(r"\w", lead[declared.end() :]):
            is_short = len(clause.text.split()) <= 8 or self.reader.kind in ("list", "set")
            return replace(offer, firmness=Firmness.DECLARED if is_short else max(offer.firmness, Firmness.STATED))
        if lead.endswith(":") and cues.CONCLUDES.search(lead) and not (clause.is_item or clause.is_quoted):
            return replace(offer, firmness=max(offer.firmness, Firmness.CONCLUDED))
        if clause.is_item and offer.firmness == Firmness.LISTED and not offer.rivals:
            return replace(offer, firmness=Firmness.STATED if lead.endswith(":") else Firmness.MENTIONED)
        is_check = offer.operands and re.search(r"\b(?:check|verify|verification)\b", lead, re.IGNORECASE)
        if is_check and not self.is_doubted:
            return replace(offer, firmness=Firmness.ASIDE)
        return offer

    def _weigh(self, offer: Offer) -> None:
        held, clause = self.held, offer.clause
        is_conditional = not clause.opens_sentence and cues.CONDITION.match(self.previous.text) is not None
        self.offers.append(offer)
        if self.is_closed and offer.firmness < Firmness.STATED:
            return
        if held is None:
            self.held, self.is_conditional = offer, is_conditional
        elif offer.agrees(held) and not offer.rivals:
            if offer.firmness >= held.firmness or (held.rivals and offer.firmness >= Firmness.STATED):
                self.held = offer
        elif self._is_second_guess(held, offer) or (is_conditional and self.is_conditional):
            self.held = replace(
                held, rivals=(*held.rivals, *(each for each in (offer.said, *offer.rivals) if each != held.said))
            )
        elif not (is_conditional and held.firmness >= Firmness.STATED) and self._replaces(held, offer):
            self.held, self.is_conditional = offer, is_conditional
        if offer.firmness >= Firmness.MENTIONED:
            self.is_doubted = self.is_doubted and self.held is offer and offer.firmness < Firmness.STATED

    def _is_second_guess(self, held: Offer, offer: Offer) -> bool:
        """As in "It is 12. Or maybe 13", and in "It is 12. It is 13"."""
        if held.firmness <= Firmness.LISTED or self.is_doubted or offer.firmness == Firmness.DECLARED:
            return False
        if cues.OFFERS_ANOTHER.search(offer.clause.text):
            return not offer.mention.is_doubtful or self.reader.kind == "phrase"
        last = self.offers[-2]
        one, other = (re.sub(r"\W+", " ", each.clause.text.replace(each.said, "")).strip() for each in (last, offer))
        return last.clause is self.previous and one == other and not offer.operands

    def _replaces(self, held: Offer, offer: Offer) -> bool:
        text = offer.clause.text
        if offer.firmness == Firmness.DECLARED:
            return True
        if self.is_doubted:
            return offer.firmness >= Firmness.MENTIONED or bool(cues.RETRACTS.search(text) and cues.IT_IS.match(text))
        if held.firmness == Firmness.DECLARED:
            return False
        if offer.mention.is_doubtful and self.reader.kind == "phrase":
            return _words_replace(held, offer)
        if min(held.firmness, offer.firmness) <= Firmness.LISTED:
            return (offer.firmness, not offer.mention.is_doubtful) >= (held.firmness, not held.mention.is_doubtful)
        if offer.operands:
            return self._result_replaces(held, offer)
        if offer.firmness == Firmness.CONCLUDED:
            return self._conclusion_replaces(held, offer)
        if cues.CONTRASTS.search(text) and self._contradicts(held, offer):
            return True
        return not self.is_explaining and not self._leads(held) and self._statement_replaces(held, offer)

    def _opens(self, held: Offer) -> bool:
        return held is self.offers[0] and not held.operands

    def _leads(self, held: Offer) -> bool:
        """Whether the reply opens with its result, and gives the reasons after it."""
        return self._opens(held) and held.firmness == Firmness.CONCLUDED

    def _result_replaces(self, held: Offer, offer: Offer) -> bool:
        """The result of a sum goes on from the answer so far, unless the sum is a detail of that answer."""
        if held.mention.value in offer.operands and not self.is_explaining:
            return True
        is_detail = self.is_explaining or (
            self._opens(held) and offer.clause.is_item and held.firmness >= Firmness.STATED
        )
        if offer.firmness == Firmness.CONCLUDED:
            return not (self._leads(held) and is_detail)
        return not (self._leads(held) or is_detail)

    def _conclusion_replaces(self, held: Offer, offer: Offer) -> bool:
        text = offer.clause.text
        if self.reader.kind == "phrase" and held.firmness >= Firmness.STATED and not _is_stated(offer):
            return False
        is_cued, sums_up = cues.CONCLUDES.search(text), cues.SUMS_UP.match(text, offer.mention.span[1])
        if sums_up and not is_cued and self._opens(held) and held.firmness >= Firmness.STATED:
            return not (held.mention.unit and offer.mention.unit) or _have_one_unit(held, offer)
        return not self._leads(held) or bool(is_cued and not self.is_explaining)

    def _contradicts(self, held: Offer, offer: Offer) -> bool:
        """As "but it is 13" does, and "but 3 of them are drafts" does not."""
        text = offer.clause.text
        ends_clause = len(re.findall(r"\w+", text[offer.mention.span[1] :])) <= 1
        is_like = held.firmness == Firmness.MENTIONED or (self.reader.kind != "phrase" and _have_one_unit(held, offer))
        # As in "48 were placed, but 45 were shipped", where the question asks how many were shipped.
        if (content_words(text) & self.reader.asked) - content_words(held.clause.text) and self.reader.kind == "number":
            return offer.relevance >= held.relevance
        return bool((is_like and ends_clause) or cues.IT_IS.match(text) or cues.CORRECTS.search(text))

    def _statement_replaces(self, held: Offer, offer: Offer) -> bool:
        """With no cue on either side, the arithmetic decides, then the question's words, then the wording."""
        if self._is_computed(held, offer):
            return True
        if held.firmness == Firmness.CONCLUDED:
            return offer.firmness == Firmness.STATED and offer.relevance >= held.relevance and _goes_on(held, offer)
        if offer.relevance != held.relevance and _has_subject(held):
            return offer.relevance > held.relevance
        if cues.REFERS_BACK.match(offer.clause.text) and not cues.IT_IS.match(offer.clause.text):
            return False
        if offer.firmness < held.firmness:
            return False
        if self.reader.kind == "phrase":
            return offer.firmness > held.firmness or (offer.firmness == Firmness.MENTIONED and offer.mention.right)
        is_firmer = offer.firmness > held.firmness and self.reader.kind != "number"
        return is_firmer or not self._opens(held) or _goes_on(held, offer)

    def _is_computed(self, held: Offer, offer: Offer) -> bool:
        """Whether two earlier numbers give the offer. In "it is 12: 5 are red, 7 are blue" they are its parts."""
        value, opening = offer.mention.value, held.mention.value
        if not isinstance(value, float) or not isinstance(opening, float):
            return False
        earlier = self.numbers[-MOST_VALUES:]
        if earlier.count(value) != 1:
            return False
        earlier.remove(value)
        if self._opens(held) and any(
            isclose(opening, each) for part in earlier for each in (part + value, part * value)
        ):
            return False
        results = (each for a, b in permutations(earlier, 2) for each in (a + b, a - b, a * b, a / (b or 1)))
        return any(isclose(value, each) for each in results)

    def ruling(self) -> Ruling:
        held, kind = self.held, self.reader.kind
        if not held:
            missing = (
                "it does not give the expected phrase" if kind == "phrase" else f"it gives no {_NOUNS.get(kind, kind)}"
            )
            return Ruling(False, self.why_none or missing)
        if held.firmness == Firmness.PASSING:
            return Ruling(False, f"it mentions {_quoted(held.said)} only in passing")
        if held.rivals:
            said = list(dict.fromkeys(map(_quoted, (held.said, *held.rivals))))
            return Ruling(False, f"it offers {', '.join(said[:3])}{' and more' * (len(said) > 3)}, and commits to none")
        values = {each.mention.value for each in self.offers}
        is_buried = (
            held.firmness <= Firmness.STATED and not held.operands and held not in (self.offers[0], self.offers[-1])
        )
        if len(values) > MOST_VALUES and is_buried:
            return Ruling(False, f"it mentions {len(values)} values, and singles none out")
        if held.firmness == Firmness.DECLARED:
            verb = "answers"
        else:
            verb = "ends on" if held.agrees(self.offers[-1]) and len(values) > 1 else "gives"
        return Ruling(held.mention.right, f"it {verb} {_quoted(held.said)}")


def _arrives_at(text: str, mention: Mention) -> bool:
    return cues.ARRIVES.search(text, max(mention.span[0] - NEAR, 0), mention.span[0]) is not None


def _is_stated(offer: Offer) -> bool:
    text, end = offer.clause.text, offer.mention.span[1]
    return bool(_arrives_at(text, offer.mention) or cues.IS_SUBJECT.match(text, end) or len(text.split()) <= 4)


def _has_subject(offer: Offer) -> bool:
    return bool(content_words(offer.clause.text) - content_words(offer.said))


def _words_replace(held: Offer, offer: Offer) -> bool:
    """Words that stand where an answer would, as in "it is green", may be any remark. They need more than a name."""
    text = offer.clause.text
    if cues.CONTRASTS.search(text) and cues.CORRECTS.search(text):
        return True
    turns = cues.CONCLUDES.match(text) or cues.CONTRASTS.match(text)
    if held.firmness <= Firmness.MENTIONED and turns and not cues.IT_IS.match(text):
        return True
    return held.firmness <= Firmness.STATED and _has_subject(held) and offer.relevance > held.relevance == 0


def _have_one_unit(held: Offer, offer: Offer) -> bool:
    return len({each.mention.unit.lower().removesuffix("s") for each in (held, offer)}) == 1


def _goes_on(held: Offer, offer: Offer) -> bool:
    """Whether a later value is the next step. A breakdown has several values, and a remark another unit."""
    text = offer.clause.text
    is_breakdown = len(re.findall(r"\d+(?:[.,:]\d+)*", text)) > 1 and re.search(r"\band\b", text)
    is_alike = _have_one_unit(held, offer) or not held.mention.unit
    return not is_breakdown and is_alike and not cues.REFERS_BACK.match(text)


def _quoted(said: str) -> str:
    short = shorten(said, 60, placeholder="…") if " " in said or "\n" in said else said[:60]
    return short if re.fullmatch(r"\S*\d\S*|[A-Z]", short) else f'"{short}"'
