import json
import random

import pytest

from evaluation.importers.scores import read_scores
from evaluation.records.trial import TrialRecord
from evaluation.summary.build import summarize
from harnesses.cli import main

PLAIN = "task,harness,model,score\n1,a,m,0.5\n2,a,m,1\n1,b,m,0.25\n2,b,m,0\n"


@pytest.fixture
def analyze(tmp_path, capsys):
    def analyze(content, *flags):
        path = tmp_path / "scores.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["analyze", str(path), "--json", *flags])
        out, error = capsys.readouterr()
        return status, json.loads(out) if out else error

    return analyze


def test_the_summary_has_the_promised_shape(analyze):
    status, summary = analyze(PLAIN)
    assert status == 0
    assert (
        summary["cells"][0].items() >= {"harness": "a", "model": "m", "tasks": 2, "score": 0.75, "unscored": 0}.items()
    )
    assert summary["comparisons"][0].items() >= {"a": "a", "b": "b", "diff": 0.625, "p": 0.5, "p_adjusted": 0.5}.items()
    assert summary["cells"][0]["spend"]["tokens"] is None


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace("task,harness,model,score", " Task ,HARNESS,Model,Score,,"),
        PLAIN.replace("\n", "\n\n,,,\n"),
        "sep=;\n" + PLAIN.replace(",", ";"),
        "Results, March\n\n" + PLAIN,
        PLAIN.replace("0.5", '"0,5"').replace("0.25", "25 %").replace(",1\n", ",TRUE\n"),
        PLAIN.replace("1,b", "task,harness,model,score\n1,b").rstrip(),
    ],
)
def test_files_are_read_as_spreadsheets_save_them(analyze, content):
    assert analyze(content) == analyze(PLAIN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PLAIN + "\n3,a,m,high\n", "row 7: the score 'high' is not a number"),
        (PLAIN + "3,a,m,7\n", "row 6: the score 7 is not between 0 and 1"),
        (PLAIN + "3,a,m,0,5\n", "row 6: more cells than columns"),
        (PLAIN + "3,,,0.4\n", "row 6: the harness is empty"),
        (PLAIN + "3,A,m,1\n", "row 6: the harness A is a in row 2"),
        (PLAIN + '3,"a,m,1\n4,a,m,1\n', "row 6: a quotation mark is never closed"),
        (
            "task,harness,model,score,repeat\n1,a,m,1,0\n1,a,m,0,0\n",
            "row 3: the same task, harness, model and repeat as row 2",
        ),
        ("task,harness,model,score,cluster\n1,a,m,1,x\n1,b,m,0,y\n", "row 3: task 1 has the cluster y, and x in row 2"),
        ("task,harness,model,score,Score\n1,a,m,1,1\n", "two columns are named score"),
        ("task,agent,model,score\n1,a,m,1\n", "no column named harness"),
        ("task,agent,trial,reward\n1,a,0,1\n1,b,1,0\n", "no column named harness"),
        ("task,harness,model,score\n", "no rows"),
        ("", "no column named task"),
    ],
)
def test_what_cannot_be_read_is_named_in_one_line(analyze, content, message):
    status, error = analyze(content)
    assert (status, error.count("\n")) == (2, 1)
    assert message in error


def test_an_empty_score_is_unscored_and_a_second_row_is_a_repeat(analyze):
    status, summary = analyze(PLAIN + "3,a,m,\n2,a,m,0\n")
    assert status == 1
    assert summary["cells"][0].items() >= {"tasks": 2, "score": 0.5, "unscored": 1}.items()


def test_rewards_of_one_agent_give_pass_k_with_an_interval_by_cluster(analyze):
    solved = [4] * 3 + [2] * 3 + [0] * 4
    rows = [f"{task},{trial},{int(trial < times)}" for task, times in enumerate(solved) for trial in range(4)]
    (alone,) = analyze("\n".join(["task,trial,reward", *rows]))[1]["cells"]
    assert alone["harness"] == "scores"
    assert [each["pass_all_k"] for each in alone["passes"]] == pytest.approx([0.45, 0.35, 0.3, 0.3])
    # Clopper and Pearson's, for 3 and for 6 of 10.
    assert alone["passes"][3]["pass_all_k_ci"] == pytest.approx([0.0667, 0.6525], abs=1e-4)
    assert alone["passes"][3]["pass_at_k_ci"] == pytest.approx([0.2624, 0.8784], abs=1e-4)
    copies = [f"{copy}-{row},{row.partition(',')[0]}" for row in rows for copy in "abc"]
    (tripled,) = analyze("\n".join(["task_id,trial,reward,cluster", *copies]))[1]["cells"]
    assert tripled["passes"][3]["pass_all_k_ci"] == pytest.approx(alone["passes"][3]["pass_all_k_ci"])


def test_another_scale_and_a_baseline(analyze):
    _, summary = analyze(PLAIN, "--max-score", "10", "--baseline", "a")
    assert summary["comparisons"][0].items() >= {"a": "b", "b": "a", "diff": pytest.approx(-0.0625)}.items()


