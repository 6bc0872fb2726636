"""Trials of two versions of a harness, a task or a model never stand under one label."""

import json
import sys
import textwrap

import pytest

from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import compare, sums, write

ADVICE = 'Path(__file__).with_name("prompt.txt").read_text()'
READERS = {
    "in a trial": f"async def run(trial):\n    advice = {ADVICE}\n",
    "on import": f"advice = {ADVICE}\nasync def run(trial):\n",
}
ASKING = "    return advice + (await trial.chat([Message.user(trial.prompt)])).text\n"
HEAD = "from pathlib import Path\nfrom harnesses import Message\n"


def run(folder, server, harness, *more):
    flags = "--tasks", "tasks.json", "--harness", f"{harness},as=mine", "--model", server.spec(), "--concurrency", 1
    return compare(folder, *flags, *more)


def editing(file, text):
    """A model during whose second call the file is edited."""

    def script(seen):
        if seen.number == 1:
            file.write_text(text)
        return "!"

    return script


@pytest.mark.parametrize("reader", READERS.values(), ids=READERS)
def test_a_file_that_a_harness_reads_cannot_change_between_commands(tmp_path, reader):
    sums(tmp_path)
    write(tmp_path / "agent/mine.py", HEAD + reader + ASKING)
    prompt = write(tmp_path / "agent/prompt.txt", "Guess")
    with ModelServer("!") as server:
        run(tmp_path, server, "agent/mine.py", "--limit", 1)
        prompt.write_text("Think")
        refused = run(tmp_path, server, "agent/mine.py")
        assert (refused.status, "prompt.txt was edited" in refused.stderr) == (2, True)
        prompt.write_text("Guess")
        assert [trial["answer"] for trial in run(tmp_path, server, "agent/mine.py").trials] == ["Guess!"] * 2


def test_nor_can_a_file_in_another_folder_or_a_module_that_it_loads_by_name(tmp_path):
    sums(project := tmp_path / "project")
    prompt, module = write(tmp_path / "prompts/p.txt", "Guess"), write(project / "plugin.py", "END = '?'")
    reader = """
        async def run(trial):
            Path(made := f"../scratch-{trial.prompt}").write_text("")
            return Path("../prompts/p.txt").read_text() + __import__("plugin").END + Path(made).read_text()
    """
    write(project / "mine.py", HEAD + textwrap.dedent(reader))
    with ModelServer("!") as server:
        done = run(project, server, "mine.py", "--limit", 1)
        assert done.json("run.json")["harnesses"]["mine"]["used_files"].keys() == {"../prompts/p.txt", "plugin.py"}
        prompt.write_text("Think")
        module.write_text("END = '!'")
        refused = run(project, server, "mine.py")
    assert "p.txt was edited; the content of plugin.py was edited" in refused.stderr


def test_nor_during_a_run(tmp_path):
    sums(tmp_path, 4)
    write(tmp_path / "mine.py", HEAD + READERS["in a trial"] + ASKING)
    with ModelServer(editing(write(tmp_path / "prompt.txt", "Guess"), "Think")) as server:
        done = run(tmp_path, server, "mine.py")
    assert (done.status, "prompt.txt, which mine reads, was edited" in done.stderr) == (2, True)
    assert [trial["answer"] for trial in done.trials] == ["Guess!"] * 2


def test_a_file_that_the_harness_writes_is_no_edit(tmp_path):
    sums(tmp_path, 6)
    write(tmp_path / "seen.txt", "")
    counting = (
        'async def run(trial):\n    advice = Path("seen.txt").read_text()\n    open("seen.txt", "a").write("x")\n'
    )
    write(tmp_path / "mine.py", HEAD + counting + ASKING)
    with ModelServer("!") as server:
        assert run(tmp_path, server, "mine.py", "--limit", 3).status == 0
        assert run(tmp_path, server, "mine.py", "--concurrency", 3).status == 0


def test_an_input_of_a_task_cannot_change_during_a_run(tmp_path):
    tasks = [{"id": name, "prompt": "Say it.", "files": ["in.txt"], "tools": [], "answer": "1"} for name in "abc"]
    write(tmp_path / "tasks.json", json.dumps(tasks))
    with ModelServer(editing(write(tmp_path / "in.txt", "1"), "2")) as server:
        done = run(tmp_path, server, "react")
    assert (done.status, "A file of task b was edited" in done.stderr) == (2, True)
    assert [trial["task"] for trial in done.trials] == ["a"]


def test_nor_can_a_file_that_an_option_names(tmp_path):
    sums(tmp_path, 3)
    write(tmp_path / "mine.py", HEAD + 'async def run(trial, notes: Path):\n    advice = ""\n' + ASKING)
    with ModelServer(editing(write(tmp_path / "notes.md", "Guess"), "Think")) as server:
        done = run(tmp_path, server, "mine.py,notes=notes.md")
    assert (done.status, "notes= of mine names was edited" in done.stderr, len(done.trials)) == (2, True, 1)


def test_a_server_that_answers_as_another_model_stops_the_run_unless_it_is_a_router(tmp_path):
    def script(seen):
        choice = {"message": {"role": "assistant", "content": "22"}, "finish_reason": "stop"}
        return Fault(200, body={"model": "large" if seen.number < 1 else "small", "choices": [choice]})

    sums(tmp_path, 3)
    with ModelServer(script) as server:
        for _ in ("during a run", "on resuming it"):
            done = run(tmp_path, server, "react")
            assert (done.status, len(done.trials)) == (2, 1)
            assert "answers as small, and earlier replies came from large" in done.stderr
        routed = compare(
            tmp_path, "--tasks", "tasks.json", "--harness", "react,as=mine", "--model", server.spec(routed="true")
        )
    assert [trial["score"] for trial in routed.trials] == [1, 0, 0]


@pytest.mark.parametrize(("flags", "totals"), [([], ["1", "1"]), (["--no-mcp-server-per-trial"], ["1", "2"])])
def test_a_server_keeps_no_state_from_trial_to_trial_unless_it_is_asked_to(tmp_path, flags, totals):
    till = """
        from mcp.server.mcpserver import MCPServer
        server, coins = MCPServer("till"), []
        @server.tool()
        def add() -> str:
            "Adds a coin."
            coins.append(1)
            return str(len(coins))
        server.run()
    """
    write(
        tmp_path / "tasks.json",
        json.dumps([{"id": n, "prompt": "Add.", "tools": ["add"], "answer": "1"} for n in "ab"]),
    )
    with ModelServer(lambda seen: seen.results[-1] if seen.results else Say(calls=[("add", {})])) as server:
        done = run(
            tmp_path, server, "react", "--mcp-server", f"{sys.executable} {write(tmp_path / 'till.py', till)}", *flags
        )
    assert [trial["answer"] for trial in done.trials] == totals
