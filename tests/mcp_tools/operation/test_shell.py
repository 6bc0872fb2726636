import os
import socket
from dataclasses import replace

import pytest

from mcp_tools.core.errors import ToolError
from mcp_tools.core.settings import ToolSettings
from mcp_tools.sandbox import runner
from mcp_tools.sandbox.confinement import Confinement, can_have_own_mounts
from mcp_tools.sandbox.runner import COMMAND_LIMITS, run_command
from mcp_tools.server.toolbox import Toolbox
from tests.support.runs import write
from tests.support.tools import connect

pytestmark = pytest.mark.skipif(bool(Confinement().unavailable()), reason="this system has no sandbox")


def test_it_does_not_exist_unless_it_is_asked_for():
    toolbox = Toolbox(ToolSettings())
    assert "Shell" not in toolbox.backends | toolbox.unavailable


async def test_it_gives_both_streams_the_status_and_both_ends_of_a_long_output(tmp_path):
    async with connect(tmp_path, requested=("Shell",)) as tools:
        assert await tools.text("Shell", command="echo é | tee a.txt; echo no >&2; exit 3") == "é\nno\n[exit status 3]"
        assert (
            await tools.text("Shell", command="python -c 'print(len(open(\"a.txt\").read()))'") == "2\n[exit status 0]"
        )
        long = await tools.text("Shell", command="seq 100000")
    assert long.startswith("1\n2\n")
    assert long.endswith("100000\n[exit status 0]")
    assert "characters are left out" in long


@pytest.mark.parametrize("mounts", [True, False])
def test_it_changes_and_reads_nothing_outside_the_workspace(tmp_path, monkeypatch, mounts):
    if mounts and not can_have_own_mounts():
        pytest.skip("this system allows no mount namespace")
    monkeypatch.setattr(runner, "can_have_own_mounts", lambda: mounts)
    outside, script = write(tmp_path / "outside.txt", "private"), write(tmp_path / "work/run.sh", "echo ran")
    before = outside.stat()
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            *(f"{verb} {outside}" for verb in ("cat", "chmod 000", "touch -d 2001-01-01", "echo x >>", "rm")),
            f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]} && echo reached",
            f"kill -0 {os.getpid()} && echo reached",
            f"cat /proc/{os.getpid()}/cmdline && echo reached",
            "chmod +x run.sh; ./run.sh",
        ]
        _, output = run_command("\n".join(attempts), script.parent, confined=True)
    assert "private" not in output
    assert "reached" not in output
    assert outside.stat().st_ctime_ns == before.st_ctime_ns
    assert output.endswith("ran\n") == mounts


@pytest.mark.parametrize(
    ("command", "limit", "message"),
    [
        ("sleep 30", {"seconds": 0.3}, "0.3 seconds"),
        ("yes", {"printed_mb": 1}, "1 MB of printed output"),
        ("for i in $(seq 20); do (setsid sleep 30 &); done; sleep 30", {"threads": 10}, "10 processes"),
        ("for i in 1 2 3; do head -c 900000 /dev/zero > $i; done; sleep 30", {"written_mb": 2}, "2 MB written"),
        (
            "for i in 1 2 3; do python -c 'import time; x = b\"x\" * 2**26; time.sleep(30)' & done; wait",
            {"memory_mb": 150},
            "150 MB of memory",
        ),
    ],
)
def test_a_limit_holds_for_all_of_a_commands_processes(tmp_path, command, limit, message):
    with pytest.raises(ToolError, match=f"stopped at the limit of {message}"):
        run_command(command, tmp_path, confined=True, limits=replace(COMMAND_LIMITS, **limit))
