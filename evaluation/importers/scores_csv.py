"""Scores from any framework, in a CSV file as spreadsheets save them."""

import re
import unicodedata
from pathlib import Path

from evaluation.importers.csv_rows import Row, read_rows
from evaluation.records.trial import TrialRecord
from tasks.errors import InputError

REQUIRED = ("task", "harness", "model", "score")
OPTIONAL = ("repeat", "cluster", "scenario", "kind")
NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "pass": 1.0, "fail": 0.0}
NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)")


def read_scores(path: Path, max_score: float = 1) -> list[TrialRecord]:
    """A trial for each row. Without a `repeat` column, rows that agree on the rest are repeats."""
    table = _Table(max_score)
    for number, row in read_rows(path, REQUIRED, OPTIONAL):
        try:
            table.add(number, row)
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    if not table.trials:
        raise InputError(f"{path} has no rows of scores below its header.")
    return table.records()


def _score(text: str, max_score: float) -> float | None:
    word = unicodedata.normalize("NFKC", text).lower().removeprefix("'").replace("\N{MINUS SIGN}", "-")
    if word in NO_SCORE or word in WORDS:
        return WORDS.get(word)
    if not (number := NUMBER.fullmatch(word)):
        raise ValueError(f"the score {text!r} is not a number. Correct it, or leave it empty for an unscored trial.")
    if max_score >= 1000 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", word):
        raise ValueError(f"the score {text} may or may not have a thousands separator. Save it without one.")
    scale = 100 if number[2] else max_score
    score = float(number[1].replace(",", ".")) / scale
    if not 0 <= score <= 1:
        raise ValueError(
            f"the score {text} is not between 0 and {scale:g}. Give the top of the scale with --max-score."
        )
    return score


class _Table:
    def __init__(self, max_score: float) -> None:
        self.max_score = max_score
        self.trials: dict[tuple[str, str, str], dict[str, tuple[int, float | None]]] = {}
        self.of_task: dict[tuple[str, str], tuple[int, str]] = {}
        self.spellings: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, number: int, row: Row) -> None:
        for column in ("task", "harness", "model"):
            if not row[column]:
                raise ValueError(f"the {column} is empty. Fill it in, or delete the row.")
        for column in ("harness", "model"):
            plain = unicodedata.normalize("NFKC", row[column]).casefold().rstrip(".")
            first, spelling = self.spellings.setdefault((column, plain), (number, row[column]))
            if spelling != row[column]:
                raise ValueError(f"the {column} {row[column]} is {spelling} in row {first}. Use one spelling.")
        for column in ("cluster", "scenario", "kind"):
            if value := row.get(column):
                first, known = self.of_task.setdefault((row["task"], column), (number, value))
                if known != value:
                    raise ValueError(f"task {row['task']} has the {column} {value}, and {known} in row {first}.")
        repeats = self.trials.setdefault((row["task"], row["harness"], row["model"]), {})
        repeat = row.get("repeat", str(number))
        if repeat in repeats:
            raise ValueError(f"the same task, harness, model and repeat as row {repeats[repeat][0]}. Delete one.")
        repeats[repeat] = number, _score(row["score"], self.max_score)

    def records(self) -> list[TrialRecord]:
        def of_task(task: str, column: str) -> str | None:
            return self.of_task.get((task, column), (0, None))[1]

        rows = [
            (*key, repeat, score, of_task(key[0], "kind") == "similarity")
            for key, repeats in self.trials.items()
            for repeat, (_, score) in enumerate(repeats.values())
        ]
        right_or_wrong = all(likeness or score in (0, 1, None) for *_, score, likeness in rows)
        return [
            TrialRecord(
                task=task,
                cluster=f"cluster {cluster}" if (cluster := of_task(task, "cluster")) else f"task {task}",
                scenario=of_task(task, "scenario"),
                harness=harness,
                model=model,
                repeat=repeat,
                kind="similarity" if likeness else "answer",
                status="infra_error" if score is None else "completed",
                score=score,
                solved=score == 1 if right_or_wrong and score is not None and not likeness else None,
                dir="",
            )
            for task, harness, model, repeat, score, likeness in rows
        ]
