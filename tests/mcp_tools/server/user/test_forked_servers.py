"""A trial's Python server is forked from a warm process, and behaves as one that is started afresh."""

import asyncio
import os
import signal
import sys
from contextlib import asynccontextmanager

import psutil
import pytest

from mcp_tools.core.errors import BackendError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tests.mcp_tools.server.user.test_lives import ORPHAN, SERVER
from tests.support.runs import is_running, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere every server starts afresh.")

IS_FORKED = "'mcp.server' in sys.modules"
AFRESH = {"PYTHONDONTWRITEBYTECODE": "1"}
SURROUNDINGS = """[
    sys.argv, sys.path, sys.prefix, os.getcwd(), __name__, __file__, __package__, sorted(vars(sys.modules['__main__'])),
    {name: value for name, value in os.environ.items() if name != 'PYTHONDONTWRITEBYTECODE'},
    sorted(os.listdir('/proc/self/fd')), os.getsid(0) == os.getpid(), os.umask(0),
    [(io.encoding, io.errors, io.seekable(), io.line_buffering) for io in (sys.stdin, sys.stdout, sys.stderr)],
    [str(__import__('signal').getsignal(number)) for number in (2, 13, 15, 17)],
]"""


@pytest.fixture
def folder(tmp_path):
    write(tmp_path / "own.py", SERVER)
    write(tmp_path / "installed", f"#!{sys.executable}\n{(tmp_path / 'own.py').read_text()}").chmod(0o755)
    (tmp_path / "state").mkdir()
    return tmp_path


@asynccontextmanager
async def serving(folder, line="python ../own.py", **env):
    """Yields a function that evaluates Python in the server."""
    command, *args = line.split()
    servers = {"own": {"command": command, "args": args, "env": env}}
    async with Toolbox(ToolSettings()).for_trial(servers, folder / "state") as tools:

        async def evaluate(code):
            return (await tools.call("do", {"code": code}, workspace=folder)).text

        yield evaluate


@pytest.mark.parametrize("line", ["python {}/own.py a -b", "python3 -m own a", "{}/installed a"])
async def test_it_finds_what_a_new_python_would(folder, line):
    line, env = line.format(folder), {"WORD": "plüm", "PYTHONPATH": f"{folder}:lib"}
    async with serving(folder, line, **env) as forked, serving(folder, line, **env, **AFRESH) as fresh:
        assert (await forked(IS_FORKED), await fresh(IS_FORKED)) == ("True", "False")
        assert "plüm" in (expected := await fresh(SURROUNDINGS))
        assert eval(await forked(SURROUNDINGS)) == eval(expected)


async def test_nothing_passes_from_one_to_the_next(folder):
    drawn = set()
    for env in ({"WORD": "plum"}, {}):
        async with serving(folder, **env) as evaluate:
            assert await evaluate("hasattr(json, 'mark'), os.getenv('WORD')") == str((False, env.get("WORD")))
            drawn.add(await evaluate("setattr(json, 'mark', 1) or __import__('random').random()"))
    assert len(drawn) == 2


async def test_what_it_writes_on_its_way_out_is_in_the_state(folder):
    async with serving(folder) as evaluate:
        await evaluate("setattr(sys, 'log', open('unflushed', 'w')) or sys.log.write('a')")
        await evaluate("__import__('atexit').register(os.mkdir, 'at-exit')")
        await evaluate("threading.Thread(target=lambda: threading.main_thread().join() or os.mkdir('thread')).start()")
    assert {path.name for path in (folder / "state").iterdir()} == {"unflushed", "at-exit", "thread"}
    assert (folder / "state/unflushed").read_text() == "a"


async def test_one_that_stays_is_told_to_end_and_then_killed_with_its_children(folder):
    async with serving(folder) as evaluate:
        await evaluate("__import__('signal').signal(15, lambda *_: os.mkdir('told'))")
        await evaluate("__import__('atexit').register(time.sleep, 300)")
        pids = [int(await evaluate(code)) for code in ("os.getpid()", ORPHAN)]
    assert not any(map(is_running, pids))
    assert (folder / "state/told").exists()


@pytest.mark.parametrize("name", ["mcp_tools", "click"])
async def test_the_users_module_takes_the_place_of_one_that_was_imported_ahead(folder, name):
    write(folder / f"{name}.py", "WHOSE = 'mine'")
    async with serving(folder) as evaluate:
        assert await evaluate(f"__import__({name!r}).WHOSE") == "mine"


async def test_settings_that_are_read_at_the_start_hold(folder):
    async with serving(folder, TZ="XYZ-3") as zoned, serving(folder, "python -O ../own.py") as optimized:
        assert (await zoned("time.tzname[0]"), await optimized("__debug__")) == ("XYZ", "False")


@pytest.mark.parametrize(("code", "cause"), [("import nope", "named 'nope'"), ("exit('No stock')", "No stock")])
async def test_its_last_words_are_reported(folder, code, cause):
    write(folder / "own.py", code)
    with pytest.raises(BackendError, match=f"last words were: .*{cause}"):
        await serving(folder).__aenter__()


async def test_a_warm_process_that_died_is_replaced(folder):
    async with serving(folder) as evaluate:
        warm = psutil.Process(int(await evaluate("os.getppid()"))).parent()
    assert warm.ppid() == os.getpid()
    warm.send_signal(signal.SIGKILL)
    os.waitid(os.P_PID, warm.pid, os.WEXITED | os.WNOWAIT)
    async with serving(folder) as evaluate:
        assert await evaluate(IS_FORKED) == "True"


async def test_a_start_that_is_cancelled_leaves_nothing(folder):
    write(folder / "own.py", "import os, time; os.mkdir(str(os.getpid())); time.sleep(300)")
    start = asyncio.create_task(serving(folder).__aenter__())
    while not (made := list((folder / "state").iterdir())):
        await asyncio.sleep(0.01)
    start.cancel()
    await asyncio.wait([start])
    assert not is_running(int(made[0].name))
