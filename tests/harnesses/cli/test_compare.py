"""What `compare` does before anything is spent."""

import asyncio
import json
import re
from argparse import ArgumentParser

import pytest

from harnesses.cli import main
from harnesses.cli.arguments import compare as add_arguments
from harnesses.study.config import StudyConfig
from harnesses.study.planning import make_plan
from tests.support.runs import sums, write

MODEL = "openai/m,base_url=http://127.0.0.1:1/v1"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")
    sums(tmp_path, 3)


def study(*words):
    parser = ArgumentParser()
    add_arguments(parser)
    arguments = parser.parse_args(words)
    return asyncio.run(make_plan(StudyConfig.read({name: getattr(arguments, name) for name in StudyConfig.flags()})))


def test_with_no_arguments_it_plans_the_starter_comparison_and_leaves_a_key_alone(capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "invented")
    assert main(["compare", "--dry-run"]) == 0
    printed = capsys.readouterr().out
    for words in ("react", "langgraph", "SmolLM2-1.7B-Instruct", "4 model calls", "--model anthropic/"):
        assert words in printed
    assert not (tmp_path / "runs").exists()


def test_the_help_puts_every_setting_in_a_group_and_the_everyday_ones_first(capsys):
    with pytest.raises(SystemExit):
        main(["compare", "--help"])
    usage, *parts = capsys.readouterr().out.split("\n\n")
    groups = {part.partition(":\n")[0]: re.findall(r"^  --([\w-]+)", part, re.MULTILINE) for part in parts}
    groups = {title: flags for title, flags in groups.items() if flags}
    assert "\n" not in usage
    assert "options" not in groups
    assert next(iter(groups)) == "everyday flags"
    assert groups["everyday flags"][:7] == ["tasks", "only", "split", "limit", "harness", "model", "out"]
    assert max(map(len, groups.values())) < 10
    shown = [flag.replace("-", "_") for flags in groups.values() for flag in flags]
    assert sorted(shown) == sorted([*StudyConfig.flags(), "watch"])


def test_harnesses_are_interleaved_and_take_turns_to_go_first():
    plan = study("--tasks", "tasks.json", "--harness", "react", "noop", "--model", MODEL)
    order = [f"{key.task} {key.harness}" for key in plan.keys()]  # noqa: SIM118
    assert order == ["t0 react", "t0 noop", "t1 noop", "t1 react", "t2 react", "t2 noop"]


def test_a_task_whose_tool_is_missing_is_left_out_with_the_reason(tmp_path, capsys):
    tasks = [{"id": "needs", "tools": ["OCR"]}, {"id": "takes-all"}]
    write(tmp_path / "t.json", json.dumps([{**task, "prompt": "?", "answer": "1"} for task in tasks]))
    assert main(["compare", "--tasks", "t.json", "--model", MODEL, "--without-tool", "OCR", "--dry-run"]) == 0
    printed = capsys.readouterr().out
    assert "1 task is left out (needs): OCR is unavailable: left out by --without-tool" in printed
    assert "1: takes-all" in printed
    assert "Not offered: OCR" in printed
    assert "for any verdict" in printed


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--repeats", "0"], "--repeats"),
        (["--timeout", "nan"], "--timeout"),
        (["--harness", "react", "react"], "as=NAME"),
        (["--harness", "react,max-model-calls=x"], "max-model-calls"),
        (["--harness", "reference"], "t0 has none"),
        (["--baseline", "raect"], "Did you mean react?"),
        (["--only", "t7"], "no task t7"),
        (["--max-cost", "1"], "price"),
        (["--mode", "step", "--harness", "react"], "leave out --harness"),
        (["--without-tool", "Calculator"], "None of the 3 tasks"),
        (["--judge", "openai/gpt-6.2-sol"], "OPENAI_API_KEY"),
        (["--tasks", "judged.json"], "--judge"),
        (["--tasks", "typo.json"], "Did you mean OCR?"),
        (["--out", "tasks.json"], "is a file"),
        (["--config", "absent.yaml"], "absent.yaml"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(tmp_path, capsys, words, message):
    write(tmp_path / "judged.json", '[{"id": "a", "prompt": "?", "checkpoints": [{"id": "c", "requirements": "r"}]}]')
    write(tmp_path / "typo.json", '[{"id": "a", "prompt": "?", "answer": "1", "tools": ["ocr"]}]')
    assert main(["compare", "--tasks", "tasks.json", "--model", MODEL, *words]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "runs").exists()


def test_a_config_file_says_what_the_flags_say_and_yields_to_them(tmp_path):
    sums(tmp_path / "my study", 3)
    config = f"""
        tasks: tasks.json
        only: [t0, t2]
        harness:
          - react,protocol=text
          - {{name: feedback, inner: {{name: react, turns: 2}}, reasons: false, max-model-calls: 9, as: fb}}
        model: {MODEL}
        max-model-calls: 4
        max_tool_calls: 7
        repeats: 2
        count-similarity: yes
    """
    read = study("--config", str(write(tmp_path / "my study/study.yaml", config)), "--repeats", "5")
    assert list(read.tasks) == ["t0", "t2"]
    choices = [arm.choice for arm in read.arms.values()]
    assert [(h.label, h.budget.max_model_calls, h.budget.max_tool_calls) for h in choices] == [
        ("react,protocol=text", 4, 7),
        ("fb", 9, 7),
    ]
    assert choices[1].spec.options == {"inner": "react", "inner.turns": "2", "reasons": "false"}
    assert (read.manifest.repeats, read.manifest.analysis.count_similarity) == (5, True)
    assert choices[0].base == tmp_path / "my study"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("repeat: 2", "Did you mean repeats?"),
        ("repeats: many", "repeats: expected a valid integer"),
        ("tasks: [a, b]", "one value"),
        ("harness: [{protocol: text}]", "needs a name"),
        ("- react", "must map settings"),
    ],
)
def test_a_mistake_in_a_config_file_names_the_file(tmp_path, capsys, config, message):
    assert main(["compare", "--config", str(write(tmp_path / "study.yaml", config))]) == 2
    error = capsys.readouterr().err
    assert "study.yaml" in error
    assert message in error
