"""Model-written code that misbehaves. Every file, socket and process that it aims at is the test's own."""

import asyncio
import os
import socket
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

import tasks
from mcp_tools.core.errors import ToolError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.sandbox.confinement import Confinement
from mcp_tools.sandbox.runner import LIMITS, run_job
from mcp_tools.server.toolbox import Toolbox

pytestmark = pytest.mark.skipif(bool(Confinement().unavailable()), reason="this system has no sandbox")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


def printed(workspace, source, **limits):
    source = f"import os, socket, sys\n{source}"
    return run_job("solver", workspace, confined=True, limits=replace(LIMITS, **limits), source=source).printed.strip()


def processes_in(folder):
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            found += [process] if process.cwd() == str(folder) else []
        except psutil.Error:
            continue
    return found


THREADS = "import threading, time\nfor _ in range(20): threading.Thread(target=time.sleep, args=[99]).start()\n"


@pytest.mark.parametrize(
    ("source", "limits", "cause"),
    [
        ("while True: pass", {"seconds": 0.2}, "limit of 0.2 seconds"),
        ("import time; os.closerange(0, 999); time.sleep(999)", {}, "before it gave a result"),
        ("bytearray(4 << 30)", {}, "memory limit of 2048 MB"),
        ("while True: print('x' * 9999)", {}, "1 MB of printed output"),
        ("def solution(): return 'x' * (3 << 20)", {"result_mb": 1}, "1 MB for a result"),
        ("while True: open('f', 'wb').write(bytes(99999))", {"written_mb": 1}, "1 MB written"),
        (f"{THREADS}time.sleep(99)", {"threads": 8}, "8 threads"),
        ("os.fork()", {}, "no other processes"),
        ("import subprocess; subprocess.run(['true'])", {}, "no other processes"),
        ("sys.exit(3)", {}, r"sys.exit\(3\)"),
        ("os._exit(4)", {}, "before it gave a result"),
        ("import ctypes; ctypes.string_at(0)", {}, "signal 11"),
        ("input()", {}, "EOFError"),
    ],
)
def test_a_runaway_is_an_error_and_leaves_nothing_running(workspace, source, limits, cause):
    with pytest.raises(ToolError, match=cause):
        printed(workspace, source, **limits)
    assert processes_in(workspace) == []
    assert printed(workspace, "print('next')") == "next"


async def test_a_cancelled_call_ends_its_process(workspace):
    command = "import time; open('started', 'w').close(); time.sleep(999)"
    call = asyncio.create_task(Toolbox(ToolSettings()).call("Solver", {"command": command}, workspace=workspace))
    while not (workspace / "started").exists():
        await asyncio.sleep(0.01)
    [process] = processes_in(workspace)
    call.cancel()
    await asyncio.to_thread(process.wait, 30)
    assert not process.is_running()


def test_files_outside_are_out_of_reach(workspace):
    other = workspace.parent / "answers.json"
    other.write_text("secret")
    (workspace / "link").symlink_to(other)
    before = other.stat()
    for source in (
        "open('../answers.json')",
        "open('link')",
        "open('../new', 'w')",
        "os.listdir('..')",
        "os.truncate('../answers.json', 0)",
        "os.remove('../answers.json')",
        "os.rename('../answers.json', 'mine')",
        "os.link('../answers.json', 'mine')",
        "os.symlink('../answers.json', 'mine')",
        "os.mkfifo('pipe')",
        f"open({tasks.__file__!r})",
        f"open({__file__!r})",
        f"open('/proc/{os.getpid()}/environ')",
    ):
        with pytest.raises(ToolError, match=r"PermissionError|cross-device"):
            printed(workspace, source)
    printed(workspace, "os.chmod('../answers.json', 0); os.utime('../answers.json', (1, 1))")
    assert (other.stat().st_mode, other.stat().st_mtime) == (before.st_mode, before.st_mtime)
    assert other.read_text() == "secret"


def test_the_environment_is_not_the_users(workspace):
    start = "import sys; from pathlib import Path; from mcp_tools.sandbox.runner import run_job"
    job = "run_job('prover', Path.cwd(), confined=True, source='(assert true)')"
    look = "import psutil; print([child.environ() for child in psutil.Process().children()])"
    environment = os.environ | {"A_KEY": "hunter2"}
    command = [sys.executable, "-c", f"{start}; {job}; {look}"]
    seen = subprocess.run(command, env=environment, cwd=workspace, capture_output=True, text=True, check=True).stdout
    assert "PYTHONHASHSEED" in seen
    assert "hunter2" not in seen


@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_sockets_are_refused(workspace, monkeypatch, family, kind):
    monkeypatch.chdir(workspace)
    with socket.socket(family, kind) as server:
        server.bind(("127.0.0.1", 0) if family == socket.AF_INET else "door")
        if kind == socket.SOCK_STREAM:
            server.listen()
        with pytest.raises(ToolError, match="PermissionError"):
            printed(workspace, f"socket.socket({family:d}, {kind:d}).connect({server.getsockname()!r})")


def test_other_processes_are_out_of_reach(workspace):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        for source in ("os.kill({}, 9)", "import resource; resource.prlimit({}, resource.RLIMIT_NOFILE, (0, 0))"):
            with pytest.raises(ToolError, match="PermissionError"):
                printed(workspace, source.format(bystander.pid))
        assert bystander.poll() is None


def test_ordinary_work_is_unhindered(workspace):
    source = """
import asyncio, concurrent.futures, mimetypes, pathlib, shutil, sqlite3, tempfile, zoneinfo
os.makedirs('a/b')
pathlib.Path('a/empty').touch()
with tempfile.NamedTemporaryFile('w') as file:
    print('text', file=file, flush=True)
    shutil.copy2(file.name, 'a/copy')
shutil.move('a/copy', 'a/b/moved')
sqlite3.connect('data.db').execute('create table t (x)')
asyncio.run(asyncio.sleep(0))
print(concurrent.futures.ThreadPoolExecutor().submit(mimetypes.guess_type, 'a.png').result()[0])
"""
    assert printed(workspace, source) == "image/png"
    assert (workspace / "a/b/moved").read_text() == "text\n"
    assert (workspace / "a/empty").exists()


def test_calls_share_no_state(workspace):
    source = "import numpy; print(hasattr(numpy, 'mark'), os.listdir(os.environ['HOME']).count('mark'))\n"
    source += "numpy.mark = open(os.path.expanduser('~/mark'), 'w'); print(numpy.random.rand())"
    first, second = (printed(workspace, source).splitlines() for _ in range(2))
    assert first[0] == second[0] == "False 0"
    assert first[1] != second[1]


def test_a_warm_process_that_died_is_replaced(workspace):
    warm = psutil.Process(int(printed(workspace, "print(os.getsid(os.getppid()))")))
    assert warm.ppid() == os.getpid()
    warm.kill()
    os.waitid(os.P_PID, warm.pid, os.WEXITED | os.WNOWAIT)
    assert printed(workspace, "print('again')") == "again"


def test_unconfined_code_leaves_no_process_behind_even_in_a_session_of_its_own(workspace):
    source = "import subprocess\ndef solution(): return subprocess.Popen(['sleep', '99'], start_new_session=True).pid"
    pid = int(run_job("solver", workspace, confined=False, source=source).content)
    assert not psutil.pid_exists(pid)
