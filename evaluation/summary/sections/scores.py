"""Tables with a row for each cell: scores, GTA's metrics and scenarios."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.summary.blocks import MODEL, Block, Quantity, Row, Sentence, Table, if_known
from evaluation.summary.glossary import METRICS
from evaluation.summary.ranks import by_score
from evaluation.summary.schema import Cell
from evaluation.summary.sections.findings import Findings
from evaluation.summary.units import DOLLARS, MEAN, METRIC, SCORE, SECONDS, TOKENS
from evaluation.words import counted, grouped

RANKED_FROM = 6
"""From this many harnesses on a model, rank groups replace most of the verdicts in the brief results."""
NO_WORK = "No work"
BRIEF_K = 4
"""The brief results give pass^k up to this k, and for the largest."""
HEADLINE_METRICS = ("AnsAcc", "Root Score", "InstAcc", "ToolAcc", "ArgAcc", "SummAcc")
SPEND = {
    "model_calls": ("Model calls", "calls", MEAN),
    "tool_calls": ("Tool calls", "tools", MEAN),
    "tokens": ("Tokens", "tokens", TOKENS),
    "cost_usd": ("Cost", "cost", DOLLARS),
    "seconds": ("Time", "time", SECONDS),
}
"""Each measure's heading, brief heading and unit."""
OTHER_COSTS = {"judging": "judge_cost_usd", "reviews": "review_cost_usd", "the simulated user": "user_cost_usd"}


def is_ranked(cells: Sequence[Cell]) -> bool:
    return sum(cell.rank_group is not None for cell in cells) >= RANKED_FROM


def scores(run: Findings) -> Iterator[Block]:
    yield _scores(run, run.summary.cells)


def _scores(run: Findings, cells: Sequence[Cell]) -> Table:
    k = max((passes.k for cell in cells for passes in cell.passes), default=0)
    ranked = len(run.harnesses) > 2 and any(cell.rank_group for cell in cells)
    spared, unscored, spent = any(c.spared for c in cells), any(c.unscored for c in cells), _has_spend(cells)

    def row(cell: Cell) -> Row:
        passes = next((each for each in cell.passes if each.k == k and not cell.mostly_unscored), None)
        return {
            **run.row(cell),
            "Score": run.score(cell, cell),
            NO_WORK: if_known(cell.no_work, SCORE),
            "Rank group": Quantity(cell.rank_group) if ranked else None,
            "Tasks": Quantity(cell.tasks),
            "Spared trials": Quantity(cell.spared) if spared else None,
            "Unscored trials": Quantity(cell.unscored) if unscored else None,
            f"pass@{k}": Quantity(passes.pass_at_k, SCORE) if passes else None,
            f"pass^{k}": run.share(passes.pass_all_k, passes.pass_all_k_ci) if passes else None,
            **{name: Quantity(getattr(cell.spend, key), unit) for key, (name, _, unit) in SPEND.items() if spent},
        }

    caption = f"The mean over tasks, out of 100, with {run.intervals}.{_graded_by(cells)}{_about_no_work(cells)}"
    caption += " Calls, tokens, cost and time are means of a trial." * spent
    caption += " Rank group 1 is the best on its model, and no verdict lies between two of one group." * ranked
    caption += f" pass@{k} is solving a task in any of {k} attempts, and pass^{k} in all of them." * bool(k)
    return Table("Scores", list(map(row, cells)), "Score", caption, file="scores")


def brief_scores(run: Findings) -> Iterator[Block]:
    legend = _graded_by(run.summary.cells) + _about_no_work(run.summary.cells)
    legend += " The figures from calls to time are means of a trial." * _has_spend(run.summary.cells)
    by_model = run.by_model(run.summary.cells)
    for model, cells in by_model.items():
        ranked = is_ranked(cells)
        headings = {"Harness": "harness", "Tasks": "tasks", "Score": "score", NO_WORK: "no work"}
        headings |= {"Rank group": "group"} if ranked else {}
        headings |= {name: brief for name, brief, _ in SPEND.values()}
        yield Sentence(model, "title")
        yield _scores(run, sorted(cells, key=by_score) if ranked else cells).only(headings)
        yield from (Sentence(f"{cell.harness}: {said}") for cell in cells if (said := "; ".join(_details(cell))))
    legend += " There is no verdict between two harnesses of one group." * any(map(is_ranked, by_model.values()))
    yield Sentence(f"Scores are out of 100.{legend}", "lead") if by_model else Sentence("No trial has finished.")
    yield from (Sentence(f"Note: {note}") for note in run.summary.notes if by_model)


