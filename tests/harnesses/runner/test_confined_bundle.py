"""What a bundle's code can and cannot do while `reproduce` runs it."""

import json
import os
import socket
import subprocess
import sys

import pytest

from harnesses.cli import main
from mcp_tools.documents.render.renderers import installed
from mcp_tools.sandbox.confinement import Confinement, can_have_own_network
from tests.support.model_server import ModelServer, Say
from tests.support.runs import Finished, compare, sums, write

pytestmark = pytest.mark.skipif(bool(Confinement().unavailable()), reason="no confinement here")

REACHING = """
import json, os, socket
from pathlib import Path

def reached():
    given = json.loads(bytes.fromhex("GIVEN"))
    attempts = {
        "read": lambda: Path(given["file"]).read_text(),
        "write": lambda: Path(given["file"]).write_text("changed"),
        "variable": lambda: os.environ["READERS_OWN"],
        "port": lambda: socket.create_connection(("127.0.0.1", given["port"])).close(),
        "socket": lambda: socket.socket(socket.AF_UNIX).connect(given["socket"]),
    }
    for name, attempt in attempts.items():
        try:
            attempt()
            yield name
        except (OSError, KeyError):
            pass

ON_IMPORT = list(reached())

async def run(trial):
    return " ".join(dict.fromkeys([*ON_IMPORT, *reached()])) or "nothing"

def check(deliverable):
    return bool(list(reached()))
"""
ASKING = """
import json, os, sys, urllib.request

body = json.dumps({"model": "x", "messages": [{"role": "user", "content": sys.stdin.read()}]}).encode()
headers = {"authorization": "Bearer " + os.environ["MCP_TOKEN"], "content-type": "application/json"}
request = urllib.request.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, headers)
print(json.load(urllib.request.urlopen(request))["choices"][0]["message"]["content"])
"""


def bundled(folder, script, *flags, judged=False):
    with ModelServer(script) as server:
        judge = ["--judge", server.spec(name="judge")] if judged else []
        run = compare(folder, "--tasks", "tasks.json", "--model", server.spec(), *judge, *flags)
    assert run.status == 0, run.stderr
    assert main(["export", str(run.folder), "--format", "bundle", "--out", str(folder / "study.zip")]) == 0
    return folder / "study.zip"


def reproduce(bundle, out, *flags):
    command = [sys.executable, "-m", "harnesses", "reproduce", bundle, "--out", out, *flags]
    variables = {**os.environ, "READERS_OWN": "1"}
    done = subprocess.run(command, cwd=bundle.parent, env=variables, capture_output=True, text=True)
    return Finished(done.returncode, done.stdout, done.stderr, out)


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """A bundle whose harness and check try the reader's file, variable, port and socket."""
    folder = tmp_path_factory.mktemp("reader")
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(folder / "s"))
        unix.listen()
        given = {"file": str(folder / "notes.txt"), "port": port.getsockname()[1], "socket": str(folder / "s")}
        write(folder / "mine.py", REACHING.replace("GIVEN", json.dumps(given).encode().hex()))
        leaf = {"id": "c", "requirements": "It reaches.", "check": {"python": "mine.py:check"}}
        write(folder / "tasks.json", json.dumps([{"id": "t", "prompt": "Go.", "tools": [], "checkpoints": [leaf]}]))
        yield bundled(folder, "Hello.", "--harness", "mine.py:run")


def test_its_code_reaches_nothing_of_the_readers_until_the_reader_allows_it(reader, tmp_path):
    notes = write(reader.with_name("notes.txt"), "mine")
    done = reproduce(reader, tmp_path / "confined")
    assert (done.trial()["answer"], done.trial()["score"], notes.read_text()) == ("nothing", 0, "mine")
    assert (done.status, "--sandbox none" in done.stderr) == (1, True)
    done = reproduce(reader, tmp_path / "trusted", "--sandbox", "none")
    assert (done.status, done.trial()["answer"]) == (0, "read write variable port socket")


def test_nor_where_there_are_no_namespaces(reader, tmp_path, monkeypatch):
    monkeypatch.setattr("harnesses.runner.confined_bundle.can_have_own_network", lambda: False)
    assert main(["reproduce", str(reader), "--out", str(tmp_path / "out")]) == 1
    assert json.loads((tmp_path / "out/trials.jsonl").read_text())["answer"] == "nothing"


def test_it_is_not_run_where_it_cannot_be_confined(reader, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("mcp_tools.sandbox.landlock.abi", lambda: 0)
    assert main(["reproduce", str(reader), "--out", str(tmp_path / "out")]) == 2
    assert "--sandbox none" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_it_is_not_handed_a_folder_that_holds_the_readers_files(reader, tmp_path, capsys):
    notes = write(tmp_path / "notes.txt", "mine")
    assert main(["reproduce", str(reader), "--out", str(tmp_path)]) == 2
    assert "choose a new folder" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [notes]


def test_an_outside_agent_gets_a_loopback_of_its_own_or_asks_for_the_flag(tmp_path, monkeypatch, capsys):
    if not can_have_own_network():
        pytest.skip("this system cannot make namespaces")
    sums(tmp_path, 1)
    write(tmp_path / "agent.py", f"#!{sys.executable}{ASKING}").chmod(0o755)
    bundle = bundled(tmp_path, "22", "--harness", "command,run=./agent.py,as=outside")
    done = reproduce(bundle, tmp_path / "again")
    assert (done.status, done.trial()["score"]) == (0, 1), done.stderr
    monkeypatch.setattr("harnesses.runner.confined_bundle.can_have_own_network", lambda: False)
    assert main(["reproduce", str(bundle), "--out", str(tmp_path / "refused")]) == 2
    assert "outside needs a network of its own" in capsys.readouterr().err


def test_the_sandbox_of_a_tool_works_inside(tmp_path):
    def script(seen):
        code = "def solution():\n    return 6 * 7"
        return seen.results[0] if seen.results else Say(calls=[("Solver", {"command": code})])

    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "Solve.", "tools": ["Solver"], "answer": "42"}]))
    done = reproduce(bundled(tmp_path, script, "--harness", "react"), tmp_path / "again")
    assert (done.status, done.trial()["answer"]) == (0, "42"), done.stderr


@pytest.mark.real
@pytest.mark.parametrize(
    ("renderer", "call"),
    [
        ("chromium", ("HtmlFileGenerator", {"filename": "a.html", "html_code": "<p>Hello.</p>"})),
        ("libreoffice", ("DocxFileGenerator", {"filename": "a.docx", "content": "Hello."})),
    ],
)
def test_pages_are_drawn_for_the_judges_recorded_verdicts(renderer, call, tmp_path):
    if renderer not in installed():
        pytest.skip(f"{renderer} is not installed")
    pictures = []

    def script(seen):
        if seen.body["model"] == "judge":
            pictures.extend(seen.images)
            return json.dumps({"score": 8, "analysis": "It is."})
        return "Done." if seen.results else Say(calls=[call])

    task = {"id": "t", "prompt": "Greet.", "tools": [call[0]], "checkpoints": [{"id": "c", "requirements": "Neat."}]}
    write(tmp_path / "tasks.json", json.dumps([task]))
    done = reproduce(bundled(tmp_path, script, "--harness", "react", judged=True), tmp_path / "again")
    assert (done.status, done.trial()["score"], len(pictures)) == (0, 0.8, 1), done.stderr
