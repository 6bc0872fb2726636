"""Scores from any framework, in a table with a row for each trial."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from statistics import fmean

from evaluation.importers.bare_scores import BareTrial
from evaluation.importers.csv_rows import Row, read_rows
from evaluation.words import grouped, listed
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
PLAIN_AMOUNT = {True: re.compile(r"\d{1,14}"), False: re.compile(r"\d{1,14}(\.\d+)?")}
GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*(?!\1)([.,]\d+)?")
SUMS_UP = r"(?:(?:grand|overall) )?(?:averages?|avg|mean|median|(?:sub)?totals?|sum|overall)"
SUMMING_TASK = re.compile(rf"{SUMS_UP}( scores?)?\W*")

Numbered = tuple[int, Row]


def read_table(path: Path, max_score: float, notes: list[str], plans: set[str]) -> list[BareTrial]:
    """Without a `repeat` column, rows that agree on the rest are repeats. `plans` gains that column's values."""
    optional = ("repeat", "trial", "spoiled", "plan", *OF_TASK, *COUNTS, *AMOUNTS)
    table, named = _Table(path, max_score, plans), dict[str, list[Numbered]]()
    sums: list[int] = []
    for number, row in read_rows(path, REQUIRED, optional, OTHER_NAMES, {"harness": path.stem, "model": "unknown"}):
        if not (row["task"] and row["harness"] and row["model"]):
            if not any(re.fullmatch(rf"(.+ )?{SUMS_UP}( .+|\W*)", row[column].lower()) for column in KEY):
                empty = next(column for column in KEY if not row[column])
                raise InputError(f"{path}, row {number}: the {empty} is empty. Fill it in, or delete the row.")
            sums.append(number)
        elif SUMMING_TASK.fullmatch(row["task"].lower()):
            named.setdefault(row["task"], []).append((number, row))
        else:
            table.add(number, row)
    if sums := sorted([*sums, *_add_or_pass_over(named.values(), table)]):
        where = f"row{'s' * (len(sums) > 1)} {listed(map(str, sums))} of {path.name}"
        notes.append(f"Passed over as an average or a total, and no task: {where}.")
    if not table.trials:
        raise InputError(f"{path} has no rows of scores below its header.")
    notes += [f"{path.name}, {text}" for text in table.unread.values()]
    return table.bare_trials()


def _add_or_pass_over(tasks: Collection[Sequence[Numbered]], table: "_Table") -> Iterator[int]:
    """Yields the numbers of rows such as "Average" or "Total", and adds the rest.

    A real task may be called "sum", so its rows are passed over only if each score looks like a summary of the table.
    """
    scored = (trial for trial in table.trials if trial.score is not None) if tasks else ()
    others = grouped(((trial.harness, trial.model), trial.score or 0) for trial in scored)

    def sums_up(row: Row) -> bool:
        try:
            score = _score(row["score"], table.max_score)
        except ValueError:
            return True
        if not (scores := others.get((row["harness"], row["model"]))):
            return True
        if score is None:
            return False
        is_of_another_kind = score not in (0, 1) and set(scores) <= {0, 1}
        return is_of_another_kind or min(abs(score - fmean(scores)), abs(score - sum(scores))) <= 0.0051

    for rows in tasks:
        if all(sums_up(row) for _, row in rows):
            yield from (number for number, _ in rows)
        else:
            for number, row in rows:
                table.add(number, row)


@lru_cache(maxsize=2**14)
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
    if PLAIN_AMOUNT[is_count].fullmatch(text):
        return float(text)
    word = unicodedata.normalize("NFKC", text).lower().removeprefix("usd").removesuffix("usd").strip("$' ")
    if groups := GROUPED.fullmatch(word):
        # With one separator and no fraction, only a count is sure to be in thousands. A point is taken as decimal.
        if is_count or groups[2] or word.count(groups[1]) > 1 or groups[1] in "' ":
            word = word.replace(groups[1], "")
        elif groups[1] == ",":
            raise ValueError("may or may not have a thousands separator")
    number = NUMBER.fullmatch(word)
    if not number or number[2] or not 0 <= (value := float(number[1].replace(",", "."))) < 1e15:
        raise ValueError("is not a plain number")
    # In a column of means, 3.667 would be read as thousands. Refusing 3.5 leaves that column out.
    if is_count and not value.is_integer():
        raise ValueError("is not a whole number")
    return value