def test_a_cluster_may_be_named_like_a_task_outside_it(analyze):
    _, summary = analyze("task,harness,model,score,cluster\n1,a,m,1,\n2,a,m,1,1\n3,a,m,1,1\n")
    assert summary["cells"][0]["clusters"] == 2


@pytest.mark.parametrize(
    "rows",
    [
        "Average,,,0.44\n",
        ",,Grand Total,1.75\n",
        ",a Average,,75%\n",
        "Mean:,a,m,0.75\nMean:,b,m,0.13\n",
        "AVERAGE,all,all,0.44\n",
    ],
)
def test_a_row_that_sums_up_is_passed_over_with_a_note(analyze, rows):
    (_, plain), (status, summary) = analyze(PLAIN), analyze(PLAIN + rows)
    assert (status, summary["cells"], summary["comparisons"]) == (0, plain["cells"], plain["comparisons"])
    assert summary["notes"][0].startswith("Passed over as an average or a total, and no task: row")


def test_a_task_may_be_called_sum(analyze):
    _, summary = analyze(PLAIN + "sum,a,m,1\nsum,b,m,1\n")
    assert summary["comparisons"][0]["tasks"] == 3


@pytest.mark.parametrize(
    ("columns", "cells", "spend"),
    [
        ("tokens,cost", '"12,300",$0.50', {"tokens": 12300, "cost_usd": 0.5}),
        ("Total_Tokens,cost_usd", '12.300,"0,125"', {"tokens": 12300, "cost_usd": 0.125}),
        ("input_tokens,output_tokens,seconds", '100.0,20,"1,200.5"', {"tokens": 120, "seconds": 1200.5}),
        ("Input Tokens,output-tokens,Cost USD", "100,20,0.5", {"tokens": 120, "cost_usd": 0.5}),
        ("tokens,cost", 'many,"1,200"', {"tokens": None, "cost_usd": None}),
    ],
)
def test_tokens_and_cost_are_read(analyze, columns, cells, spend):
    _, summary = analyze(f"task,harness,model,score,{columns}\n1,a,m,1,{cells}\n")
    assert summary["cells"][0]["spend"].items() >= spend.items()
    assert sum("row 2" in note for note in summary["notes"]) == list(spend.values()).count(None)


def test_a_figure_that_some_trials_lack_is_unknown_and_not_low(analyze):
    _, summary = analyze("task,harness,model,score,tokens\n1,a,m,1,50\n2,a,m,1,\n1,b,m,1,70\n2,b,m,,\n")
    assert [cell["spend"]["tokens"] for cell in summary["cells"]] == [None, 70]
    assert "No figure of tokens is shown for a on m" in summary["notes"][0]


def test_a_column_of_mean_counts_is_not_read_as_thousands(analyze):
    _, summary = analyze("task,harness,model,score,model_calls\n1,a,m,1,3.667\n2,a,m,1,3.5\n")
    assert summary["cells"][0]["spend"]["model_calls"] is None
    assert "row 3: the model_calls '3.5' is not a whole number" in summary["notes"][0]


def test_the_gate_sets_the_exit_status(analyze):
    table = "task,harness,model,score\n" + "".join(f"{n},old,m,1\n{n},new,m,{int(n >= 8)}\n" for n in range(40))
    gated = ("--baseline", "old", "--fail-if-worse")
    assert [analyze(table, *gated, limit)[0] for limit in ("19", "20")] == [3, 0]
    assert analyze(table + "40,new,m,\n", *gated, "20")[0] == 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--fail-if-worse 3", "needs --baseline"), ("--margin 0", "than 0"), ("--margin nan", "finite")],
)
def test_choices_that_make_no_sense_are_refused(analyze, flags, message):
    status, error = analyze(PLAIN, *flags.split())
    assert (status, message in error) == (2, True)


def test_rows_give_the_summary_that_whole_records_give(tmp_path):
    draw = random.Random(0)
    rows = [
        f"t{task},{harness},{model},{draw.choice(['0', '1', '1', '1', '1', ''])},{draw.randrange(900)},c{task % 9}"
        for task in [*range(12)] * 2
        for harness in ("a", "b", "a+faults", "b+faults")
        for model in "mn"
    ]
    (path := tmp_path / "scores.csv").write_text("\n".join(["task,harness,model,score,tokens,cluster", *rows]))
    trials = read_scores([path]).trials
    summary = summarize(trials)
    assert summary.loss_comparisons
    assert summary == summarize([TrialRecord.model_validate(trial, from_attributes=True) for trial in trials])


def test_a_leaderboard_of_fractional_scores_has_verdicts_and_cost_intervals_even_with_a_gap(analyze):
    draw = random.Random(0)
    rows = [
        f"{task},h{harness},m,{0.5 * (harness == 0) + draw.random() / 2},{draw.randrange(500, 900)}"
        for harness in range(42)
        for task in range(60)
    ]
    rows[0] = "0,h0,m,,"
    comparisons = analyze("\n".join(["task,harness,model,score,tokens", *rows]))[1]["comparisons"]
    assert [each["winner"] for each in comparisons if each["winner"]] == ["h0"] * 41
    assert all(each["ci"][0] > -1 and each["ci"][1] < 1 and each["cost"]["ci"] for each in comparisons)
