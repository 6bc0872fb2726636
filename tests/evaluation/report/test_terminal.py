from io import BytesIO, StringIO, TextIOWrapper

from rich.console import Console

from evaluation.messages import Usage
from evaluation.records.conditions import Analysis
from evaluation.records.trial import Conduct
from evaluation.report.terminal import print_summary
from evaluation.summary.build import summarize
from tests.support.made_up_runs import cell, in_rounds, manifest_of, random_trials


def printed(trials, terminal=False, **manifest):
    console = Console(file=StringIO(), width=80, force_terminal=terminal, color_system=None)
    print_summary(summarize(trials, manifest_of(trials, **manifest)), console)
    return console.file.getvalue()


def row(text, harness):
    return next(line.split() for line in text.splitlines() if line.startswith(f"{harness} "))


def test_a_row_has_the_score_and_what_it_took():
    spend = {"model_calls": 4, "tool_calls": 3, "input_tokens": 12_000, "output_tokens": 300, "seconds": 14.2}
    text = printed(cell("a", [1] * 8, cost_usd=0.0123, **spend) + cell("b", [0] * 8, **spend))
    assert row(text, "a") == ["a", "8", "100.0", "63-100", "4.0", "3.0", "12.3k", "$0.0123", "14.2s"]
    assert row(text, "b")[-2] == "n/a"
    assert text.splitlines()[-1] == "  a beats b by 100 points (95% interval 26 to 100) at about the same tokens."


def test_one_success_and_nine_outages_is_not_100():
    text = printed(cell("a", [1] + [None] * 9))
    assert row(text, "a")[2:4] == ["n/a", "n/a"]
    assert "9 of 10 trials unscored" in text
    assert "100.0" not in text


def test_long_labels_fit_80_columns_and_cut_no_figure():
    trials = random_trials(
        12, ["react", "feedback,inner=react,inner.protocol=text,mode=checkpoint,rounds=3"], ["m", "n"], 2
    )
    text = printed(trials, terminal=True)
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    assert len(row(text, "react")) == 9
    assert "interaction" in text
    assert [line for line in text.splitlines() if line.endswith(" ")] == []


def test_rounds_have_a_table_only_in_a_run_that_has_them():
    usage = Usage(calls=1, input_tokens=900, cost_usd=0.25)
    reviewed = {"reveal": 0.5, "conduct": Conduct(reviews=1), "review_usage": usage}
    trials = [in_rounds(n, "a-long-label," * 4, [0, 0], [10, 0], [10, 0], [10, 10], **reviewed) for n in range(8)]
    text = printed([*trials, in_rounds(0, "b", [10, 0], [0, 0])], terminal=True)
    rounds = text.partition("Rounds")[2]
    assert " ".join(row(rounds, "b")) == "b 50.0 0.0 0.0 -50.0 -100 to 100 0 of 1 1 of 1"
    assert "took 900 tokens a trial ($0.25), beside the agent's" in " ".join(rounds.split())
    assert "reveal=0.5" in rounds
    assert max(map(len, text.splitlines())) <= 80
    assert "round" not in printed(cell("a", [1]) + cell("b", [0])).lower()


def test_a_label_is_neither_markup_nor_an_escape_sequence():
    text = printed(cell("[/red]\x1b[2J", [1]) + cell("b", [0], model="m"), terminal=True)
    assert "[/red]" in text
    assert "\x1b" not in text


def test_an_ascii_terminal_gets_ascii():
    console = Console(file=TextIOWrapper(BytesIO(), encoding="ascii"))
    print_summary(summarize(cell("Zoë", [1]) + cell("b", [0])), console)
    assert b"Zo? leads b" in console.file.buffer.getvalue()


def test_many_harnesses_give_a_sorted_table_and_few_lines():
    trials = [each for n in range(10) for each in cell(f"h{n}", [1] * 6 * n + [0] * (60 - 6 * n))]
    text = printed([*trials, *cell("odd", [0] * 60, conduct=Conduct(own_tool_calls=1))])
    assert text.splitlines()[4].split()[0] == "h9"
    assert [row(text, name)[4] for name in ("h9", "h8", "h7")] == ["1", "1", "2"]
    assert "odd used tools of its own" in text
    assert len(text.splitlines()) < 30


def test_an_ablation_is_one_table():
    trials = cell("whole", [1] * 20, input_tokens=900) + cell("no-plan", [0] * 10 + [1] * 10, input_tokens=600)
    text = printed(trials, terminal=True, analysis=Analysis(ablations={"whole": {"plan": "no-plan"}}))
    assert row(text, "plan")[:2] + row(text, "plan")[5:] == ["plan", "+50.0", "+300", "(+300", "to", "+300)", "helps"]
    assert "Verdicts" not in text


def test_a_caveat_about_the_whole_harness_is_said_once_for_all_its_parts():
    own = {"whole": 1, "no-plan": 1, "no-review": 0}
    trials = [each for arm, calls in own.items() for each in cell(arm, [1] * 20, conduct=Conduct(own_tool_calls=calls))]
    parts = {"plan": "no-plan", "review": "no-review"}
    text = printed(trials, analysis=Analysis(ablations={"whole": parts}))
    assert [line.partition(" used")[0].strip() for line in text.splitlines() if "of its own" in line] == [
        "! every part: whole",
        "! plan: no-plan",
    ]


def test_a_long_label_folds_between_its_options():
    options = ["feedback,", "inner.protocol=text,", "mode=checkpoint"]
    text = printed(cell("".join(options), [1] * 8))
    assert set(options) <= set(text.split())