class _Table:
    def __init__(self, path: Path, max_score: float, plans: set[str]) -> None:
        self.path, self.max_score, self.plans = path, max_score, plans
        self.trials: list[BareTrial] = []
        self.unread: dict[str, str] = {}
        """For a column of spend, the first cell that could not be read. The scores do not depend on it."""
        self.of_task: dict[str, dict[str, tuple[int, str]]] = {column: {} for column in OF_TASK}
        self.spellings: dict[tuple[str, str], tuple[int, str]] = {}
        self.cells: dict[tuple[str, str], dict[tuple[str, str], int]] = {}
        """For each harness and model, the row of each task and repeat."""
        self.spend_columns: list[str] = []

    def add(self, number: int, row: Row) -> None:
        task, harness, model, plan = row["task"], row["harness"], row["model"], row.get("plan", "")
        try:
            if (rows := self.cells.get((harness, model))) is None:
                rows = self._new_cell(number, row)
            for column, tasks in self.of_task.items():
                if value := row.get(column):
                    first, known = tasks.setdefault(task, (number, value))
                    if known != value:
                        raise ValueError(f"task {task} has the {column} {value}, and {known} in row {first}.")
            if "repeat" in row and (first := rows.setdefault((task, row["repeat"]), number)) != number:
                raise ValueError(f"the same task, harness, model and repeat as row {first}. Delete one.")
            score = None if "plan" in row and row.get("spoiled") else _score(row["score"], self.max_score)
        except ValueError as error:
            raise InputError(f"{self.path}, row {number}: {error}") from None
        self.trials.append(trial := BareTrial(task, harness, model, score))
        self.plans.add(plan if plan.startswith('{"tasks":') else "")
        if self.spend_columns:
            self._read_spend(trial, number, row)

    def _new_cell(self, number: int, row: Row) -> dict[tuple[str, str], int]:
        for column in ("harness", "model"):
            plain = unicodedata.normalize("NFKC", row[column]).casefold().rstrip(".")
            first, spelling = self.spellings.setdefault((column, plain), (number, row[column]))
            if spelling != row[column]:
                raise ValueError(f"the {column} {row[column]} is {spelling} in row {first}. Use one spelling.")
        self.spend_columns = [column for column in (*COUNTS, *AMOUNTS) if column in row]
        return self.cells.setdefault((row["harness"], row["model"]), {})

    def _read_spend(self, trial: BareTrial, number: int, row: Row) -> None:
        found: dict[str, float] = {}
        for column in self.spend_columns:
            if (text := row[column]).lower() not in NO_SCORE:
                try:
                    found[column] = _amount(text, column in COUNTS)
                except ValueError as error:
                    self.unread.setdefault(column, f"row {number}: the {column} {text!r} {error}, and is left out.")
        if "input_tokens" in found and "output_tokens" in found:
            found.setdefault("total_tokens", found["input_tokens"] + found["output_tokens"])
        trial.tokens = found.get("tokens", found.get("total_tokens"))
        trial.cost_usd, trial.seconds = found.get("cost_usd", found.get("cost")), found.get("seconds")
        trial.model_calls, trial.tool_calls = found.get("model_calls"), found.get("tool_calls")

    def bare_trials(self) -> list[BareTrial]:
        clusters, scenarios, kinds = ({task: value for task, (_, value) in of.items()} for of in self.of_task.values())
        for trial in self.trials:
            trial.cluster, trial.scenario = clusters.get(trial.task), scenarios.get(trial.task)
            trial.kind = "similarity" if kinds.get(trial.task) == "similarity" else "answer"
        return self.trials
