"""Whether a text gives tasks' answers away, and so could score without making the harness any better."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from evaluation.scoring.withholding import expected_by
from tasks.task import Task
from tasks.text import plain

RUN = 5
"""So many words in a row, which only one task has, quote that task."""
SEVERAL = 3
_EVERYDAY = re.compile(r"\W*(\w|10+|yes|no|true|false|none|)\W*", re.IGNORECASE)


def answers_of(task: Task) -> set[str]:
    aliases = (alias for group in (task.answer.whitelist if task.answer else ()) for alias in group)
    values = (value for leaf in task.leaves() for value in expected_by(leaf))
    return {task.lettered_choices.get(alias, alias) for alias in aliases} | {*task.references, *values}


class AnswerQuotes:
    def __init__(self, tasks: Sequence[Task]) -> None:
        answers = Counter(answer for task in tasks for answer in answers_of(task))
        # An answer that many tasks share is a label, such as "positive", which instructions may well list.
        labels = {answer for answer, count in answers.items() if count > max(2, len(tasks) / 20)}
        self._answers = {
            answer: _words(answer) for answer in answers.keys() - labels if not _EVERYDAY.fullmatch(answer)
        }
        runs = Counter(run for task in tasks for run in set(_runs(task.prompt)))
        self._particular = {run for run, count in runs.items() if count == 1}

    def in_text(self, text: str, original: str) -> bool:
        """What the user's own text already says does not count."""
        new, old = _words(text), _words(original)
        quoted = [answer for answer, words in self._answers.items() if words in new and words not in old]
        if len(quoted) >= SEVERAL or any(_is_telling(answer, text) for answer in quoted):
            return True
        # Two overlapping runs are six words, or two places: one run alone is often chance.
        return len(self._particular.intersection(_runs(text)).difference(_runs(original))) > 1


def _is_telling(answer: str, text: str) -> bool:
    """A short plain word or a number below 100 turns up in honest advice too."""
    is_name = not answer.islower() and answer in text
    return len(answer) > 2 and (is_name or len(answer) > 9 or not answer.isalpha())


def _words(text: str) -> str:
    said = re.sub(r"(?<=\d),(?=\d{3})", "", plain(text).casefold())
    return " ".join(["", *re.findall(r"\d+(?:\.\d+)?|[^\W\d_]+", said), ""])


def _runs(text: str) -> Iterator[tuple[str, ...]]:
    words = _words(text).split()
    return (tuple(words[at : at + RUN]) for at in range(len(words) - RUN + 1))
