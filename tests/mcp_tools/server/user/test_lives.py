"""Servers that block, die, keep state and leave children."""

import asyncio
import shlex
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from mcp_tools.core.errors import BackendError, SettingsError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from mcp_tools.server.user import server
from mcp_tools.server.user.connection import Connection
from tests.support.runs import is_running, write
from tests.support.tools import Clock

# By hand, because the SDK takes a second to import. `do` evaluates Python, in a thread if asked.
SERVER = """
    import json, os, subprocess, sys, threading, time
    seen = []
    def send(message, **body):
        os.write(1, (json.dumps({"jsonrpc": "2.0", "id": message["id"], **body}) + "\\n").encode())
    def do(message):
        text = str(eval(message["params"]["arguments"]["code"]))
        send(message, result={"content": [{"type": "text", "text": text}]})
    for message in map(json.loads, sys.stdin):
        if message["method"] == "initialize":
            info = {"name": "own", "version": "1"}
            send(message, result={"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info})
        elif message["method"] == "tools/list":
            send(message, result={"tools": [{"name": "do", "inputSchema": {"type": "object"}}]})
        elif message["method"] == "tools/call" and message["params"]["arguments"].get("thread"):
            threading.Thread(target=do, args=[message], daemon=True).start()
        elif message["method"] == "tools/call":
            do(message)
        elif "id" in message:
            send(message, error={"code": -32601, "message": "no"})
"""
ORPHAN = "subprocess.check_output('setsid sleep 300 >/dev/null 2>&1 & echo $!', shell=True, text=True).strip()"
ENTRY = {"command": "python", "args": ["${TASK_DIR}/own.py"], "env": {"DB": "${STATE_DIR}/a.db"}}


@pytest.fixture
def script(tmp_path):
    return write(tmp_path / "own.py", SERVER)


def sharing(script, **settings):
    return Toolbox(ToolSettings(mcp_server=(shlex.join([sys.executable, str(script)]),), **settings))


def do(toolbox, code, workspace, clock=None, **more):
    return asyncio.create_task(toolbox.call("do", {"code": code, **more}, workspace=workspace, clock=clock))


async def blocking(toolbox, workspace, **more):
    flag = workspace.with_suffix(".flag")
    call = do(toolbox, f"open({str(flag)!r}, 'w') and time.sleep(300)", workspace, **more)
    while not flag.exists():
        await asyncio.sleep(0.01)
    return call


async def test_the_trial_after_one_that_blocked_the_server_gets_a_new_one(script, tmp_path, monkeypatch):
    machine, close = SimpleNamespace(now=0), Connection.close

    async def close_slowly(connection):
        machine.now += 100
        await close(connection)

    monkeypatch.setattr(Connection, "close", close_slowly)
    monkeypatch.setattr("mcp_tools.server.user.traffic.time", SimpleNamespace(monotonic=lambda: machine.now))
    async with sharing(script) as toolbox:
        first, clock = (await do(toolbox, "os.getpid()", tmp_path / "a")).text, Clock()
        (await blocking(toolbox, tmp_path / "a")).cancel()
        await asyncio.sleep(0)
        assert (await do(toolbox, "6 * 7", tmp_path / "b", clock)).text == "42"
        assert not is_running(int(first))
        assert (machine.now, clock.seconds) == (100, 0)
        assert not toolbox.was_disturbed(tmp_path / "a")
        assert not toolbox.was_disturbed(tmp_path / "b")


async def test_trials_that_share_a_block_or_a_crash_are_marked_to_run_again(script, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "BLOCKED_SECONDS", 0.5)
    a, b = tmp_path / "a", tmp_path / "b"
    async with sharing(script) as toolbox:
        calls = await blocking(toolbox, a), do(toolbox, "1", b)
        assert [outcome.error for outcome in await asyncio.gather(*calls)] == ["backend", "backend"]
        assert [toolbox.was_disturbed(workspace) for workspace in (a, b, b)] == [True, True, False]

        calls = await blocking(toolbox, b, thread=True), do(toolbox, "os._exit(1)", a)
        assert [outcome.error for outcome in await asyncio.gather(*calls)] == ["backend", "backend"]
        assert toolbox.was_disturbed(b)
        assert (await do(toolbox, "1", b)).text == "1"


