"""Ray runs here only in a network that has nothing but loopback."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil
import pytest

from evaluation.records.events import read_events
from harnesses.cli import main
from tests.harnesses.execution.test_additions import resourceful, server_in, skills_in
from tests.support.model_server import ModelServer
from tests.support.namespaces import isolated
from tests.support.runs import calculating, compare, sums, write
from tests.support.worlds import BRIEF, notes_suite, notes_task, notes_variables

pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="the extra `ray` is not installed")

KEY = "invented-key-for-the-cluster"
ADDRESS = "127.0.0.2:6390"

AGENT = """
import os
from pathlib import Path
from harnesses import Message
from parts.words import ASK

async def run(trial, greeting: Path):
    question = next(trial.workspace.glob("in/*")).read_text()
    reply = await trial.chat([Message.user(f"{ASK} {question} {os.environ.get('NODE')}")], trial.tools)
    result = (await trial.run_calls(reply.tool_calls)).parts[0].text
    found = await trial.call_tool("GoogleSearch", {"query": "tide"})
    (trial.workspace / "made.txt").write_text(f"{greeting.read_text()} {result} {'noon' in found.text}")
    trial.note("node", os.environ.get("NODE", "none"))
    return result if "3" not in result else "no idea"

async def peeks(trial):
    return Path(os.environ["TASK_FILE"]).read_text()

async def crashes(trial):
    (trial.workspace / "made.txt").write_text("so far")
    os._exit(7)
"""

LEARNER = """
async def run(trial):
    if "review" in trial.prompt:
        await trial.call_tool("add_note", {"note": (await trial.call_tool("AskUser", {"message": "Which?"})).text})
    return "Done."
"""


def make_study(folder):
    write(folder / "agent.py", AGENT)
    write(folder / "parts/__init__.py", "")
    write(folder / "parts/words.py", "ASK = 'Please: '")
    write(folder / "greeting.txt", "hello")
    write(folder / "corpus/sea.txt", "The tide turns at noon.")
    tasks = json.loads(sums(folder, 6).read_text())
    for task in tasks:
        write(folder / f"in/{task['id']}.txt", task["prompt"])
        task |= {"files": [f"in/{task['id']}.txt"], "corpus": "corpus", "tools": ["Calculator", "GoogleSearch"]}
    write(folder / "tasks.json", json.dumps(tasks))


def start_node(name, hidden, *flags):
    """A node that cannot see the folder `hidden`, and has no key."""
    ray = [str(Path(sys.executable).with_name("ray")), "start", "--block", "--node-ip-address=127.0.0.2", *flags]
    ray += ["--num-cpus=1", "--object-store-memory=80000000", "--disable-usage-stats"]
    script = f"mount -t tmpfs tmpfs {shlex.quote(str(hidden))} && exec {shlex.join(ray)}"
    node = subprocess.Popen(
        ["unshare", "--mount", "sh", "-c", script], env={**os.environ, "NODE": name}, stdout=subprocess.PIPE, text=True
    )
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


def kill_all(node):
    processes = [psutil.Process(node.pid), *psutil.Process(node.pid).children(recursive=True)]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def results(run):
    compared = ("status", "score", "answer", "model_calls", "tool_calls", "deliverables", "error")
    return {
        (trial["task"], trial["harness"]): (
            [trial[name] for name in compared],
            {path.name: path.read_text() for path in (run.folder / trial["dir"]).rglob("*.txt")},
            [each["score"] for each in trial["rounds"]],
        )
        for trial in run.trials
    }


def loses_a_node(folder):
    logs = tempfile.TemporaryDirectory()  # A short path, since Ray's sockets lie under it.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_TMPDIR=logs.name)
    os.environ.update(RAY_AUTH_TOKEN=secrets.token_hex(), HOME=logs.name)
    head = start_node("head", folder, "--head", "--port=6390", "--include-dashboard=false")
    doomed = start_node("doomed", folder, f"--address={ADDRESS}")
    make_study(folder)
    killed = threading.Event()

    def script(seen):
        """The head's trials wait until the other node has finished some, and is killed in the middle of more."""
        if "doomed" not in seen.text:
            killed.wait(120)
        elif (folder / "there/trials.jsonl").read_text().count("\n") >= 2:
            kill_all(doomed)
            killed.set()
        return calculating(seen)

    mine = "agent.py:run,greeting=greeting.txt"
    rounds = f"feedback,inner={folder}/agent.py:run,inner.greeting=greeting.txt,rounds=2,as=rounds"
    with ModelServer(calculating) as server:
        flags = ["--tasks", "tasks.json", "--harness", mine, rounds, "--concurrency", 4]
        flags += ["--model", server.spec(key_env="MY_KEY", input_price=10_000, output_price=0)]
        here = compare(folder, *flags, out="here", env={"MY_KEY": KEY})
        calls = len(server.requests)
        server.play(script)
        there = compare(folder, *flags, "--ray", ADDRESS, out="there", env={"MY_KEY": KEY})
        assert (here.status, there.status) == (0, 0), (here, there)
        assert len(server.requests) > calls, "no trial was in flight on the node"
        assert {seen.headers["authorization"] for seen in server.requests} == {f"Bearer {KEY}"}
    assert results(there) == results(here), (results(there), results(here))
    assert len(there.lines) == 12
    assert {trial["score"] for trial in there.trials} == {0, 1}
    assert results(there)["t0", mine][1] == {"t0.txt": "Compute 11 * 2", "made.txt": "hello 22 True"}
    assert calls <= float((there.folder / "spent.txt").read_text()) <= len(server.requests)
    events = [event for trial in there.trials for event in read_events(there.folder / trial["dir"])]
    assert {event.text for event in events if getattr(event, "topic", "") == "node"} == {"head", "doomed"}
    searches = [event for event in events if getattr(event, "name", "") == "GoogleSearch"]
    assert sum(not event.cached for event in searches) <= 1
    kill_all(head)
    for path in (*Path(logs.name).rglob("*"), *there.folder.rglob("*")):
        assert not path.is_file() or KEY.encode() not in path.read_bytes(), path


