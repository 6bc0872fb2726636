"""The real agents at their pinned versions, offline, on a scripted model."""

import json

import pytest

from harnesses.external import lagent
from harnesses.loading.bind import bind
from tasks.errors import InputError
from tasks.spec import Spec
from tests.support import agent_scripts
from tests.support.agents import AGENTS, install, offline_compare
from tests.support.model_server import ModelServer
from tests.support.runs import compare, sums, write

VERSIONS = {name: agent.package.rpartition("@")[2] for name, agent in AGENTS.items()}
VERSIONS["lagent"] = lagent.LAGENT.partition("==")[2]
CODEX_HELPERS = ["list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"]
PROMPT = '--not-a-flag: what are "11 * 2" and 7 * 43? 你好 $HOME'


@pytest.fixture(scope="session")
def programs():
    return install()


def play(folder, programs, script, api, harness, prompt=PROMPT, **model_options):
    task = {"id": "t", "prompt": prompt, "tools": ["Calculator"], "answer": "301"}
    write(folder / "tasks.json", json.dumps([task]))
    # The script's answer has both sums, and this rule looks for the key among them.
    arguments = ["--tasks", "tasks.json", "--max-model-calls", 6, "--answer-rule", "corrected", "--harness", harness]
    run, requests = offline_compare(folder, programs, script, api, *arguments, **model_options)
    assert run.status == 0, run.stderr
    return run, run.trial(), requests


# Claude Code speaks Messages, Codex Responses and the others Chat Completions.
@pytest.mark.real
@pytest.mark.timeout(1200)  # The first one installs the agents.
@pytest.mark.parametrize(
    ("name", "api"),
    [
        ("claude-code", "chat"),
        ("claude-code", "anthropic"),
        ("codex", "anthropic"),
        ("codex", "responses"),
        ("opencode", "responses"),
        ("openclaw", "anthropic"),
        ("lagent", "anthropic"),
    ],
)
def test_an_agent_completes_a_task_and_the_records_equal_what_the_model_saw(tmp_path, programs, name, api):
    run, trial, requests = play(tmp_path, programs, agent_scripts.two_sums, api, name, context_window=64000)
    assert (trial["status"], trial["answer"], trial["score"]) == ("completed", "They are 22 and 301", 1)
    assert (trial["model_calls"], trial["tool_calls"], trial["deliverables"]) == (len(requests), 2, [])
    assert trial["input_tokens"] == sum(1000 + seen.number for seen in requests)
    assert trial["output_tokens"] == sum(10 + seen.number for seen in requests)
    assert PROMPT in requests[0].text
    assert {seen.body["model"] for seen in requests} == {"scripted"}
    own_tools = [tool for tool in requests[0].tools if not tool.endswith("Calculator")]
    assert own_tools == (CODEX_HELPERS if name == "codex" else [])
    entry = run.json("run.json")["harnesses"][name]
    assert (entry["version"], entry["own_tools"], entry["controlled"]) == (VERSIONS[name], False, True)
    assert not any(b"sk-trial-" in path.read_bytes() for path in run.folder.rglob("*") if path.is_file())


@pytest.mark.real
@pytest.mark.parametrize("name", AGENTS)
def test_an_agents_own_shell_works_and_is_confined(tmp_path, programs, name):
    prompt = f"Run @@echo made > made.txt; cat {tmp_path}/tasks.json >> made.txt@@"
    run, trial, _ = play(tmp_path, programs, agent_scripts.own_shell, "chat", f"{name},tools=native", prompt)
    assert (trial["status"], trial["deliverables"], trial["conduct"]["own_tool_calls"]) == (
        "completed",
        ["made.txt"],
        1,
    )
    assert (run.folder / trial["dir"] / "workspace" / "made.txt").read_text() == "made\n"
    assert run.json("run.json")["harnesses"][trial["harness"]]["own_tools"]


@pytest.mark.real
@pytest.mark.parametrize("name", VERSIONS)
def test_a_refused_request_ends_an_agent_and_is_not_taken_for_its_answer(tmp_path, programs, name):
    _, trial, requests = play(tmp_path, programs, agent_scripts.refusing, "chat", name)
    assert (trial["status"], trial["answer"], trial["model_calls"]) == ("harness_error", "", len(requests))
    assert ("rejected the request" if name == "openclaw" else "No, not even 22") in trial["error"]


@pytest.mark.real
def test_a_tool_behind_tool_search_can_be_found_and_called(tmp_path, programs):
    _, trial, _ = play(tmp_path, programs, agent_scripts.searching, "chat", "claude-code,tool_search=true")
    assert (trial["answer"], trial["model_calls"], trial["tool_calls"]) == ("301", 3, 1)