@pytest.mark.parametrize("thread", [False, True])
async def test_each_call_is_charged_its_own_time_whether_or_not_the_server_takes_turns(script, tmp_path, thread):
    clocks = {name: Clock() for name in "abc"}
    async with sharing(script) as toolbox:
        calls = (do(toolbox, "time.sleep(1)", tmp_path / name, clocks[name], thread=thread) for name in clocks)
        await asyncio.gather(*calls)
    assert [clock.seconds for clock in clocks.values()] == pytest.approx([1, 1, 1], abs=0.6)


async def test_a_call_ends_at_its_time_limit(script, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "CALL_SECONDS", 0.2)
    async with sharing(script) as toolbox:
        outcome = await do(toolbox, "time.sleep(300)", tmp_path, thread=True)
    assert (outcome.error, outcome.text) == ("failed", "do was stopped at its time limit of 0.2 seconds.")


@pytest.mark.parametrize(("per_trial", "counts"), [(False, ["1", "2", "3", "4"]), (True, ["1", "2", "1", "2"])])
async def test_each_trial_can_have_its_own(script, tmp_path, per_trial, counts):
    found = []
    async with sharing(script, mcp_server_per_trial=per_trial) as toolbox:
        for _ in range(2):
            async with toolbox.for_trial() as tools:
                found += [(await do(tools, "seen.append(1) or len(seen)", tmp_path)).text for _ in range(2)]
    assert found == counts


async def test_a_tasks_servers_start_in_its_state_without_keys_and_leave_nothing(script, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "invented")
    (state := tmp_path / "state").mkdir()
    entry = ENTRY | {"env": ENTRY["env"] | {"ASKED": "${OPENAI_API_KEY}"}}
    toolbox = Toolbox(ToolSettings())
    async with toolbox.for_trial({"own": entry}, state, {"TASK_DIR": str(tmp_path), "STATE_DIR": str(state)}) as tools:
        assert tools.task_tools == ("do",)
        assert [tool.name for tool in tools.listing(["do", "Calculator"])] == ["Calculator", "do"]
        assert (await do(tools, "os.getcwd() + ' ' + os.environ['DB']", tmp_path)).text == f"{state} {state}/a.db"
        assert "invented" not in (await do(tools, "os.environ", tmp_path)).text
        pids = [int((await do(tools, code, tmp_path)).text) for code in ("os.getpid()", ORPHAN)]
        assert all(map(is_running, pids))
    assert not any(map(is_running, pids))
    assert "do" not in toolbox.backends


@pytest.mark.parametrize(
    ("servers", "error", "cause"),
    [
        ({"a": ENTRY, "b": ENTRY}, SettingsError, "Two of the task's servers have a tool do"),
        ({"a": {}}, SettingsError, 'a needs either "command" or "url"'),
        ({"a": ENTRY, "b": {"command": "python", "args": ["-c", "import nope"]}}, BackendError, "b: .*named 'nope'"),
        ({"a": {"command": "./absent"}}, BackendError, "no program ./absent"),
    ],
)
async def test_a_tasks_bad_server_is_named(script, tmp_path, servers, error, cause):
    with pytest.raises(error, match=cause):
        await Toolbox(ToolSettings()).for_trial(servers, tmp_path, {"TASK_DIR": str(tmp_path)}).__aenter__()


WORKER = f"""
import asyncio, pathlib, sys
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
async def work(folder):
    async with Toolbox(ToolSettings()).for_trial({{"own": {ENTRY}}}, folder, {{"TASK_DIR": str(folder)}}) as tools:
        code = {ORPHAN!r} + ", os.getpid(), threading.Thread(target=time.sleep, args=[300]).start()"
        print((await tools.call("do", {{"code": code}}, workspace=folder)).text, flush=True)
        await asyncio.sleep(300)
asyncio.run(work(pathlib.Path(sys.argv[1])))
"""


def test_nothing_outlives_a_killed_worker(script, tmp_path):
    with subprocess.Popen([sys.executable, "-c", WORKER, tmp_path], stdout=subprocess.PIPE, text=True) as worker:
        pids = [int(pid) for pid in eval(worker.stdout.readline())[:2]]
        worker.kill()
    deadline = time.monotonic() + 60
    while any(map(is_running, pids)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