def starts_its_own(folder):
    logs = tempfile.TemporaryDirectory()
    write(folder / "agent.py", AGENT)
    write(folder / "parts/words.py", "ASK = ''")
    listening = set()

    def script(seen):
        listening.update(each.laddr.ip for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN)
        return calculating(seen)

    with ModelServer(script) as server:
        flags = ["--tasks", sums(folder, 1), "--harness", "react", "agent.py:crashes", "agent.py:peeks"]
        flags += ["--concurrency", 1]
        flags += ["--model", server.spec(key_env="MY_KEY"), "--ray", "local"]
        env = {"RAY_TMPDIR": logs.name, "HOME": logs.name, "MY_KEY": KEY, "TASK_FILE": str(folder / "tasks.json")}
        run = compare(folder, *flags, env=env)
    assert (run.status, run.trial(harness="react")["score"]) == (0, 1), run
    assert "It holds expected answers" in run.trial(harness="agent.py:peeks")["error"]
    crashed = run.trial(harness="agent.py:crashes")
    assert (crashed["status"], crashed["deliverables"]) == ("harness_error", ["made.txt"]), crashed
    assert {address.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}, listening
    for path in Path(logs.name).rglob("*"):
        assert not path.is_file() or KEY.encode() not in path.read_bytes(), path


def sends_a_world(folder):
    logs = tempfile.TemporaryDirectory()
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_TMPDIR=logs.name, **notes_variables(folder))
    os.environ.update(RAY_AUTH_TOKEN=secrets.token_hex(), HOME=logs.name)
    head = start_node("head", folder, "--head", "--port=6390", "--include-dashboard=false")
    notes_suite(folder, notes_task(user=BRIEF), notes_task("talk", user=BRIEF, conversation=True))
    (folder / "seed/empty").mkdir()
    write(folder / "learner.py", LEARNER)
    with ModelServer(lambda seen: "###STOP###" if seen.messages[-1]["content"] == "Done." else "plum") as server:
        flags = ["--tasks", "tasks.json", "--harness", "feedback,inner=learner.py:run", "--ray", ADDRESS]
        run = compare(folder, *flags, "--model", server.spec(), "--user", server.spec())
    skills_in(folder / "skills")
    server_in(folder / "oracle", "22")
    with ModelServer(resourceful) as server:
        arms = ["react,with.skills=skills", f"react,with.mcp={folder}/oracle/.mcp.json"]
        flags = ["--tasks", sums(folder / "sums", 1), "--harness", *arms, "--ray", ADDRESS]
        added = compare(folder, *flags, "--model", server.spec(), out="added")
    kill_all(head)
    assert [added.trial(harness=arm)["uses"] for arm in arms] == [{"skill sums": 1}, {"tool ask": 1}], added
    assert [trial["score"] for trial in added.trials] == [1, 1]
    assert (run.status, [each["score"] for each in run.trial(task="t")["rounds"]]) == (0, [0, 1]), run
    assert (run.folder / run.trial(task="t")["dir"] / "state/empty").is_dir()
    assert run.trial(task="talk").items() >= {"status": "completed", "score": 1, "answer": "Done."}.items()


@pytest.mark.real
def test_a_node_without_the_files_gets_a_tasks_servers_and_state_and_an_arms_set_up(tmp_path):
    isolated(sends_a_world, tmp_path)


@pytest.mark.real
def test_two_nodes_without_the_files_give_a_local_runs_results_though_one_is_killed(tmp_path):
    isolated(loses_a_node, tmp_path)


@pytest.mark.real
def test_a_local_cluster_listens_only_on_loopback_and_a_crash_is_still_charged(tmp_path):
    isolated(starts_its_own, tmp_path)


def test_the_embedded_model_is_refused_on_other_nodes(capsys):
    assert main(["compare", "--harness", "react", "--ray", ADDRESS, "--dry-run"]) == 2
    assert "other nodes cannot reach" in capsys.readouterr().err
