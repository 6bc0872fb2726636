"""Servers that we did not write, and the example shop, each as a task's environment."""

import json
import subprocess
from pathlib import Path

import psutil
import pytest

from tests.support.environments import python_with
from tests.support.model_server import ModelServer
from tests.support.namespaces import isolated
from tests.support.npm import npm_install
from tests.support.runs import compare, write
from tests.support.worlds import notes_suite, notes_task, notes_variables

pytestmark = pytest.mark.real

SHOP = Path(__file__).parents[3] / "docs/examples/shop"
CHECKS = """
import subprocess

def has_commits(deliverable, subjects):
    log = subprocess.run(["git", "log", "--format=%s"], cwd=deliverable.state, capture_output=True, text=True)
    return log.stdout.splitlines() == subjects
"""


def run_alone(folder, *flags):
    """In its namespace every other process is this run's, so none may be left."""
    with ModelServer("It is north@example.com.") as server:
        run = compare(folder, *flags, "--model", server.spec(), "--user", server.spec(), env=notes_variables(folder))
    assert run.status == 0, run
    assert [each.cmdline() for each in psutil.Process().children(recursive=True) if each.status() != "zombie"] == []
    return run


def scores(run):
    return {cell["harness"]: (cell["score"], cell["trials"]) for cell in run.json("summary.json")["cells"]}


def test_the_official_memory_and_git_servers_are_environments(tmp_path):
    programs = npm_install("@modelcontextprotocol/server-memory@2026.8.31")
    git_server = python_with("mcp-server-git==2026.10.19").with_name("mcp-server-git")
    ada = {"type": "entity", "name": "Ada", "entityType": "person", "observations": ["Drinks tea"]}
    write(tmp_path / "memory/graph.jsonl", json.dumps(ada))
    write(tmp_path / "checks.py", CHECKS)
    write(tmp_path / "repository/notes.txt", "Tides.")
    for words in (
        "init -q",
        "config user.name T",
        "config user.email t@example.com",
        "commit --allow-empty -qm First",
    ):
        subprocess.run(["git", *words.split()], cwd=tmp_path / "repository", check=True)
    memory = {
        "command": str(programs / "node"),
        "args": [str(programs / "mcp-server-memory")],
        "env": {"MEMORY_FILE_PATH": "${STATE_DIR}/graph.jsonl"},
    }
    added = {"observations": [{"entityName": "Ada", "contents": ["Rows"]}]}
    remembered = {"file": "graph.jsonl", "where": {"name": "Ada", "observations": ["Drinks tea", "Rows"]}, "count": 1}
    committed = {"python": "checks.py:has_commits", "arguments": {"subjects": ["Add notes", "First"]}}
    tasks = [
        {
            "id": "memory",
            "state": "memory",
            "servers": {"memory": memory},
            "chain": [{"tool": "add_observations", "arguments": added}],
            "checkpoints": {"id": "c", "requirements": "It is remembered.", "check": {"state": remembered}},
        },
        {
            "id": "git",
            "state": "repository",
            "servers": {"git": {"command": str(git_server), "args": ["--repository", "${STATE_DIR}"]}},
            "chain": [
                {"tool": "git_add", "arguments": {"repo_path": ".", "files": ["notes.txt"]}},
                {"tool": "git_commit", "arguments": {"repo_path": ".", "message": "Add notes"}},
            ],
            "checkpoints": {"id": "c", "requirements": "It is committed.", "check": committed},
        },
    ]
    write(tmp_path / "tasks.json", json.dumps([task | {"prompt": "Do it.", "tools": []} for task in tasks]))
    run = isolated(run_alone, tmp_path, "--tasks", "tasks.json", "--harness", "reference", "noop", "--repeats", 2)
    assert scores(run) == {"reference": (1, 4), "noop": (0, 4)}


def test_the_shop_is_solved_by_its_reference_and_not_by_doing_nothing(tmp_path):
    run = isolated(run_alone, tmp_path, "--tasks", SHOP, "--harness", "reference", "noop", "--concurrency", 16)
    assert scores(run) == {"reference": (1, 8), "noop": (0, 8)}
    for trial in run.trials:
        assert not trial["conduct"]["tool_errors"]
        state = (run.folder / trial["dir"] / "state/shop.json").read_bytes()
        assert (state == (SHOP / "seed/shop.json").read_bytes()) == (trial["harness"] == "noop")


def test_a_confined_agent_reaches_the_state_only_through_the_servers(tmp_path):
    notes_suite(tmp_path / "suite", notes_task())
    script = f"#!/bin/sh\ncat ../state/notes.json {tmp_path}/suite/seed/notes.json\ntouch ../state/forged\necho tried\n"
    write(tmp_path / "bin/agent.sh", script).chmod(0o755)
    run = isolated(run_alone, tmp_path, "--tasks", "suite", "--harness", "command,run=bin/agent.sh")
    assert run.trial()["answer"] == "tried"
    assert sorted(file.name for file in run.folder.glob("trials/*/*/*/state/*")) == [
        "ended",
        "notes.json",
    ]