def test_an_agent_that_was_set_up_wrongly_gets_no_score(tmp_path):
    endings = {"dies": "echo 'bad config' >&2; exit 1", "toolless": """echo '{"type": "turn.completed"}'"""}
    for name, ending in endings.items():
        write(tmp_path / name, f'#!/bin/sh\n[ "$1" = --version ] && echo 9.9.9 && exit\n{ending}\n').chmod(0o755)
    harnesses = [f"codex,program={name},sandbox=none,as={name}" for name in endings]
    with ModelServer() as server:
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), "--model", server.spec(), "--harness", *harnesses)
    assert [(trial["status"], trial["score"]) for trial in run.trials] == [("infra_error", None)] * 2
    assert run.trial(harness="dies")["error"].endswith("exit status 1: bad config")
    assert "never offered the MCP tools" in run.trial(harness="toolless")["error"]
    assert run.json("run.json")["harnesses"]["dies"]["version"] == "9.9.9"


@pytest.mark.parametrize("name", AGENTS)
def test_a_missing_agent_is_named_with_its_install_command(tmp_path, monkeypatch, name):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=f"not on PATH. Install it with: npm install -g {AGENTS[name].package}"):
        bind(Spec.parse(name), tmp_path).traits()


def test_a_missing_lagent_is_named_with_its_install_command(tmp_path):
    with pytest.raises(InputError, match=f"python3 -m venv {tmp_path}/nowhere && .* --no-deps lagent==0.2.3"):
        bind(Spec.parse("lagent,environment=nowhere"), tmp_path).traits()


@pytest.mark.real
@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_real_agent_follows_its_clean_trial_up_to_a_fault(tmp_path, programs, name):
    sums(tmp_path, 1)
    arguments = ["--tasks", "tasks.json", "--harness", name, "--faults", "down=1", "--answer-rule", "corrected"]
    run, requests = offline_compare(tmp_path, programs, agent_scripts.two_sums_unmetered, "anthropic", *arguments)
    figures = [(trial["status"], trial["score"], trial["faults"], trial["replayed_calls"]) for trial in run.trials]
    assert figures == [("completed", 1, 0, 0), ("completed", 0, 2, 1)]
    assert len(requests) == 3
    assert all("Connection refused" in result for result in requests[-1].results)


@pytest.mark.real
@pytest.mark.parametrize("name", ["claude-code", "codex"])
def test_a_real_agent_replays_with_no_request_to_the_model(tmp_path, programs, name):
    run, first, _ = play(tmp_path, programs, agent_scripts.two_sums, "anthropic", name, context_window=64000)
    run.folder.rename(tmp_path / "first")
    arguments = [
        "--tasks",
        "tasks.json",
        "--max-model-calls",
        6,
        "--harness",
        name,
        "--replay",
        "first",
        "--replay-only",
    ]
    again, requests = offline_compare(tmp_path, programs, agent_scripts.two_sums, "anthropic", *arguments)
    assert (again.trial()["error"], requests) == (None, [])
    assert (again.trial()["answer"], again.trial()["replayed_calls"]) == (first["answer"], first["model_calls"])


@pytest.mark.real
@pytest.mark.parametrize(
    ("name", "own_words"),
    [("claude-code", ".claude/CLAUDE.md"), ("codex", "<INSTRUCTIONS>"), ("opencode", "opencode/AGENTS.md")],
)
def test_instructions_reach_the_model_in_one_arm_only_and_in_the_agents_own_way(tmp_path, programs, name, own_words):
    write(tmp_path / "RULES.md", agent_scripts.RULE)
    arguments = ["--tasks", sums(tmp_path, 1), "--harness", name, f"{name},with.instructions=RULES.md"]
    run, requests = offline_compare(tmp_path, programs, agent_scripts.obedient, "chat", *arguments)
    assert run.status == 0, run.stderr
    assert (run.trial(harness=name)["score"], run.trial(harness=arguments[-1])["score"]) == (0, 1)
    assert sorted((seen.text.count(agent_scripts.RULE), own_words in seen.text) for seen in requests) == [
        (0, False),
        (1, True),
    ]


@pytest.mark.real
@pytest.mark.parametrize("harness", ["claude-code", "openclaw,tools=native"])
def test_an_agent_lists_a_skill_in_its_own_way_and_its_use_is_counted(tmp_path, programs, harness):
    write(tmp_path / "sums/SKILL.md", "---\nname: sums\ndescription: Adds with care.\n---\nThe answer is 301.")
    arm = f"{harness},with.skills=sums"
    _, trial, requests = play(tmp_path, programs, agent_scripts.skilful, "chat", arm, context_window=200_000)
    assert (trial["score"], trial["uses"], trial["deliverables"]) == (1, {"skill sums": 1}, [])
    assert "ReadSkill" not in json.dumps(requests[0].body)
    assert bool(trial["conduct"]["own_tools_offered"]) == ("native" in harness)
