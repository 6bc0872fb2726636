"""Runs on a table, a DataFrame or a doubtful task file, through everything that reads their tasks again."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from harnesses.api import InputError, InputWarning, compare, score
from harnesses.cli import main
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, write


@pytest.fixture(scope="module")
def server():
    with ModelServer(lambda seen: "B" if "B. 6" in seen.text else calculating(seen)) as running:
        yield running


@pytest.fixture
def run(server, tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    model = f"openai/m,base_url={server.url}"
    return lambda tasks, **more: compare(tasks=tasks, harness="react", model=model, quiet=True, **more)


def scores(results):
    return dict(results.frame()[["task", "score"]].itertuples(index=False))


def reproduced(folder, tmp_path):
    """The bundle's text, once it has reproduced with the author's own files gone."""
    bundle = tmp_path / "study.zip"
    assert main(["export", str(folder), "--format", "bundle", "--out", str(bundle)]) == 0
    for item in (tmp_path / "work").iterdir():
        shutil.rmtree(item) if item.is_dir() else item.unlink()
    assert main(["reproduce", str(bundle), "--sandbox", "none", "--out", str(tmp_path / "again")]) == 0
    with zipfile.ZipFile(bundle) as archive:
        return "".join(name + archive.read(name).decode() for name in archive.namelist())


def test_a_data_frame_resumes_is_scored_again_and_is_bundled(run, tmp_path, monkeypatch):
    write(Path("notes/near.txt"), "near")
    far = write(tmp_path / "elsewhere/far.txt", "far")
    frame = pd.DataFrame(
        {
            "id": ["Paris, France", "b", "c"],
            "Frage": ["Compute 2 * 3", "Compute 2 * 4", "Compute 2 * 5"],
            "answer": [6, 9, None],
            "checkpoints": [None, None, [{"id": "c", "requirements": "So.", "check": {"text": "10"}}]],
            "files": ["notes/near.txt", far, None],
            "tools": "Calculator",
            "topic": ["sums", None, "sums"],
        }
    )
    tasks = {"rows": frame, "prompt": "Frage"}
    first = run(tasks, only="Paris, France")
    assert scores(first) == {"Paris, France": 1}
    assert scores(run(tasks, out=first.folder)) == (wanted := {"Paris, France": 1, "b": 0, "c": 1})
    assert len((first.folder / "trials.jsonl").read_text().splitlines()) == 3
    mended = tasks | {"rows": frame.assign(answer=[6, 8, None])}
    with pytest.raises(InputError, match="Task b"):
        run(mended, out=first.folder)
    folder = first.folder.resolve()
    assert scores(score(tasks=mended, from_=folder, out="mended", quiet=True)) == wanted | {"b": 1}
    monkeypatch.chdir(tmp_path)
    assert scores(score(from_=folder, out="scored", quiet=True)) == wanted
    assert main(["export", str(folder), "--format", "csv", "--out", "trials.csv"]) == 0
    assert "sums" in Path("trials.csv").read_text()
    assert "elsewhere" not in reproduced(folder, tmp_path)


def test_rows_that_do_not_run_leave_nothing_behind(run):
    rows = [{"question": "Compute 2 * 3", "answer": 6}]
    assert run(rows, dry_run=True, out="out").folder is None
    with pytest.raises(InputError, match="no task x"):
        run(rows, only="x", out="out")
    with pytest.raises(InputError, match="tasks: row 2: answer is empty"):
        run([*rows, {"question": "Hi", "answer": float("nan")}], out="out")
    with pytest.raises(InputError, match="would hand the table"):
        run([rows[0] | {"files": "."}], out="out")
    assert list(Path().iterdir()) == []


def test_a_split_of_a_table_with_options_runs_and_is_bundled(run, tmp_path):
    text = "Frage;A;B;Antwort;split;tools\nCompute 2 * 3;5;6;B;test;Calculator\nSECRET 2 * 4;8;9;A;dev;Calculator\n"
    write(Path("study/q.csv"), text)
    config = write(Path("study/study.yaml"), "tasks: q.csv,prompt=Frage,answer=Antwort\nsplit: test\n")
    results = run(None, config=config, out="out")
    assert scores(results) == {"1": 1}
    assert json.loads(Path("out/run.json").read_text())["tasks"]["1"]["prompt"] == "Compute 2 * 3\n\nA. 5\nB. 6"
    assert scores(score(from_="out", split="test", out="scored", quiet=True)) == {"1": 1}
    assert "SECRET" not in reproduced(results.folder, tmp_path)


def test_a_task_in_doubt_starts_no_run_and_stops_none_that_has_it(run, tmp_path):
    task = "- id: t\n  prompt: Compute 2 * 3\n  tools: [Calculator]\n  answer: 6"
    run(write(Path("tasks.yaml"), task), out="old")
    write(Path("tasks.yaml"), f"{task} #4")
    write(Path("given/t/final.txt"), "6")
    with pytest.raises(InputError, match="takes '#4' for a comment"):
        run("tasks.yaml", out="new")
    with pytest.raises(InputError, match="takes '#4' for a comment"):
        score(tasks="tasks.yaml", from_="given", out="new")
    for go_on in (
        lambda: run("tasks.yaml", out="old", repeats=2),
        lambda: run("tasks.yaml", replay="old", out="replayed"),
        lambda: score(from_="old", out="scored", quiet=True),
    ):
        with pytest.warns(InputWarning, match="is read as it was for the stored run"):
            assert scores(go_on()) == {"t": 1}
