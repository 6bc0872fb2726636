"""GTA's metrics for one cell, from its trial records."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import fsum
from typing import NamedTuple

from evaluation.records.grade import CallCounts, Grade, StepCounts
from evaluation.records.manifest import Manifest
from evaluation.records.trial import TrialRecord

CATEGORIES = {
    "P": (
        "OCR ImageDescription RegionAttributeDescription TextToBbox ImageQualityTest SpeechToText "
        "SoundCharacteristicExtraction VideoDescription VideoObjectDetection VideoOCR"
    ),
    "O": (
        "DrawBox AddText GoogleSearch ReadCSV ReadDOCX ReadPDF ReadPPTX ReadXLSX CsvFileGenerator XlsxFileGenerator "
        "DocxFileGenerator PdfFileGenerator PptxFileGenerator HtmlFileGenerator AudioClipTool NoiseReduction "
        "PitchShifting VideoClip AddTextVideoTool"
    ),
    "L": "Calculator Solver Plot MathOCR CountGivenObject Prover",
    "C": "TextToImage ImageStylization TextToVideoTool",
}
CATEGORY_OF = {tool: initial for initial, tools in CATEGORIES.items() for tool in tools.split()}
"""GTA's own tools only: the paper's figures must not move when a tool is added here or mounted by the user."""


class Metric(NamedTuple):
    value: float
    """On the paper's scale."""
    tasks: int
    """How many tasks it is over."""


class _Trial(NamedTuple):
    record: TrialRecord
    grade: Grade
    weight: float
    """The share of its task's scored repeats, so that every task counts once."""


_Figures = Iterator[tuple[str, Metric | None]]


def gta_metrics(records: Sequence[TrialRecord], manifest: Manifest) -> dict[str, Metric]:
    """The figures that these trials can give, by the paper's names. An unscored trial counts in none."""
    graded = [(record, record.grade) for record in records if record.grade and record.score is not None]
    repeats = Counter(record.task for record, _ in graded)
    trials = [_Trial(record, grade, 1 / repeats[record.task]) for record, grade in graded]
    if manifest.mode == "step":
        figures = [*_step_by_step(trials)]
    else:
        workflows = [trial for trial in trials if trial.grade.leaves]
        figures = [*_end_to_end([trial for trial in trials if not trial.grade.leaves]), *_workflow(workflows, manifest)]
    return {name: metric for name, metric in figures if metric}


def metrics_by_scenario(records: Sequence[TrialRecord], manifest: Manifest) -> dict[str, dict[str, Metric]]:
    scenarios = sorted({record.scenario for record in records if record.scenario})
    return {
        name: gta_metrics([record for record in records if record.scenario == name], manifest) for name in scenarios
    }


def _end_to_end(trials: list[_Trial]) -> _Figures:
    answered = [trial for trial in trials if trial.grade.official is not None]
    yield "AnsAcc", _percent(answered, _official)
    yield "AnsAcc-corrected", _percent(answered, _corrected)
    # Over only some of the trials, it would not compare with the figures beside it.
    if all(trial.grade.strict is not None for trial in answered):
        yield "AnsAcc-strict", _percent(answered, lambda trial: trial.grade.strict or 0)
    if len(answered) < len(trials):
        yield "AnsAcc+I", _percent(trials, lambda t: t.grade.score if t.grade.official is None else t.grade.official)
    for initial in CATEGORIES:
        yield f"{initial}-F1", _f1([trial for trial in trials if trial.grade.calls], initial)


def _f1(trials: list[_Trial], initial: str) -> Metric | None:
    def calls(trial: _Trial) -> CallCounts:
        return trial.grade.calls.get(initial, CallCounts(0, 0, 0))

    if not any(calls(trial).reference for trial in trials):
        return None
    # The harmonic mean of hits / made and hits / reference.
    return _percent(trials, lambda t: 2 * calls(t).hits, lambda t: calls(t).made + calls(t).reference)


def _step_by_step(trials: list[_Trial]) -> _Figures:
    def steps(trial: _Trial) -> StepCounts:
        return trial.grade.steps or StepCounts(0, 0, 0, 0)

    def calls(trial: _Trial) -> int:
        return steps(trial).reference_calls

    yield "InstAcc", _percent(trials, lambda t: steps(t).aligned, lambda t: calls(t) + (t.grade.official is not None))
    yield "ToolAcc", _percent(trials, lambda t: steps(t).right_tool, calls)
    yield "ArgAcc", _percent(trials, lambda t: steps(t).right_arguments, calls)
    yield "SummAcc", _percent([trial for trial in trials if trial.grade.official is not None], _official)


def _workflow(trials: list[_Trial], manifest: Manifest) -> _Figures:
    def passed(trial: _Trial) -> int:
        return sum(score > manifest.scoring.threshold for score in trial.grade.leaves.values())

    def categories(trial: _Trial) -> set[str | None]:
        entry = manifest.tasks.get(trial.record.task)
        return {CATEGORY_OF.get(tool) for tool in (entry.tools or () if entry else ())}

    if not (mean := _percent(trials, lambda trial: trial.grade.score)):
        return
    root = Metric(mean.value / 10, mean.tasks)
    yield "Root Score", root
    yield "Root SR", _percent(trials, _solved)
    yield "Leaf SR", _percent(trials, passed, lambda trial: len(trial.grade.leaves))
    yield "Tool SR", _percent(trials, _sound_calls, lambda trial: trial.record.tool_calls)
    for initial in CATEGORIES:
        yield f"{initial}-SR", _percent([trial for trial in trials if initial in categories(trial)], _solved)
    sampled = [trial for trial in trials if trial.grade.spread is not None]
    if spread := _percent(sampled, lambda trial: trial.grade.spread or 0):
        yield "Judge spread", Metric(spread.value / 100, spread.tasks)
    cost = _total(trials, lambda trial: trial.record.cost_usd or 0)
    if cost and all(trial.record.cost_usd is not None for trial in trials):
        yield "Score/Cost", Metric(root.value / cost, root.tasks)


def _official(trial: _Trial) -> float:
    return trial.grade.official or 0


def _corrected(trial: _Trial) -> float:
    return trial.grade.score if trial.grade.corrected is None else trial.grade.corrected


def _solved(trial: _Trial) -> bool:
    return bool(trial.grade.solved)


def _sound_calls(trial: _Trial) -> int:
    return trial.record.tool_calls - trial.record.conduct.tool_errors


def _total(trials: list[_Trial], value: Callable[[_Trial], float]) -> float:
    return fsum(trial.weight * value(trial) for trial in trials)


def _percent(
    trials: list[_Trial], part: Callable[[_Trial], float], whole: Callable[[_Trial], float] = lambda _: 1
) -> Metric | None:
    if not (total := _total(trials, whole)):
        return None
    return Metric(100 * _total(trials, part) / total, len({trial.record.task for trial in trials}))