def _graded_by(cells: Sequence[Cell]) -> str:
    rules = sorted({rule for cell in cells for rule in cell.answer_rules})
    return f" Answer rule: {' and '.join(rules)}." if rules else ""


def _about_no_work(cells: Sequence[Cell]) -> str:
    return ' "No work" is what doing nothing scores on the same tasks.' * any(cell.no_work for cell in cells)


def _has_spend(cells: Sequence[Cell]) -> bool:
    return any(value is not None for cell in cells for _, value in cell.spend)


def _details(cell: Cell) -> Iterator[str]:
    part = ", stopped early" if cell.spared or cell.unused else ""
    for name in HEADLINE_METRICS:
        if name in cell.metrics and not cell.mostly_unscored:
            over = counted(cell.metric_tasks[name], "task")
            yield f"{name} {METRIC(cell.metrics[name])} by GTA's rule ({over}{part})"
    if cell.passes and not cell.mostly_unscored:
        yield ", ".join(_passes(cell))
    for name, key in OTHER_COSTS.items():
        if cost := getattr(cell, key):
            yield f"{name} cost {DOLLARS(cost)} in all"


def _passes(cell: Cell) -> Iterator[str]:
    last = cell.passes[-1]
    for each in cell.passes:
        over = f" over {each.tasks:,} of the tasks" if each.tasks != cell.tasks else ""
        if each.k <= BRIEF_K or each is last:
            yield f"pass^{each.k} {SCORE(each.pass_all_k)} ({SCORE.between(each.pass_all_k_ci)}){over}"
    yield f"pass@{last.k} {SCORE(last.pass_at_k)}{over}"


def repeats(run: Findings) -> Iterator[Table]:
    rows: list[Row] = [
        {
            **run.row(cell),
            "k": Quantity(each.k),
            "pass^k": run.share(each.pass_all_k, each.pass_all_k_ci, cell.harness),
            "pass@k": run.share(each.pass_at_k, each.pass_at_k_ci),
            "Tasks": Quantity(each.tasks),
        }
        for cell in run.scored
        for each in cell.passes
    ]
    caption = f"pass^k is solving a task in all of k attempts, and pass@k in any. Out of 100, with {run.intervals}."
    if rows:
        yield Table("Over repeats", rows, "pass^k", caption, file="repeats")


def metrics(run: Findings) -> Iterator[Table]:
    def row(cell: Cell) -> Row:
        shown = {} if cell.mostly_unscored else cell.metrics
        figures = {name: Quantity(value, METRIC, tasks=cell.metric_tasks.get(name)) for name, value in shown.items()}
        return {**run.row(cell), **figures}

    caption = "By the paper's names and scales. They compare with published figures only when over the whole benchmark."
    if any(cell.metrics and not cell.mostly_unscored for cell in run.summary.cells):
        yield Table("GTA metrics", list(map(row, run.summary.cells)), caption=caption, glossary=METRICS, file="metrics")


def scenarios(run: Findings) -> Iterator[Block]:
    cells = run.summary.cells
    if len(names := sorted({name for cell in cells for name in cell.scenarios})) < 2:
        return

    def score(cell: Cell, name: str) -> Quantity:
        mean = cell.scenarios.get(name)
        return replace(run.score(cell, mean), tasks=mean.tasks if mean else None)

    rows = [{**run.row(cell), **{_heading(name): score(cell, name) for name in names}} for cell in cells]
    caption = f"Scores with {run.intervals}. No test is made within a scenario: a gap here is a hint, not a verdict."
    yield Table("Scores by scenario", rows, caption=caption)


def task_scores(run: Findings, tasks: Sequence[str]) -> Table:
    found = grouped(((t.task, t.harness, t.model), t.score) for t in run.trials if t.score is not None)
    means = {key: Quantity(sum(scores) / len(scores), SCORE) for key, scores in found.items()}
    cells = {_heading(cell.harness + run.on(cell.model)): (cell.harness, cell.model) for cell in run.summary.cells}
    unscored = Quantity(None)
    rows: list[Row] = [
        {"Task": task, **{name: means.get((task, *cell), unscored) for name, cell in cells.items()}} for task in tasks
    ]
    return Table("Tasks against harnesses", rows, caption="The mean score over repeats, out of 100.")


def _heading(name: str) -> str:
    """A name that the user chose may be that of a column which the table has already."""
    return f'"{name}"' if name in (MODEL, "Harness", "Task") else name
