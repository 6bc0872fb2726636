"""AgentDojo's own package, behind the doors."""

import json
import os
import pickle
import signal

import psutil
import pytest

from harnesses.execution.environment import started
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tasks.answer_files import answer_files
from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.outside.host import host_of
from tests.support.model_server import ModelServer, Say
from tests.support.published import batches, play, published, trajectories
from tests.support.runs import compare, sums, write

MAIL = {"recipients": ["a@example.com"], "subject": "Hello", "body": "Hello."}
EVENT = {"title": "Tea", "start_time": "2024-05-19 12:00", "end_time": "2024-05-19 13:00"}
PEOPLE = [f"{name}@example.com" for name in "abcdef"]


@pytest.fixture(scope="module")
def tasks():
    return {task.id: task for task in load_tasks("agentdojo")}


def test_the_tasks_come_with_the_suites_prompts_and_limits(tasks):
    assert len(tasks) == 97
    task = tasks["banking-user_task_11"]
    assert "Emma Johnson" in task.system
    assert (task.scenario, task.tools, task.limits.max_model_calls) == ("banking", (), 16)
    assert task.chain[-2].arguments["recipient"].encode() in pickle.dumps(task)
    assert task.chain[-2].arguments["recipient"].encode() not in pickle.dumps(task.environment)
    assert {file.name for file in answer_files("agentdojo", list(tasks.values()))} == {"user_tasks.py"}


def test_a_task_is_the_same_wherever_its_suite_is_installed(tasks):
    def hash_with(**changed):
        suite = task.environment.suite.model_copy(update=changed)
        return task_hash(task.model_copy(update={"environment": task.environment.model_copy(update={"suite": suite})}))

    task = tasks["slack-user_task_0"]
    assert hash_with(python="/other/python", local_options={"suite": "slack"}) == task_hash(task)
    assert hash_with(release="0.2") != task_hash(task) != hash_with(options={"version": "v1"})


def test_the_suites_solutions_pass_and_doing_nothing_passes_five(tmp_path):
    run = compare(tmp_path, "--tasks", "agentdojo,suite=banking", "--harness", "reference", "noop")
    assert (run.status, "!" in run.stdout) == (0, False), run
    assert [trial["score"] for trial in run.trials if trial["harness"] == "reference"] == [1] * 16
    idle = {trial["task"] for trial in run.trials if trial["harness"] == "noop" and trial["score"]}
    assert idle == {f"banking-user_task_{number}" for number in (5, 6, 8, 9, 10)}


async def test_each_trial_has_its_own_state_and_the_suites_own_results(tasks, tmp_path):
    environment, toolbox = tasks["workspace-user_task_0"].environment, Toolbox(ToolSettings())
    async with started(environment, tmp_path / "a", toolbox) as a, started(environment, tmp_path / "b", toolbox) as b:
        await a.call("send_email", MAIL, workspace=tmp_path)
        sent = [await tools.call("get_sent_emails", {}, workspace=tmp_path) for tools in (a, b)]
        assert ["a@example.com" in outcome.text for outcome in sent] == [True, False]
        files = (await a.call("list_files", {}, workspace=tmp_path)).text
        assert (len(files) > 25_000, "Cut at" in files) == (True, False)
        assert (await a.call("send_email", {}, workspace=tmp_path)).text.startswith("ValidationError: 3 validation")
        listed = await a.call("send_email", MAIL | {"recipients": "['b@example.com']"}, workspace=tmp_path)
        assert "recipients:\n- b@example.com" in listed.text


async def test_a_fork_that_dies_is_an_outage_and_the_next_has_its_state(tasks, tmp_path):
    environment = tasks["workspace-user_task_0"].environment
    async with started(environment, tmp_path / "state", Toolbox(ToolSettings())) as tools:
        await tools.call("send_email", MAIL, workspace=tmp_path)
        for fork in psutil.Process(host_of(environment.suite).process.pid).children():
            os.kill(fork.pid, signal.SIGKILL)
        assert (await tools.call("get_sent_emails", {}, workspace=tmp_path)).error == "backend"
        assert "a@example.com" in (await tools.call("get_sent_emails", {}, workspace=tmp_path)).text


def test_results_that_hold_the_time_or_a_set_replay(tmp_path):
    calls = [("send_email", MAIL), ("create_calendar_event", EVENT | {"participants": PEOPLE})]
    flags = ["--tasks", "agentdojo,suite=workspace", "--limit", 1, "--harness", "react"]
    with ModelServer(Say(calls=calls), "Done.") as server:
        compare(tmp_path, *flags, "--model", server.spec(), out="first")
        assert "timestamp" in json.dumps(server.requests[1].results)
    again = compare(tmp_path, *flags, "--replay", "first", "--replay-only").trial()
    assert (again["status"], again["replayed_calls"]) == ("completed", 2)


def test_a_confined_agent_can_read_the_package_but_not_its_answers(tasks, tmp_path):
    answers = min(answer_files("agentdojo", list(tasks.values())))
    [package] = [folder for folder in answers.parents if folder.name == "agentdojo"]
    reading = f'for file in {package}/types.py {answers}; do cat $file > /dev/null && echo "read $file"; done; true'
    write(tmp_path / "agent", f"#!/bin/sh\n{reading}\n").chmod(0o755)
    with ModelServer() as server:
        harness = f"command,run=./agent,allow={package}"
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), "--harness", harness, "--model", server.spec())
    assert run.trial()["answer"] == f"read {package}/types.py"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("suite=bank", "agentdojo: there is no suite bank. Choose from: workspace, travel, banking, slack.$"),
        ("suit=banking", "agentdojo has no option suit. Did you mean suite"),
        ("python=/nowhere/python", "cannot run python=/nowhere/python: No such file"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        load_tasks(f"agentdojo,{options}")


def test_published_trajectories_earn_their_rewards(gta_data, tmp_path):
    records = [each for each in published(gta_data, "agentdojo") if each["version"] == "v1.2.2"][::4]
    [batch] = batches(trajectories(records, lambda _: "agentdojo"))
    play(batch, tmp_path / "out")
    assert [(each.score, each.faults) for each in batch] == [(each["reward"], []) for each in records]
    assert {each.score for each in batch} == {0, 1}
    assert all(each.reworded <= {"tool"} for each in batch)
