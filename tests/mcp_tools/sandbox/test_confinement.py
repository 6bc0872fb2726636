"""Confining a whole program, as for an outside agent."""

import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from mcp_tools.sandbox.confinement import Confinement

SYSTEM = Confinement(
    read=tuple(map(Path, ["/usr", "/lib", "/lib64", "/bin", sys.base_prefix, sys.prefix])), programs=True
)

pytestmark = pytest.mark.skipif(bool(Confinement(tcp_ports=(1,)).unavailable()), reason="this system has no sandbox")


def run(confinement, *command, cwd=None):
    return subprocess.run(confinement.command(command), cwd=cwd, capture_output=True, text=True)


def test_a_shell_and_its_children_reach_only_the_given_paths(tmp_path):
    for name in ("data/open", "data/deep/secret/answers", "data/deep/open", "work/input", "other"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{name}\n")
    (tmp_path / "data/shortcut").symlink_to(tmp_path / "data/deep/secret")
    confinement = replace(
        SYSTEM,
        read=(*SYSTEM.read, tmp_path / "data"),
        write=(tmp_path / "work",),
        hide=(tmp_path / "data/deep/secret",),
    )
    script = """
        cat data/open data/deep/secret/answers data/shortcut/answers data/deep/open other work/input
        echo changed > data/open
        echo 'echo ran' > work/script && chmod +x work/script && work/script
    """
    result = run(confinement, "sh", "-c", script, cwd=tmp_path)
    assert result.stdout.split() == ["data/open", "data/deep/open", "work/input", "ran"]
    assert result.stderr.count("Permission denied") == 4


def test_only_the_given_tcp_port_is_open():
    program = """
import socket, sys
door, other = (("127.0.0.1", int(port)) for port in sys.argv[1:])
for attempt in (
    lambda: socket.socket().connect(door),
    lambda: socket.socket().connect(other),
    lambda: socket.socket().sendto(b"x", socket.MSG_FASTOPEN, other),
    lambda: socket.socket(type=socket.SOCK_DGRAM),
    lambda: socket.socket(socket.AF_UNIX),
    lambda: socket.socketpair(type=socket.SOCK_DGRAM),
):
    try:
        attempt()
        print("open")
    except PermissionError:
        print("refused")
"""
    with socket.create_server(("127.0.0.1", 0)) as door, socket.create_server(("127.0.0.1", 0)) as other:
        ports = [server.getsockname()[1] for server in (door, other)]
        result = run(replace(SYSTEM, tcp_ports=(ports[0],)), sys.executable, "-S", "-c", program, *map(str, ports))
    assert result.stdout.split() == ["open", *["refused"] * 5], result.stderr


def test_a_program_that_cannot_start_is_one_line():
    result = run(SYSTEM, "no-such-program")
    assert result.returncode == 126
    assert result.stderr.startswith("Cannot run no-such-program confined")


def test_without_landlock_solver_is_unavailable_and_names_the_remedy():
    program = """
from mcp_tools.sandbox import kernel, seccomp
kernel.drop_privileges()
seccomp.restrict([], absent_from=444)
from mcp_tools.core.errors import Unavailable
from mcp_tools.sandbox.runner import sandbox_name
from mcp_tools.core.settings import ToolSettings
print(sandbox_name(ToolSettings(sandbox="none")))
try:
    sandbox_name(ToolSettings())
except Unavailable as reason:
    print(reason)
"""
    lines = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.splitlines()
    assert lines[0] == "no sandbox"
    assert "no Landlock" in lines[1]
    assert "--sandbox none" in lines[1]
