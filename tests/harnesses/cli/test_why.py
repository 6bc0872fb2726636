"""`why` on a real run, in which one harness drops its work on half of the tasks."""

import json
import shutil

import pytest

from harnesses import api
from harnesses.cli import main
from tests.support.made_up_runs import cell, write_run
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare, write

HASTY = """
from harnesses import Message
from harnesses.builtin import react

async def run(trial):
    if "11 * 2" in trial.prompt or "11 * 3" in trial.prompt:
        await trial.chat([Message.user(trial.prompt)], trial.tools)
        if "11 * 3" in trial.prompt:
            await trial.call_tool("OCR" * 2, {})
        return "7"
    return await react.run(trial)
"""
MINE = '''
def said_seven(trace):
    """answered 7

    Ask again.
    """
    return trace.record.answer == "7"

def broken(trace):
    return trace.nothing

def wordy(trace):
    return "yes"
'''


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("why")
    write(folder / "hasty.py", HASTY)
    write(folder / "mine.py", MINE)
    chain = [{"tool": "Calculator", "arguments": {"expression": "1"}}]
    tasks = [
        {"id": f"t{n}", "prompt": f"Compute 11 * {n}", "tools": ["Calculator"], "answer": str(11 * n), "chain": chain}
        for n in range(2, 6)
    ]
    write(folder / "tasks.json", json.dumps(tasks))
    with ModelServer(calculating) as server:
        return compare(
            folder, "--tasks", "tasks.json", "--harness", "react", "hasty.py:run,as=hasty", "--model", server.spec()
        )


def printed(capsys, *arguments):
    assert main(["why", *map(str, arguments)]) == 0
    return capsys.readouterr().out


def test_the_command_the_api_and_the_summary_agree(run, capsys):
    patterns = json.loads(printed(capsys, run.folder, "--json"))["patterns"]
    assert patterns == api.why(run.folder).patterns == run.json("summary.json")["patterns"]
    assert patterns == api.load(run.folder).summary["patterns"]
    found = [[each[key] for key in ("name", "harness", "trials", "lost", "points", "tasks")] for each in patterns[:3]]
    assert found == [
        ["no_tool", "hasty", 1, 1, 25, ["t2"]],
        ["invalid_call", "hasty", 1, 1, 25, ["t3"]],
        ["reference_skipped", "hasty", 1, 1, 25, ["t3"]],
    ]


def test_compare_ends_with_the_top_three_and_why_says_where_and_what_mends(run, capsys):
    assert "hasty called no tool: 25 points at stake, in 1 trial (1 of 2 lost and 0 of 2 won)." in run.stdout
    assert run.stdout.count("at stake") == 3
    text = printed(capsys, run.folder, "--harness", "hasty")
    assert "See t2 at step 1.\n    Require a tool call" in text
    assert "react on" not in text


def test_kept_patterns_outlive_pruned_traces_and_damaged_ones_are_found_again(run, tmp_path):
    expected = api.why(run.folder).patterns
    pruned, damaged = (shutil.copytree(run.folder, tmp_path / name) for name in "ab")
    shutil.rmtree(pruned / "trials")
    next((damaged / "report-traces").glob("*.json")).write_text("[{")
    assert api.why(pruned).patterns == api.why(damaged).patterns == expected


def test_where_traces_are_lacking_the_ranking_says_so(tmp_path):
    trials = [*cell("a", [0, 0], cause="overflow", model_calls=1), *cell("b", [1, 1])]
    write_run(tmp_path, trials)
    assert "overflowed its context" in (told := str(api.why(tmp_path)))
    assert "Where a trial's trace is lacking, only how it ended is counted." in told
    assert "overflowed" not in str(api.load(tmp_path))


def test_a_pattern_of_ones_own_is_ranked_with_the_rest(run, capsys):
    text = printed(capsys, run.folder, "--pattern", run.folder.parent / "mine.py:said_seven")
    assert text.splitlines()[2].startswith("  answered 7 (said_seven): 50 points at stake")
    assert "Ask again." in text


def test_a_bundle_is_run_again_for_its_traces(run, tmp_path):
    assert main(["export", str(run.folder), "--format", "bundle", "--out", str(tmp_path / "run.zip")]) == 0
    assert api.why(tmp_path / "run.zip").patterns == api.why(run.folder).patterns


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--harness", "hast"], "hasty"),
        (["--against", "nobody"], "no trial of the harness nobody"),
        (["--model", "other"], "no trial of the model other"),
        (["--harness", "react", "--against", "react"], "name two harnesses"),
        (["--pattern", "mine.py"], "FILE.py:name"),
        (["--pattern", "mine.py:broken"], "The pattern broken failed on trials/"),
        (["--pattern", "mine.py:wordy"], "it gave 'yes'"),
    ],
)
def test_a_mistake_is_named(run, capsys, monkeypatch, flags, cause):
    monkeypatch.chdir(run.folder.parent)
    assert main(["why", str(run.folder), *flags]) == 2
    assert cause in capsys.readouterr().err
