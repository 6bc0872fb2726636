"""The recipes of docs/examples on the real libraries, offline, with a scripted model."""

import json
import re
from pathlib import Path

import pytest

from tests.support.environments import python_with
from tests.support.model_server import ModelServer, Say
from tests.support.namespaces import isolated
from tests.support.runs import compare, write

DOCS = Path(__file__).parents[3] / "docs"
ROW = r"^\|.*\(examples/(\w+_recipe\.py)\) \| `(.+?)` \|"
PACKAGES = dict(re.findall(ROW, (DOCS / "external-agents.md").read_text(), re.MULTILINE))
MINI = "mini_swe_agent_recipe.py"
EXPRESSIONS = ("1 / 0", "2 / 0", "7 * 43")


def test_every_recipe_has_its_packages_in_the_manual():
    assert sorted(PACKAGES) == sorted(path.name for path in DOCS.glob("examples/*_recipe.py")) != []


def model(seen):
    """Two calls fail first, which must not end the agent's run."""
    if seen.number < len(EXPRESSIONS):
        return Say(calls=[("Calculator", {"expression": EXPRESSIONS[seen.number]})])
    answer = "It is 301" if re.search(r"\b301\b", " ".join([seen.text, *seen.results])) else "No result came"
    return Say(calls=[("final_answer", {"answer": answer})]) if "final_answer" in seen.tools else Say(answer)


def play(folder, script=model):
    with ModelServer(script) as server:
        run = compare(folder, "--tasks", "tasks.json", "--harness", "command,run=agent.py", "--model", server.spec())
    return run, server.requests


def install(recipe, folder):
    _, _, code = (DOCS / "examples" / recipe).read_text().partition("\n")
    write(folder / "agent.py", f"#!{python_with(*PACKAGES[recipe].split())}\n{code}").chmod(0o755)


def shell_user(seen):
    commands = ["sh total.sh", "sed -i 's/+/*/g' total.sh && sh total.sh", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]
    return Say("It is mended.", [("bash", {"command": commands[seen.number]})])


@pytest.mark.real
def test_mini_swe_agent_works_through_the_shell_tool(tmp_path):
    install(MINI, tmp_path)
    write(tmp_path / "total.sh", "echo $((7 + 43)); test $((7 + 43)) = 301")
    task = {"id": "t", "prompt": "Mend it.", "files": "total.sh", "tools": ["Shell"], "check": {"run": "sh total.sh"}}
    write(tmp_path / "tasks.json", json.dumps([task]))
    run, requests = isolated(play, tmp_path, shell_user)
    assert run.status == 0, run.stderr
    trial = run.trial()
    assert (trial["status"], trial["answer"], trial["score"]) == ("completed", "It is mended.", 1), trial["error"]
    assert (trial["model_calls"], trial["tool_calls"]) == (3, 3)
    assert [json.loads(result) for result in requests[-1].results] == [
        {"returncode": 1, "output": "50\n"},
        {"returncode": 0, "output": "301\n"},
    ]


@pytest.mark.real
@pytest.mark.parametrize("recipe", [recipe for recipe in PACKAGES if recipe != MINI])
def test_a_recipe_solves_a_task_through_both_doors(tmp_path, recipe):
    install(recipe, tmp_path)
    write(tmp_path / "tasks.json", json.dumps([{"id": "t", "prompt": "What is 7 * 43?", "answer": "301"}]))
    run, requests = isolated(play, tmp_path)
    assert run.status == 0, run.stderr
    trial = run.trial()
    assert (trial["status"], trial["answer"]) == ("completed", "It is 301"), trial["error"]
    assert (trial["model_calls"], trial["tool_calls"]) == (4, 3)
    assert {"Calculator", "OCR", "XlsxFileGenerator"} <= set(requests[0].tools)
