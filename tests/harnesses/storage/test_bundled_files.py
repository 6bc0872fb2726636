"""A bundle holds what its run needs, and neither hidden files nor anything of the tasks that were not run."""

import json
import shutil
import subprocess
import zipfile

import pytest

from harnesses.cli import main
from tasks.load import load_tasks, task_hash
from tests.support.manual import ROOT
from tests.support.model_server import ModelServer, Say
from tests.support.runs import compare, write

TASKS = """
# - {id: retired, prompt: Who paid?, answer: SECRET-comment}
- id: 1.10
  prompt: What is the price in Zürich?
  files: [data/open.txt, .named]
  corpus: notes
  tools: [ReadText]
  answer: 16.80
  metadata: {code: 007, flags: [], empty: {}}
- id: held-out
  prompt: Who signed the SECRET-prompt?
  files: [data/private.txt]
  tools: [ReadText]
  answer: SECRET-answer
"""
AGENT = """
from pathlib import Path

async def run(trial, notes: Path, style: Path):
    return (notes / "open.txt").read_text() + (style / "a.md").read_text()
"""
CHECK = """
KEY = "sk-SECRET0123456789abcdef"

def f(work):
    return (work.state / ".git").is_dir()
"""


def contents(run, kind="bundle"):
    out = run.folder.with_name(f"{run.folder.name}-{kind}")
    assert main(["export", str(run.folder), "--format", kind, "--out", str(out)]) == 0
    if kind != "bundle":
        return {str(file): file.read_bytes() for file in (out, *out.rglob("*")) if file.is_file()}
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def leaks(files):
    return [name for name, content in files.items() if b"SECRET" in content]


def reproduces(run):
    bundle, out = run.folder.with_name(f"{run.folder.name}-bundle"), run.folder.with_name("again")
    return main(["reproduce", str(bundle), "--out", str(out), "--sandbox", "none"]) == 0


def test_only_the_tasks_that_ran_travel_and_they_are_the_same_tasks(tmp_path):
    files = {"data/open.txt": "16.80", ".named": "Named.", "notes/a.md": "A note.", ".style/a.md": "."}
    files |= dict.fromkeys(("data/private.txt", "notes/.env", "data/.keys/a.txt"), "SECRET-file")
    for name, text in (files | {"tasks.yaml": TASKS, "agent.py": AGENT}).items():
        write(tmp_path / name, text)
    with ModelServer("16.80") as server:
        harnesses = "--harness", "react", "agent.py:run,notes=data,style=.style,as=mine"
        run = compare(tmp_path, "--tasks", "tasks.yaml", "--only", "1.10", *harnesses, "--model", server.spec())
    assert [trial["score"] for trial in run.trials] == [1, 1], run.stderr
    for kind in ("bundle", "csv", "atif", "paper"):
        assert leaks(contents(run, kind)) == []
    assert reproduces(run)
    (task,) = load_tasks(json.loads((tmp_path / "again/run.json").read_text())["suite"])
    assert task_hash(task) == run.json("run.json")["tasks"]["1.10"]["hash"]


@pytest.mark.parametrize("source", ["tasks.csv,prompt=Frage,answer=Antwort", "tasks.zip"])
def test_tasks_from_a_table_or_an_archive_travel_too(source, tmp_path):
    write(tmp_path / "tasks.csv", "id,Frage,Antwort\na,SECRET?,SECRET\nb,Wie viel?,007\n")
    with zipfile.ZipFile(tmp_path / "tasks.zip", "w") as archive:
        archive.writestr("tasks.yaml", "[{id: a, prompt: SECRET, answer: 1}, {id: b, prompt: Wie viel, answer: 007}]")
    with ModelServer("007") as server:
        run = compare(tmp_path, "--tasks", source, "--only", "b", "--harness", "react", "--model", server.spec())
    assert (leaks(contents(run)), run.trial()["score"]) == ([], 1)
    assert reproduces(run)


def test_a_state_keeps_its_repository_and_loses_other_hidden_files_and_keys(tmp_path, capsys):
    write(tmp_path / "seed/.env", "SECRET")
    write(tmp_path / "seed/a.json", "[1]")
    subprocess.run(["git", "init", "-q", tmp_path / "seed"], check=True)
    subprocess.run(["git", "remote", "add", "o", "https://me:SECRET@example.com/r"], cwd=tmp_path / "seed", check=True)
    write(tmp_path / "check.py", CHECK)
    leaf = {"id": "c", "requirements": "It is a repository.", "check": {"python": "check.py:f"}}
    variables = {"SHOP_API_KEY": "SECRET-1234-abcd", "DB_PASSWORD": "${PATH}"}
    servers = {"notes": {"command": "python", "args": ["${TASK_DIR}/notes.py"], "env": variables}}
    shutil.copy(ROOT / "tests/release/settings_run/notes.py", tmp_path)
    task = {"id": "t", "prompt": "Go.", "tools": [], "state": "seed", "servers": servers, "checkpoints": [leaf]}
    write(tmp_path / "t.json", json.dumps([task]))
    run = compare(tmp_path, "--tasks", "t.json", "--harness", "noop")
    assert (leaks(contents(run)), run.trial()["score"]) == ([], 1)
    assert "seed/.env is left out" in capsys.readouterr().err
    assert reproduces(run)


def test_a_run_that_replayed_a_part_of_another_holds_no_result_of_the_rest(tmp_path):
    def script(seen):
        word = "SECRET" if "held-out" in seen.text + str(seen.body) else "open"
        if seen.body["model"] == "judge":
            return json.dumps({"score": 8, "analysis": f"It is {word}."})
        if seen.body["model"] == "user":
            return f"My word is {word}."
        return "Done." if seen.results else Say(calls=[("AskUser", {"message": "Your word?"})])

    scoring = {"tools": [], "user": "Be kind.", "checkpoints": [{"id": "c", "requirements": "It is polite."}]}
    write(tmp_path / "t.json", json.dumps([{"id": name, "prompt": name, **scoring} for name in ("open", "held-out")]))
    with ModelServer(script) as server:
        models = "--model", server.spec(), "--judge", server.spec(name="judge"), "--user", server.spec(name="user")
        whole = compare(tmp_path, "--tasks", "t.json", "--harness", "react", *models, out="whole")
    assert {name.split("/")[1] for name in leaks(contents(whole))} == {"calls", "verdicts"}
    flags = "--only", "open", "--replay", "whole", "--replay-only"
    part = compare(tmp_path, "--tasks", "t.json", "--harness", "react", *flags)
    assert (leaks(contents(part)), part.trial()["score"]) == ([], 0.8)
    assert reproduces(part)
