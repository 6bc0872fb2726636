import json

import pytest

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
        (PLAIN + "Total,,,0.4\n", "row 6: the harness is empty"),
        (PLAIN + "3,A,m,1\n", "row 6: the harness A is a in row 2"),
        (PLAIN + '3,"a,m,1\n4,a,m,1\n', "row 6: a quotation mark is never closed"),
        (
            "task,harness,model,score,repeat\n1,a,m,1,0\n1,a,m,0,0\n",
            "row 3: the same task, harness, model and repeat as row 2",
        ),
        ("task,harness,model,score,cluster\n1,a,m,1,x\n1,b,m,0,y\n", "row 3: task 1 has the cluster y, and x in row 2"),
        ("task,harness,model,score,Score\n1,a,m,1,1\n", "two columns are named score"),
        ("task,agent,model,score\n1,a,m,1\n", "no column named harness"),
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


def test_another_scale_and_a_baseline(analyze):
    _, summary = analyze(PLAIN, "--max-score", "10", "--baseline", "a")
    assert summary["comparisons"][0].items() >= {"a": "b", "b": "a", "diff": pytest.approx(-0.0625)}.items()


def test_a_cluster_may_be_named_like_a_task_outside_it(analyze):
    _, summary = analyze("task,harness,model,score,cluster\n1,a,m,1,\n2,a,m,1,1\n3,a,m,1,1\n")
    assert summary["cells"][0]["clusters"] == 2
