"""The outside agents at their pinned versions, and runs of them in a network namespace that has only loopback.

`python -m tests.support.agents` installs them, and prints the folder to put on PATH.
"""

import fcntl
import pickle
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from harnesses.external import claude_code, codex, lagent, openclaw, opencode
from tests.support.model_server import ModelServer
from tests.support.npm import npm_install
from tests.support.runs import compare

NODE = "node@24.21.0"
AGENTS = {
    "openclaw": openclaw.OPENCLAW,
    "claude-code": claude_code.CLAUDE_CODE,
    "codex": codex.CODEX,
    "opencode": opencode.OPENCODE,
}

_UNSHARE = ["unshare", "--net", "--map-root-user"]
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def install():
    """The folder of the four programs. Lagent goes where its wrapper looks, by the command that the wrapper gives."""
    environment = lagent.default_environment()
    environment.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(environment.with_suffix(".lock")):
        if not list(environment.glob("lib/*/site-packages/lagent-*.dist-info")):
            subprocess.run(lagent.install_command(environment), shell=True, check=True, stdout=sys.stderr)
    return npm_install(*(agent.package for agent in AGENTS.values()), node=NODE)


def offline_compare(cwd, programs, script, api, *arguments, **model_options):
    """Returns the finished run and the requests that the scripted model saw. `script` must be importable.

    PATH is the folder of the pinned programs alone, so no other copy of an agent can be found.
    """
    if not shutil.which("unshare") or subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot make a network namespace")
    environment = {"PATH": str(programs), "HOME": str(Path.home())}
    job = pickle.dumps((cwd, environment, script, api, arguments, model_options))
    inside = [sys.executable, "-c", "from tests.support.agents import _inside; _inside()"]
    done = subprocess.run([*_UNSHARE, *inside], input=job, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2])
    return pickle.loads(done.stdout)


def _inside():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    cwd, environment, script, api, arguments, model_options = pickle.load(sys.stdin.buffer)
    with ModelServer(script) as server:
        run = compare(cwd, *arguments, "--model", server.spec(api, **model_options), env=environment)
    pickle.dump((run, server.requests), sys.stdout.buffer)


if __name__ == "__main__":
    print(install())
