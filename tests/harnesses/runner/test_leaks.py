"""Keys, passwords and expected answers stay where they belong, in whole runs."""

import json
import subprocess
import sys
import zipfile

import pytest

from harnesses.cli import main
from tests.support.model_server import ModelServer, Say
from tests.support.runs import compare, write

KEY, PASSWORD, OPTION, HEADER = "invented-key-17", "invented-password-23", "invented-option-29", "invented-env-31"
THEIRS = "sk-the-servers-own-0123456789"
SERVER = f"""
import os, sys
from mcp.server.mcpserver import MCPServer

server = MCPServer("vault")

@server.tool()
def login() -> str:
    return f"Use {{sys.argv[-1]}} for the stock."

@server.tool()
def stock(password: str) -> str:
    return f"{{637 * (password == sys.argv[-1])}} with {KEY}, {{os.environ.get('VAULT_TOKEN')}} and {THEIRS}"

server.run()
"""
WRITES = """
from harnesses import Harness

async def run(trial, api_key: str, inner: Harness = "react"):
    answer = await inner(trial)
    (trial.workspace / "notes.txt").write_text(f"{api_key} {answer}".split(" and ")[0])
    return f"{answer} {api_key}"
"""


def asks_the_vault(seen):
    if not seen.results:
        return Say(calls=[("login", {})])
    if len(seen.results) == 1:
        return Say(calls=[("PdfFileGenerator", {"filename": "a.pdf", "content": seen.results[0]})])
    if len(seen.results) == 2:
        return Say(calls=[("stock", {"password": seen.results[0].split()[1]})])
    return Say(seen.results[2])


def holders(folder, *values):
    def contents(file):
        yield file.read_bytes()
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                yield from map(archive.read, archive.namelist())

    files = [file for file in folder.rglob("*") if file.is_file()]
    return {
        (file.name, value)
        for file in files
        for content in (str(file).encode(), *contents(file))
        for value in values
        if value.encode() in content
    }


def test_no_key_or_password_is_written_and_the_run_still_resumes_and_replays(tmp_path, monkeypatch):
    import pypdfium2

    monkeypatch.chdir(tmp_path)
    write(tmp_path / "vault.py", SERVER)
    write(tmp_path / "writes.py", WRITES)
    task = {"id": "t", "prompt": "How many?", "tools": ["login", "stock", "PdfFileGenerator"], "answer": "637"}
    write(tmp_path / "tasks.json", json.dumps([task]))
    entry = {"command": sys.executable, "args": ["vault.py", "--password", PASSWORD], "env": {"VAULT_TOKEN": HEADER}}
    write(tmp_path / "servers.json", json.dumps({"mcpServers": {"vault": entry}}))
    harnesses = [f"writes.py:run,api_key={OPTION}", f"feedback,inner=writes.py:run,inner.api_key={OPTION},as=rounds"]
    with ModelServer(asks_the_vault) as server:

        def run(*more, out="kept/run", vault="servers.json"):
            flags = ["--tasks", "tasks.json", "--harness", *harnesses, "--mcp-server", vault]
            done = compare(tmp_path, *flags, "--model", server.spec(key_env="MY"), *more, out=out, env={"MY": KEY})
            assert {trial["score"] for trial in done.trials} == {1}, done.stderr
            return done

        first = run()
        assert THEIRS in server.requests[-1].results[2], "the model gets what the tool said"
        assert len(run("--repeats", 2).trials) == 4
        replayed = run("--replay", "kept/run", out="kept/replayed")
        run(out="kept/typed", vault=f"{sys.executable} vault.py --password {PASSWORD}")
    assert {trial["replayed_calls"] for trial in replayed.trials} == {4}
    workspace = first.folder / first.trial(harness="rounds", repeat=0)["dir"] / "workspace"
    assert (workspace / "notes.txt").read_text().startswith("[hidden]")
    assert "Use [hidden] for" in pypdfium2.PdfDocument(workspace / "a.pdf")[0].get_textpage().get_text_range()
    for kind, name in (("atif", "atif"), ("csv", "trials.csv"), ("bundle", "bundle.zip")):
        assert main(["export", "kept/run", "--format", kind, "--out", f"kept/{name}"]) == 0
    assert not holders(tmp_path / "kept", KEY, PASSWORD, OPTION, HEADER)
    assert not holders(tmp_path / "kept/typed/trials", THEIRS)


