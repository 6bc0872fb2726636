"""The tables of results, and the forms in which any of them is written."""

import csv
from io import StringIO

import pytest
from rich.console import Console

from evaluation.messages import Usage
from evaluation.records.audit import read_audit
from evaluation.records.folder import read_trials
from evaluation.records.trial import TrialKey
from evaluation.report import write_report
from evaluation.report.markup import as_html, drawn
from evaluation.report.terminal import print_blocks
from evaluation.summary.blocks import Choice, Fold, Link, Names, Quantity, Table
from evaluation.summary.build import summarize
from evaluation.summary.latex import as_latex
from evaluation.summary.sections import brief, full
from evaluation.summary.sections.findings import Findings
from evaluation.summary.sections.scores import task_scores
from evaluation.summary.typesetting import as_csv, as_markdown, joined
from evaluation.summary.units import DOLLARS, POINTS, SCORE, SECONDS, TIMES, TOKENS
from tests.support.latex import ODD_LABEL, compiled
from tests.support.made_up_runs import cell, in_rounds, manifest_of, random_trials
from tests.support.made_up_study import made_up_study

WORDS = {
    *(
        "Model",
        "Harness",
        "Harnesses",
        "Part",
        "Finding",
        "Pattern",
        "Example",
        "What usually mends it",
        "Outcome",
        "Source",
    ),
    *("Verdict", "Equal within 5", "Probe", "Result", "The judge is shown", "Right score", "Task", "Checkpoint"),
    *("Reason", "Against", "Was", "Scored by stern"),
}
NEW = Table(
    "Robustness",
    [
        {
            "Harness": Names("=a"),
            "Loss": Quantity(-0.1025, POINTS, (-0.164, -0.036)),
            "Tokens": Quantity(12_840, TOKENS),
            "Time": Quantity(63.14, SECONDS),
            "Lost": Quantity(1, out_of=9, trials=[Link(TrialKey("t<1>", "=a", "m", 0))]),
            "Never known": None,
        }
    ],
    "Loss",
)


def tables(blocks):
    for block in blocks:
        if isinstance(block, Table):
            yield block
        elif isinstance(block, Fold):
            yield from tables(block.blocks)
        elif isinstance(block, Choice):
            yield from tables(each for _, option in block.options for each in option)


def all_tables(run):
    tasks = list(dict.fromkeys(trial.task for trial in run.trials))
    return [*tables(block for _, blocks in full(run) for block in blocks), task_scores(run, tasks)]


def findings(trials):
    return Findings(summarize(trials, manifest_of(trials)), trials)


def rows_of(table):
    return list(csv.DictReader(StringIO(joined(as_csv(table)).removeprefix("\ufeff"))))


def printed(blocks, width=80):
    print_blocks(blocks, console := Console(file=StringIO(), width=width))
    return console.file.getvalue()


@pytest.fixture(scope="module")
def every_table(tmp_path_factory):
    folder = made_up_study(tmp_path_factory.mktemp("study"))
    trials = read_trials(folder)
    study = Findings(write_report(folder), trials, read_audit(folder))
    spend = {"input_tokens": 12_840, "cost_usd": 0.02, "seconds": 163.1, "user_usage": Usage(1, cost_usd=0.01)}
    rounds = [
        in_rounds(n, label, [0, 0], [10, 10 * (n % 2)], reveal=0.5, **spend) for n in range(9) for label in ("a", "b")
    ]
    labels = [ODD_LABEL, "feedback,inner=react,inner.protocol=text,mode=checkpoint,rounds=3", "W" * 60, "react"]
    wide = random_trials(50, labels, ["local/HuggingFaceTB/SmolLM2-1.7B-Instruct", "[m]"], 2)
    return [table for run in (study, findings(rounds), findings(wide)) for table in all_tables(run)]


def test_every_figure_of_every_csv_is_one_plain_number(every_table):
    assert len({table.title for table in every_table}) >= 20
    for table in every_table:
        for row in rows_of(table):
            for heading, text in row.items():
                assert heading in WORDS or text == "" or f"{float(text)}", (table.title, heading)


@pytest.mark.real
def test_every_table_fits_a_default_article(every_table, tmp_path):
    log = compiled(tmp_path, *(joined(as_latex(table)) for table in every_table))
    assert [line for line in log.splitlines() if "Overfull" in line or "too large" in line] == []


def test_a_new_table_is_drawn_by_every_output_with_one_rounding():
    assert rows_of(NEW) == [
        {
            "Harness": "'=a",
            "Loss (points)": "-10.25",
            "Loss low (points)": "-16.4",
            "Loss high (points)": "-3.6",
            "Loss level (%)": "95",
            "Tokens": "12840",
            "Time (s)": "63.14",
            "Lost": "1",
            "Lost out of": "9",
        }
    ]
    for text in (printed([NEW]), as_html([NEW]), joined(as_markdown(NEW)), joined(as_latex(NEW))):
        plain = text.replace("\N{MINUS SIGN}", "-").replace("$-$", "-")
        assert all(figure in plain for figure in ("-10.3", "-16 to -4", "12.8k", "63.1s", "1 of 9")), text
        assert "Never known" not in text
    assert "t&lt;1&gt;" in as_html([NEW])
    assert "('link', {'task': 't<1>', 'harness': '=a', 'model': 'm', 'repeat': 0, 'step': None}" in repr(
        list(drawn([NEW]))
    )


def test_a_narrow_terminal_goes_on_in_a_second_table_and_cuts_no_figure():
    lines = printed([NEW], width=32).splitlines()
    assert max(map(len, lines)) <= 32
    assert [line.split()[1:] for line in lines if line.startswith("=a")] == [
        ["-10.3", "-16", "to", "-4"],
        ["12.8k", "63.1s", "1", "of", "9"],
    ]


@pytest.mark.parametrize(
    ("unit", "value", "text"),
    [
        (SCORE, 0.0625, "6.3"),
        (POINTS, -0.0625, "-6.3"),
        (POINTS, 0.0002, "+0.02"),
        (POINTS, -1e-12, "0.0"),
        (TIMES, 1.0004, "1.0004"),
        (DOLLARS, 0.00001, "<$.0001"),
        (TOKENS, None, "n/a"),
    ],
)
def test_rounding_never_hides_a_finding(unit, value, text):
    assert unit(value) == text


def test_a_withheld_verdict_gives_its_reason_and_no_difference():
    run = findings(cell("a", [1] * 20, model_calls=1) + cell("b", [0] * 5 + [None] * 15))
    (comparison,) = run.summary.comparisons
    assert comparison.withheld
    (table,) = [each for each in all_tables(run) if each.file == "comparisons"]
    (row,) = rows_of(table)
    assert (row["Difference (points)"], row["Holm p"], row["Verdict withheld"]) == ("", "", comparison.withheld)
    assert comparison.withheld in printed(brief(run.summary))
    assert "Verdict withheld" in as_html(brief(run.summary))
