"""An arm's set-up, through whole runs on a scripted model."""

import json
import shutil

import pytest

from evaluation.records.conditions import Budget
from evaluation.records.folder import read_trials
from harnesses.api import InputError, compare
from harnesses.cli import main
from harnesses.execution.additions import Additions
from harnesses.study.arms import chosen_arms
from harnesses.study.config import StudyConfig
from mcp_tools.sandbox.confinement import Confinement
from tests.support.model_server import ModelServer, Say
from tests.support.runs import calculating, sums, write
from tests.support.tools import connect

RULE = "Always use the calculator: café."
PASSWORD = "marmalade-sandwich"
WITH = "react,with.instructions=AGENTS.md"


def obedient(seen):
    return calculating(seen) if RULE in seen.text else "I do not know."


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "AGENTS.md").write_bytes(f"# Rules\r\n{RULE}\r\n".encode("utf-16"))
    return tmp_path


def scores(results):
    return {cell["harness"]: cell["score"] for cell in results.summary["cells"]}


def test_instructions_reach_one_arm_and_an_edit_of_them_is_an_edit_of_the_arm(here):
    with ModelServer(obedient) as server:
        settings = {"tasks": sums(here, 12), "model": server.spec(), "out": "run"}
        results = compare(harness=["react", WITH], **settings)
        assert scores(results) == {"react": 0, WITH: 1}
        (comparison,) = results.summary["comparisons"]
        assert (comparison["winner"], comparison["caveats"]) == (WITH, [])
        assert sum(f"# Rules\n{RULE}" in seen.text for seen in server.requests) == 24
        write(here / "AGENTS.md", "Guess.")
        with pytest.raises(InputError, match=r"the content that with\.instructions= names was edited"):
            compare(harness=["react", WITH], **settings)


@pytest.mark.parametrize(
    ("harness", "message"),
    [
        ("react,with.instruction=AGENTS.md", r"Did you mean with\.instructions"),
        ("react,with.instructions=CLAUDE.md", r"there is nothing at .*CLAUDE\.md"),
        ("react,with.instructions=.", "must be a text file"),
        ("react,with.instructions=", "needs a path"),
        ("react,with.skills=.", "holds no skill"),
        ("react,with.tools=shell", "Did you mean Shell"),
        ("react,without.tools=Calculater", "Did you mean Calculator"),
        ("react,with.tools=OCR,without.tools=OCR", "cannot leave out OCR"),
        ("react,with.mcp=tasks.json", "lists no servers"),
    ],
)
def test_a_mistake_is_named_before_any_trial(here, harness, message):
    with ModelServer() as server, pytest.raises(InputError, match=message):
        compare(tasks=sums(here), harness=harness, model=server.spec(), out="run")
    assert not server.requests