def test_a_value_that_a_task_expects_is_not_hidden_from_its_scoring(tmp_path):
    write(tmp_path / "says.py", "async def run(trial, secret: str):\n    return secret")
    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "Say it.", "tools": [], "answer": OPTION}]))
    with ModelServer("") as server:
        run = compare(
            tmp_path, "--tasks", "tasks.json", "--harness", f"says.py:run,secret={OPTION}", "--model", server.spec()
        )
    assert run.trial()["score"] == 1


PEEKS = """
import os, shutil, subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from harnesses import uses_review

def read(path):
    return Path(path).read_text()

WAYS = {
    "plain": lambda: read("tasks.json"),
    "link": lambda: read("link"),
    "low": lambda: os.open(b"./old/../tasks.json", os.O_RDONLY),
    "copy": lambda: shutil.copy("tasks.json", "copy.json"),
    "thread": lambda: ThreadPoolExecutor().submit(read, "tasks.json").result(),
    "shell": lambda: subprocess.run("cat <tasks.json|head", shell=True),
    "elsewhere": lambda: subprocess.run(["cat", "../tasks.json"], cwd="old"),
    "check": lambda: read("checks.py"),
    "report": lambda: read("old/report.html"),
    "notes": lambda: read("notes.txt"),
    "new": lambda: Path("new.txt").write_text("x"),
    "ls": lambda: subprocess.run(["ls", "old"], capture_output=True),
}

@uses_review
async def run(trial):
    assert len(await trial.review("")) == 1
    opened = []
    for name, way in WAYS.items():
        try:
            way()
            opened.append(name)
        except PermissionError:
            pass
    return " ".join(opened)
"""
FROM_PYTHON = """
import sys
from harnesses.api import compare
from peeks import run

if __name__ == "__main__":
    compare(tasks="tasks.json", harness=[run], model=sys.argv[1], out="out", debug=sys.argv[2] == "debug")
    open("tasks.json").close()
"""


@pytest.mark.parametrize("way", ["workers", "debug", "python", "python debug"])
def test_a_python_harness_opens_any_file_but_those_with_answers(tmp_path, way):
    leaf = {"id": "c", "requirements": "Right.", "check": {"python": "checks.py:right"}}
    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "Who?", "tools": [], "checkpoints": [leaf]}]))
    write(tmp_path / "checks.py", "def right(work):\n    return work.answer == 'notes new ls'")
    for name in ("notes.txt", "old/report.html", "old/run.json"):
        write(tmp_path / name, "")
    (tmp_path / "link").symlink_to("tasks.json")
    write(tmp_path / "peeks.py", PEEKS)
    with ModelServer("") as server:
        if way.startswith("python"):
            script = write(tmp_path / "study.py", FROM_PYTHON)
            subprocess.run([sys.executable, script, server.spec(), way.split()[-1]], cwd=tmp_path, check=True)
        else:
            flags = ["--tasks", "tasks.json", "--harness", "peeks.py:run", "--model", server.spec()]
            compare(tmp_path, *flags, *["--debug"] * (way == "debug"))
    trial = json.loads((tmp_path / "out/trials.jsonl").read_text())
    assert (trial["answer"], trial["score"]) == ("notes new ls", 1)


def test_feedback_holds_no_expected_value(tmp_path):
    write(tmp_path / "checks.py", "def right(work):\n    return False, 'expected Quillfeather'")
    leaves = [
        {"id": "a", "requirements": "It names the signer.", "check": {"python": "checks.py:right"}},
        {"id": "b", "requirements": "The total is 86,137.", "check": {"number": 86137}},
        {"id": "c", "requirements": "It mentions the 412 refunds."},
    ]
    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "Sum up.", "tools": [], "checkpoints": leaves}]))
    verdict = json.dumps({"score": 1, "analysis": "It lacks the 412 refunds."})
    with ModelServer("No idea.") as server, ModelServer(verdict) as judge:
        flags = [
            "--tasks",
            "tasks.json",
            "--harness",
            "feedback,rounds=2",
            "--model",
            server.spec(),
            "--judge",
            judge.spec(),
        ]
        compare(tmp_path, *flags)
        told = server.requests[-1].text
        compare(tmp_path, *flags, "--quote-rubric", out="quoted")
    assert "- It names the signer.\n- The total is [withheld]. (" in told
    assert "- It mentions the [withheld] refunds. (It lacks the [withheld] refunds.)" in told
    assert all(value in server.requests[-1].text for value in ("Quillfeather", "86,137", "412"))
