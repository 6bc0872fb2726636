import asyncio
import json
import subprocess
import sys
import threading
from functools import partial

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

from harnesses import Message
from harnesses.api import InputError, compare, compare_async, load, score
from harnesses.cli import main
from tests.support.manual import ROOT
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, sums, write

GREETING = "Answer: "
NOWHERE = "openai/m,base_url=http://127.0.0.1:1/v1"
NOTE = {
    "id": "note",
    "prompt": "Compute 2 * 3",
    "tools": ["Calculator"],
    "checkpoints": [
        {"id": "right", "requirements": "It is 6.", "check": {"text": ["6"]}},
        {"id": "kind", "requirements": "<b>It is polite.</b>", "weight": 3},
    ],
}


def made_on_the_spot():
    async def direct(trial, times: "int" = 1):
        return GREETING * times + (await trial.chat([Message.user(trial.prompt)])).text

    return direct


direct = made_on_the_spot()


def model(seen):
    if seen.body["model"] == "judge":
        return json.dumps({"score": 4, "analysis": "Curt."})
    return calculating(seen) if seen.tools else "22"


@pytest.fixture(scope="module")
def server():
    with ModelServer(model) as running:
        yield running


@pytest.fixture(scope="module")
def settings(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    tasks = write(folder / "tasks.json", json.dumps([*json.loads(sums(folder).read_text()), NOTE]))
    arms = ["react", direct, partial(direct, times=2), {"name": direct, "times": 3, "as": "<i>3"}]
    arms += [{"name": "feedback", "inner": direct, "mode": "retry", "rounds": 1, "as": "wrapped"}]
    judge = server.spec(name="judge")
    return {
        "tasks": tasks,
        "harness": arms,
        "model": server.spec(input_price=1, output_price=1),
        "judge": judge,
        "out": folder / "run",
    }


@pytest.fixture(scope="module")
def results(settings):
    return compare(**settings, max_model_calls=10)


def test_functions_run_beside_named_harnesses_with_their_options(results):
    answers = results.frame().query("task == 't0'").set_index("harness").answer.to_dict()
    assert answers == {
        "react": "It is 22",
        "direct": "Answer: 22",
        "direct(times=2)": "Answer: Answer: 22",
        "<i>3": "Answer: Answer: Answer: 22",
        "wrapped": "Answer: 22",
    }
    assert results.summary == json.loads((results.folder / "summary.json").read_text()) == load(results.folder).summary


def test_a_judged_trial_is_one_line_so_pandas_counts_it_once(results):
    lines = pd.read_json(results.folder / "trials.jsonl", lines=True)
    assert (len(lines), set(lines.status)) == (15, {"completed"})
    assert lines.cost_usd.sum() == pytest.approx(results.frame("events").cost_usd.sum())


def test_frames_have_a_row_for_each_leaf_and_each_event(results):
    leaves = results.frame("leaves").query("harness == 'react'")
    assert leaves[["leaf", "score", "passed", "weight"]].to_numpy().tolist() == [
        ["right", 10, True, 1],
        ["kind", 4, False, 3],
    ]
    events = results.frame("events").query("harness == 'react' and task == 't0'")
    assert events[["step", "type", "name"]].fillna("").to_numpy().tolist() == [
        [1, "model", "Calculator"],
        [2, "tool", "Calculator"],
        [3, "model", ""],
    ]
    with pytest.raises(InputError, match="Did you mean leaves"):
        results.frame("leafs")


def test_it_shows_as_a_table_in_which_labels_stay_text(results):
    assert "<td>&lt;i&gt;3</td>" in results._repr_html_()
    assert "<i>" not in results._repr_html_()
    assert "95% CI" in repr(results)


async def test_inside_a_running_loop_it_resumes_and_refuses_an_edited_constant(results, settings, server, monkeypatch):
    calls = len(server.requests)
    assert compare(**settings, max_model_calls=10).summary == results.summary
    assert len(server.requests) == calls
    monkeypatch.setitem(globals(), "GREETING", "Reply: ")
    with pytest.raises(InputError, match=r"the content of .* was edited"):
        await compare_async(**settings, max_model_calls=10)


def test_score_scores_a_run_again(results, settings, tmp_path, capsys):
    again = score(tasks=settings["tasks"], from_=results.folder, only=["t0", "t1"], out=tmp_path / "again", quiet=True)
    assert again.frame().groupby("harness").score.sum().to_dict() == {
        "react": 2,
        "direct": 1,
        "direct(times=2)": 1,
        "<i>3": 1,
        "wrapped": 1,
    }
    assert capsys.readouterr() == ("", "")


def test_a_dry_run_prints_the_plan_and_has_no_rows(tmp_path, capsys):
    planned = compare(tasks=sums(tmp_path), harness=direct, model=NOWHERE, out=tmp_path / "run", dry_run=True)
    assert (planned.folder, planned.summary["cells"], len(planned.frame())) == (None, [], 0)
    assert "direct" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("max_model_calls", -1),
        ("max_tool_calls", -1),
        ("max_cost", 0),
        ("timeout", "inf"),
        ("repeats", 1.5),
        ("limit", "true"),
        ("threshold", 10),
        ("harness", "react,max-total-tokens=-5"),
        ("harness", "raect"),
        ("only", "t7"),
    ],
)
def test_bad_input_is_refused_alike_from_flags_a_file_and_python(name, value, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    common, flag = ["compare", "--tasks", str(sums(tmp_path)), "--model", NOWHERE], f"--{name.replace('_', '-')}"
    with pytest.raises(InputError) as refused:
        compare(tasks="tasks.json", model=NOWHERE, **{name: True if value == "true" else value})
    assert main([*common, flag, str(value)]) == 2
    assert capsys.readouterr().err.lower() == f"error: {refused.value}\n".lower()
    assert main([*common, "--config", write(tmp_path / "study.yaml", f"{name}: {value}").name]) == 2
    assert str(refused.value).lstrip("-").lower() in capsys.readouterr().err.lower()
    assert not (tmp_path / "runs").exists()


def test_what_cannot_be_a_harness_or_a_setting_is_named(tmp_path):
    lock = threading.Lock()

    async def locked(trial):
        return lock

    for given, message in [
        ({"harness": lambda trial: ""}, "async def"),
        ({"harness": locked}, "cannot be sent to a worker"),
        ({"max_calls": 1}, "Did you mean max-"),
    ]:
        with pytest.raises(InputError, match=message):
            compare(tasks=sums(tmp_path), model=NOWHERE, dry_run=True, **given)
    with pytest.raises(InputError, match="not a run folder"):
        load(tmp_path)


async def test_cancelling_during_judging_keeps_the_agents_work(tmp_path):
    judging, go_on = threading.Event(), threading.Event()

    def slow_judge(seen):
        if seen.body["model"] == "judge":
            judging.set()
            go_on.wait()
        return model(seen)

    with ModelServer(slow_judge) as server:
        given = {
            "tasks": write(tmp_path / "t.json", json.dumps([NOTE])),
            "harness": "react",
            "model": server.spec(),
            "judge": server.spec(name="judge"),
            "out": tmp_path / "run",
        }
        running = asyncio.create_task(compare_async(**given))
        await asyncio.to_thread(judging.wait, 300)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        go_on.set()
        server.play(model)
        assert (await compare_async(**given)).frame().score.tolist() == [0.55]
    assert {seen.body["model"] for seen in server.requests} == {"judge"}
    assert len((tmp_path / "run/trials.jsonl").read_text().splitlines()) == 1


def test_a_script_needs_no_main_guard_and_may_use_its_own_modules(tmp_path, server):
    sums(tmp_path)
    write(tmp_path / "code/agents.py", "async def imported(trial):\n    return '22'\n")
    script = f"""
        from agents import imported
        from harnesses.api import compare

        async def mine(trial):
            return await imported(trial) if "* 2" in trial.prompt else "33"

        results = compare(tasks="tasks.json", harness=[mine, imported], model="{server.spec()}")
        print([cell["score"] for cell in results.summary["cells"]])
    """
    printed = subprocess.check_output(
        [sys.executable, write(tmp_path / "code/study.py", script)], cwd=tmp_path, text=True
    )
    assert printed == "[1.0, 0.5]\n"


def test_the_notebook_compares_a_function_from_a_cell_and_plots_the_frame(tmp_path):
    notebook = nbformat.read(ROOT / "docs/examples/compare.ipynb", 4)
    with ModelServer("It is 4.") as server:
        (cell,) = [cell for cell in notebook.cells if cell.source.startswith("MODEL = ")]
        cell.source = f"MODEL = {server.spec()!r}"
        NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = {
        kind: data
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        for kind, data in output.get("data", {}).items()
    }
    assert "image/png" in shown
    assert any(
        "<td>careful</td>" in output.get("data", {}).get("text/html", "")
        for cell in notebook.cells
        for output in cell.get("outputs", ())
    )
    (trials,) = tmp_path.glob("runs/*/trials.jsonl")
    assert set(pd.read_json(trials, lines=True).status) == {"completed"}


def test_reading_a_run_does_not_import_what_runs_trials():
    code = "import sys, harnesses.api, harnesses.cli.why; assert 'mcp' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
