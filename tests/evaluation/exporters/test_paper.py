from xml.etree import ElementTree

import pytest

from evaluation.records.conditions import Budget
from evaluation.records.manifest import HarnessEntry
from harnesses.cli import main
from tests.support.latex import ODD_LABEL, compiled
from tests.support.made_up_runs import cell, manifest_of, random_trials, write_run
from tests.support.made_up_study import made_up_study


def export(run):
    assert main(["export", str(run), "--format", "paper", "--out", str(run / "paper")]) == 0
    return {path.name: path.read_text() for path in (run / "paper").iterdir()}


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def test_tables_charts_and_cards(tmp_path):
    trials = cell("_a", [1, 1, 1, 0], cost_usd=0.5) + cell("$b$", [0, 1, 0, 0], cost_usd=0.25) + cell("c", [None] * 4)
    entry = HarnessEntry(name="react", options={"turns": 3}, budget=Budget(max_model_calls=5), context="It forgets.")
    files = export(write_run(tmp_path, trials, manifest_of(trials, {"_a": entry}, tools={"OCR": "rapid"})))
    assert "| \\_a | 75.0 |" in files["scores.md"]
    assert "| c | n/a | n/a |" in files["scores.md"]
    assert "\\_a minus \\$b\\$ & +50.0 &" in files["comparisons.tex"]
    first, second, _ = files["harness-cards.md"].split("Harness card:")[1:]
    for fact in ("turns=3", "5 model calls", "OCR", "It forgets.", "Against c: "):
        assert fact in first
    assert "not declared" in second
    for chart in ("scores.svg", "score-against-cost.svg"):
        assert {"_a", "$b$"} <= set(words_of(files[chart]).split())
    assert "Dollars for a trial" in words_of(files["score-against-cost.svg"])


def test_a_run_with_no_score_and_no_spending(tmp_path):
    assert "No spending was recorded" in words_of(
        export(write_run(tmp_path, cell("a", [None])))["score-against-cost.svg"]
    )


@pytest.mark.real
def test_the_latex_compiles_whatever_the_labels(tmp_path):
    odd = write_run(tmp_path / "odd", random_trials(9, [ODD_LABEL, "react,protocol=text,turns=3", "*"], ["[m]", "n"]))
    tables = [
        text for run in (odd, made_up_study(tmp_path / "study")) for name, text in export(run).items() if ".tex" in name
    ]
    assert len(tables) == 11
    assert "Overfull" not in compiled(tmp_path, *tables)
