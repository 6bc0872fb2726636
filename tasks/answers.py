"""The rules that hold a reply against a task's answer: GTA's own, and the given, corrected and strict rules."""

import re
from collections.abc import Callable
from typing import Literal

from tasks.matching.given import Ruling, judge_reply
from tasks.matching.kinds import Key
from tasks.matching.phrases import has
from tasks.matching.strict import commits
from tasks.task import GtaWhitelist, Task, Whitelist
from tasks.text import plain

AnswerRule = Literal["given", "corrected", "strict"]


def rule_for(task: Task, rule: AnswerRule) -> AnswerRule:
    """GTA's whitelists are words to look for, and not values. A choice's letter is a value, and no word to look for."""
    if task.choices:
        return "given"
    return "strict" if rule == "given" and isinstance(task.answer, GtaWhitelist) else rule


def grade_answer(text: str, task: Task, rule: AnswerRule = "given") -> Ruling:
    assert task.answer
    answer, rule = task.answer, rule_for(task, rule)
    if rule == "given" and _worded(answer) == list(answer.whitelist):
        return _by_what_is_given(text, task, answer)
    if fault := _fault(answer, _finder(text)):
        return Ruling(False, fault)
    if rule == "corrected":
        return Ruling(True, "it contains the expected answer")
    if _commits(text, answer):
        return Ruling(True, "its final statement gives the expected answer")
    return Ruling(False, "it contains the expected answer, but its final statement does not commit to it")


def passes_official(text: str, answer: Whitelist) -> bool:
    """Each alias between regex word boundaries, flaws and all, so that figures compare with the leaderboard."""
    return not _fault(answer, lambda alias: re.search(rf"\b{re.escape(alias)}\b", text, re.IGNORECASE) is not None)


def passes_corrected(text: str, answer: Whitelist) -> bool:
    """However it is typeset, a phrase matches as whole words, and a number matches a whole number of equal value."""
    return not _fault(answer, _finder(text))


def passes_strict(text: str, answer: Whitelist) -> bool:
    """By the corrected rule, and the text's final statement holds the answer and few rival candidates."""
    return passes_corrected(text, answer) and _commits(text, answer)


def keys_of(task: Task, answer: Whitelist) -> list[Key]:
    """Each value that a reply must give."""
    keys = (Key(group, answer.kind, task.prompt, task.lettered_choices) for group in answer.whitelist)
    return [part for key in keys for part in key.parts()]


def _by_what_is_given(text: str, task: Task, answer: Whitelist) -> Ruling:
    if not text.strip():
        return Ruling(False, "it is empty")
    if answer.blacklist and (fault := _blacklisted(answer, _finder(text))):
        return Ruling(False, fault)
    keys = keys_of(task, answer)
    rulings = [judge_reply(text, key, [other for other in keys if other is not key]) for key in keys]
    failed = [ruling for ruling in rulings if not ruling.passed]
    return Ruling(not failed, "; ".join(dict.fromkeys(ruling.reason for ruling in failed or rulings)))


def _worded(answer: Whitelist) -> list[tuple[str, ...]]:
    """A symbol is no statement, so the corrected rule alone decides a group that has no word or number."""
    return [group for group in answer.whitelist if any(re.search(r"\w", plain(alias)) for alias in group)]


def _commits(text: str, answer: Whitelist) -> bool:
    return not (groups := _worded(answer)) or commits(text, groups)


def _finder(text: str) -> Callable[[str], bool]:
    said = plain(text)
    # An alias that is nothing but markup, such as `**`, is looked for as it was typed.
    return lambda alias: has(said, [alias], literal=True) if plain(alias).strip() else alias in text


def _fault(answer: Whitelist, found: Callable[[str], bool]) -> str | None:
    """It does not quote the expected answer, since a run's records are shared where its keys are not."""
    for number, group in enumerate(answer.whitelist, 1):
        if not any(map(found, group)):
            return f"it does not contain {f'part {number} of ' * (len(answer.whitelist) > 1)}the expected answer"
    return _blacklisted(answer, found)


def _blacklisted(answer: Whitelist, found: Callable[[str], bool]) -> str | None:
    aliases = (alias for group in answer.blacklist for alias in group)
    return next((f'it contains "{alias}", which is blacklisted' for alias in aliases if found(alias)), None)