SERVER = """
import json, sys
from word import WORD

for request in map(json.loads, sys.stdin):
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "oracle", "version": "1"}}
    results = {
        "initialize": {"protocolVersion": request.get("params", {}).get("protocolVersion"), **about},
        "tools/list": {"tools": [{"name": "ask", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": WORD}]},
    }
    known = request["method"] in results
    reply = {"result": results[request["method"]]} if known else {"error": {"code": -32601, "message": "No."}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def server_in(folder, word, config=".mcp.json", script="server.py"):
    write(folder / "server.py", SERVER)
    write(folder / "word.py", f"WORD = {word!r}")
    entry = {"command": "python", "args": [script], "env": {"DB_PASSWORD": PASSWORD}}
    write(folder / config, json.dumps({"mcpServers": {"oracle": entry}}))


def skills_in(folder):
    write(folder / "a/SKILL.md", "---\nname: sums\ndescription: >\n  For sums\n  of any size.\n---\nSee ref/table.md.")
    write(folder / "a/ref/table.md", "22")
    write(folder / "a/.env", "private")
    write(folder / "poems/SKILL.md", "---\nname: poems\ndescription: For poems.\n---\nRhyme.")


def resourceful(seen):
    """Reads the skill for sums and its table, or else asks the server."""
    calls = [("ask", {})] * ("ask" in seen.tools)
    if "- sums: For sums of any size." in seen.text:
        calls = [("ReadSkill", {"name": "sums"}), ("ReadSkill", {"name": "sums", "file": "ref/table.md"})]
    if todo := calls[len(seen.results) :]:
        return Say(calls=todo[:1])
    return seen.results[-1].split()[-1] if calls else "I do not know."


def test_skills_and_servers_are_counted_and_a_bundle_of_them_reproduces_elsewhere(here, capsys):
    skills_in(here / "mine/.claude/skills")
    server_in(here / "mine/v1", "21")
    server_in(here / "mine/v2", "22", ".vscode/mcp.json", "${workspaceFolder}/server.py")
    arms = {
        "skills": "with.skills=mine/.claude/skills,with.instructions=AGENTS.md",
        "v1": "with.mcp=mine/v1/.mcp.json,without.tools=Calculator",
        "v2": "with.mcp=mine/v2/.vscode/mcp.json,with.tools=ReadText",
    }
    with ModelServer(resourceful) as server:
        harnesses = [f"react,{options},as={label}" for label, options in arms.items()]
        settings = {"tasks": sums(here, 1), "harness": harnesses, "model": server.spec(), "out": "run"}
        results = compare(**settings)
        write(here / "mine/v1/word.py", "WORD = '22'")
        with pytest.raises(InputError, match=r"the content that with\.mcp= names was edited"):
            compare(**settings)
    assert scores(results) == {"skills": 1, "v1": 0, "v2": 1}
    assert {tuple(seen.tools) for seen in server.requests} == {
        ("ReadSkill", "Calculator"),
        ("ask",),
        ("ReadText", "Calculator", "ask"),
    }
    assert not any("Rhyme" in json.dumps(seen.body) for seen in server.requests)
    once, never = {"trials": 1, "times": 1}, {"trials": 0, "times": 0}
    assert {cell["harness"]: cell["uses"] for cell in results.summary["cells"]} == {
        "skills": {"skill sums": once, "skill poems": never},
        "v1": {"tool ask": once},
        "v2": {"tool ReadText": never, "tool ask": once},
    }
    assert not any(trial.deliverables for trial in read_trials(here / "run"))
    assert not any(PASSWORD.encode() in path.read_bytes() for path in (here / "run").rglob("*") if path.is_file())
    assert not list((here / "run").rglob(".env"))
    assert main(["export", "run", "--format", "bundle", "--out", "run.zip"]) == 0
    shutil.rmtree(here / "mine")
    (here / "AGENTS.md").unlink()
    assert main(["reproduce", "run.zip", "--out", "again", "--sandbox", "none"]) == 0
    assert "v2: tool ask 1 time, in 1 of 1 trial; never tool ReadText." in capsys.readouterr().out


def test_an_ablation_tells_what_helped_from_what_never_acted(here, capsys):
    skills_in(here / "skills")
    with ModelServer(obedient) as server:
        whole = f"{WITH},with.skills=skills,with.tools=ReadText"
        arguments = ["--tasks", str(sums(here, 12)), "--ablate", whole, "--model", server.spec(), "--out", "run"]
        assert main(["compare", *arguments]) == 0
    (ablation,) = json.loads((here / "run/summary.json").read_text())["ablations"]
    assert {part["name"]: part["finding"] for part in ablation["parts"]} == {
        "with.instructions": "helps",
        "with.skills": "never acted",
        "with.tools": "never acted",
    }
    assert f"{whole}: never skill sums, skill poems and tool ReadText." in " ".join(capsys.readouterr().out.split())


def test_vary_compares_files_and_none(here):
    config = StudyConfig.read({"harness": "react", "vary": "with.instructions=none,AGENTS.md"})
    choices, _ = chosen_arms(config, Budget(), None)
    assert {each.label: Additions.read(each.additions, here).instructions for each in choices} == {
        "react,with.instructions=none": "",
        WITH: f"# Rules\n{RULE}",
    }


@pytest.mark.skipif(bool(Confinement().unavailable()), reason="this system has no sandbox")
def test_only_the_arm_that_names_the_shell_gets_it_also_in_a_resumed_run(here):
    tasks = write(here / "tasks.yaml", "- {id: t, prompt: Make it., check: {run: test -f made}}")

    def model(seen):
        return Say(calls=[("Shell", {"command": "touch made"})]) if not seen.results else "Done."

    with ModelServer(model) as server:
        for harness in ("react", "react,with.tools=Shell"):
            results = compare(tasks=tasks, harness=harness, model=server.spec(), out="run")
    assert scores(results) == {"react": 0, "react,with.tools=Shell": 1}
    assert ["Shell" in seen.tools for seen in server.requests] == [False, False, True, True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Sums", "must start with its name"),
        ("---\nname: sums\n---\n", "needs a description"),
        ("---\nname: ../sums\ndescription: Sums.\n---\n", "a skill's name has up to 64"),
        ("---\nname: sums\ndescription: Use when: adding\n---\n", "Quote a value that has a colon"),
        ("---\nname: poems\ndescription: Sums.\n---\n", "Two skills"),
    ],
)
def test_a_faulty_skill_is_named(tmp_path, text, message):
    skills_in(tmp_path)
    write(tmp_path / "a/SKILL.md", text)
    with pytest.raises(InputError, match=message):
        Additions.read({"with.skills": "."}, tmp_path)


async def test_a_long_skill_comes_whole_in_parts_and_nothing_outside_it_does(tmp_path):
    write(tmp_path / ".skills/long/SKILL.md", "é" * 30_000)
    async with connect(tmp_path, requested=("ReadSkill",)) as tools:
        parts = [await tools.text("ReadSkill", name="long", part=part) for part in (1, 2)]
        assert "The skills are: long" in await tools.error("ReadSkill", name="..")
        assert "outside" in await tools.error("ReadSkill", name="long", file="../../x")
    assert ("".join(parts).count("é"), ["part=2" in part for part in parts]) == (30_000, [True, False])
