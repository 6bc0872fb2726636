"""Scores from any framework, in a table with a row for each trial."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from evaluation.importers.bare_scores import BareTrial
from evaluation.importers.csv_rows import Row, read_rows
from evaluation.records.counts import known_total
from evaluation.words import listed
from tasks.errors import InputError

KEY = ("task", "harness", "model")
REQUIRED = (*KEY, "score")
OTHER_NAMES = {"task": "task_id", "score": "reward"}
OF_TASK = ("cluster", "scenario", "kind")
COUNTS = ("tokens", "total_tokens", "input_tokens", "output_tokens", "model_calls", "tool_calls")
AMOUNTS = ("cost_usd", "cost", "seconds")
NO_SCORE = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
WORDS = {"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, "pass": 1.0, "fail": 0.0}
NUMBER = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%?)")
GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?!\1)([.,]\d+)?")
SUMS_UP = r"(?:(?:grand|overall) )?(?:averages?|avg|mean|median|(?:sub)?totals?|sum|overall)"

Numbered = tuple[int, Row]


def read_table(path: Path, max_score: float, notes: list[str], plans: set[str]) -> list[BareTrial]:
    """Without a `repeat` column, rows that agree on the rest are repeats. `plans` gains that column's values."""
    optional = ("repeat", "trial", "spoiled", "plan", *OF_TASK, *COUNTS, *AMOUNTS)
    rows = list(read_rows(path, REQUIRED, optional, OTHER_NAMES, implied={"harness": path.stem, "model": "unknown"}))
    if sums := _summing_rows(rows, max_score):
        where = f"row{'s' * (len(sums) > 1)} {listed(map(str, sorted(sums)))} of {path.name}"
        notes.append(f"Passed over as an average or a total, and no task: {where}.")
    table = _Table(max_score)
    for number, row in rows:
        try:
            if number not in sums:
                table.add(number, row)
                plans.add(row.get("plan", "") if row.get("plan", "").startswith('{"tasks":') else "")
        except ValueError as error:
            raise InputError(f"{path}, row {number}: {error}") from None
    if not table.trials:
        raise InputError(f"{path} has no rows of scores below its header.")
    notes += [f"{path.name}, {text}" for text in table.unread.values()]
    return table.bare_trials()


def _summing_rows(rows: Sequence[Numbered], max_score: float) -> set[int]:
    """The numbers of rows such as "Average" or "Total".

    A real task may be called "sum", so a row with a harness and a model counts only if its score looks like a summary.
    """
    found: set[int] = set()
    named: dict[str, list[Numbered]] = {}
    others: dict[tuple[str, str], list[float]] = {}
    for number, row in rows:
        if not all(row[column] for column in KEY):
            if any(re.fullmatch(rf"(.+ )?{SUMS_UP}( .+|\W*)", row[column].lower()) for column in KEY):
                found.add(number)
        elif re.fullmatch(rf"{SUMS_UP}( scores?)?\W*", row["task"].lower()):
            named.setdefault(row["task"], []).append((number, row))
        else:
            with suppress(ValueError):
                if (score := _score(row["score"], max_score)) is not None:
                    others.setdefault((row["harness"], row["model"]), []).append(score)

    def sums_up(row: Row) -> bool:
        try:
            score = _score(row["score"], max_score)
        except ValueError:
            return True
        if not (scores := others.get((row["harness"], row["model"]))):
            return True
        if score is None:
            return False
        is_of_another_kind = score not in (0, 1) and set(scores) <= {0, 1}
        return is_of_another_kind or min(abs(score - fmean(scores)), abs(score - sum(scores))) <= 0.0051

    return found.union(number for each in named.values() if all(sums_up(r) for _, r in each) for number, _ in each)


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


def _amount(text: str, is_count: bool) -> float:
    word = unicodedata.normalize("NFKC", text).lower().removeprefix("usd").removesuffix("usd").strip("$' ")
    if grouped := GROUPED.fullmatch(word):
        # With one separator and no fraction, only a count is sure to be in thousands. A point is taken as decimal.
        if is_count or grouped[2] or word.count(grouped[1]) > 1 or grouped[1] in "' ":
            word = word.replace(grouped[1], "")
        elif grouped[1] == ",":
            raise ValueError("may or may not have a thousands separator")
    number = NUMBER.fullmatch(word)
    if not number or number[2] or not 0 <= (value := float(number[1].replace(",", "."))) < 1e15:
        raise ValueError("is not a plain number")
    # In a column of means, 3.667 would be read as thousands. Refusing 3.5 leaves that column out.
    if is_count and not value.is_integer():
        raise ValueError("is not a whole number")
    return value


class _Table:
    def __init__(self, max_score: float) -> None:
        self.max_score = max_score
        self.trials: dict[tuple[str, str, str], dict[str, tuple[int, float | None, dict[str, float | None]]]] = {}
        self.unread: dict[str, str] = {}
        """For a column of spend, the first cell that could not be read. The scores do not depend on it."""
        self.of_task: dict[tuple[str, str], tuple[int, str]] = {}
        self.spellings: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, number: int, row: Row) -> None:
        for column in KEY:
            if not row[column]:
                raise ValueError(f"the {column} is empty. Fill it in, or delete the row.")
        for column in ("harness", "model"):
            plain = unicodedata.normalize("NFKC", row[column]).casefold().rstrip(".")
            first, spelling = self.spellings.setdefault((column, plain), (number, row[column]))
            if spelling != row[column]:
                raise ValueError(f"the {column} {row[column]} is {spelling} in row {first}. Use one spelling.")
        for column in OF_TASK:
            if value := row.get(column):
                first, known = self.of_task.setdefault((row["task"], column), (number, value))
                if known != value:
                    raise ValueError(f"task {row['task']} has the {column} {value}, and {known} in row {first}.")
        repeats = self.trials.setdefault((row["task"], row["harness"], row["model"]), {})
        repeat = row.get("repeat", str(number))
        if repeat in repeats:
            raise ValueError(f"the same task, harness, model and repeat as row {repeats[repeat][0]}. Delete one.")
        score = None if "plan" in row and row.get("spoiled") else _score(row["score"], self.max_score)
        repeats[repeat] = number, score, self._spend(number, row)

    def _spend(self, number: int, row: Row) -> dict[str, float | None]:
        found: dict[str, float] = {}
        for column in (*COUNTS, *AMOUNTS):
            if (text := row.get(column, "")).lower() not in NO_SCORE:
                try:
                    found[column] = _amount(text, is_count=column in COUNTS)
                except ValueError as error:
                    self.unread.setdefault(column, f"row {number}: the {column} {text!r} {error}, and is left out.")
        in_and_out = known_total(found.get(column) for column in ("input_tokens", "output_tokens"))
        return {
            **found,
            "tokens": found.get("tokens", found.get("total_tokens", in_and_out)),
            "cost_usd": found.get("cost_usd", found.get("cost")),
        }

    def bare_trials(self) -> list[BareTrial]:
        def of_task(task: str, column: str) -> str | None:
            return self.of_task.get((task, column), (0, None))[1]

        return [
            BareTrial(
                task,
                harness,
                model,
                score,
                cluster=of_task(task, "cluster"),
                scenario=of_task(task, "scenario"),
                similarity=of_task(task, "kind") == "similarity",
                spend=spend,
            )
            for (task, harness, model), repeats in self.trials.items()
            for _, score, spend in repeats.values()
        ]
