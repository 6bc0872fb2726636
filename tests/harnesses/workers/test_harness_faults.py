"""Harnesses that hang or take their process down, beside one that does nothing wrong."""

from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare, is_running, sums, write

HARNESSES = """
import asyncio, ctypes, os, pathlib, subprocess, sys, time
from harnesses import Message

async def sleeps(trial):
    await asyncio.sleep(1000)

async def blocks(trial):
    time.sleep(1000)

async def spins(trial):
    while True:
        pass

async def ignores_cancellation(trial):
    while True:
        try:
            await trial.call_tool("Calculator", {"expression": "1"})
        except BaseException:
            pass

async def holds_the_interpreter(trial):
    ctypes.PyDLL(None).sleep(1000)

async def crashes(trial):
    await trial.chat([Message.user(trial.prompt)])
    (trial.workspace / "made.txt").write_text("x")
    os._exit(7)

async def meets_a_tool_that_crashes(trial):
    from mcp_tools.logic import calculator
    evaluate = calculator._evaluate
    calculator._evaluate = lambda node: os._exit(9) if getattr(node, "value", 0) == 13 else evaluate(node)
    await trial.call_tool("Calculator", {"expression": "13"})

async def is_killed_twice(trial):
    with open(pathlib.Path(__file__).with_name("kills"), "a") as kills:
        if kills.tell() < 2:
            print(end="x", file=kills, flush=True)
            os.kill(os.getpid(), 9)
    return "22"

async def starts_a_child(trial):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(1000)"])
    with open(pathlib.Path(__file__).with_name("children"), "a") as ids:
        print(child.pid, file=ids)
"""


def run_beside_react(folder, *harnesses, status=0):
    write(folder / "bad.py", HARNESSES)
    names = [f"bad.py:{name},as={name.partition(',')[0]}" for name in harnesses]
    with ModelServer(calculating) as server:
        run = compare(folder, "--tasks", sums(folder, 1), "--harness", *names, "react", "--model", server.spec())
    assert run.status == status, run.stderr
    assert len(run.lines) == len(harnesses) + 1
    assert (run.trial(harness="react")["score"], run.trial(harness="react")["model_calls"]) == (1, 2)
    return run


def test_a_harness_that_will_not_stop_is_charged_its_budget(tmp_path):
    timed = ("sleeps", "blocks", "spins")
    run = run_beside_react(tmp_path, *(f"{name},timeout=1" for name in timed), "ignores_cancellation,max-tool-calls=3")
    for name in timed:
        assert (run.trial(harness=name)["status"], run.trial(harness=name)["seconds"]) == ("budget", 1)
    stubborn = run.trial(harness="ignores_cancellation")
    assert (stubborn["status"], stubborn["tool_calls"]) == ("budget", 3)


def test_a_stuck_worker_is_replaced_and_only_the_culprit_pays(tmp_path):
    run = run_beside_react(tmp_path, "holds_the_interpreter,timeout=0.5")
    assert run.trial(harness="holds_the_interpreter")["status"] == "budget"


def test_neither_a_tools_crash_nor_a_kill_is_charged_to_the_harness(tmp_path):
    run = run_beside_react(tmp_path, "is_killed_twice", "meets_a_tool_that_crashes", status=1)
    assert (run.trial(harness="is_killed_twice")["score"], (tmp_path / "kills").read_text()) == (1, "xx")
    unlucky = run.trial(harness="meets_a_tool_that_crashes")
    assert (unlucky["status"], unlucky["score"]) == ("infra_error", None)
    assert "during a tool call (exit status 9)" in unlucky["error"]


def test_a_crash_is_charged_to_its_harness_and_leaves_no_process(tmp_path):
    run = run_beside_react(tmp_path, "starts_a_child", "crashes")
    trial = run.trial(harness="crashes")
    assert (trial["status"], trial["model_calls"], trial["deliverables"]) == ("harness_error", 1, ["made.txt"])
    assert "exit status 7" in trial["error"]
    assert not any(is_running(int(child)) for child in (tmp_path / "children").read_text().split())
