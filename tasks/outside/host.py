"""The process in which a suite's own code runs. Each worker starts one, and so does the main process."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from mcp_tools.core.errors import BackendError
from tasks.environment import SuiteServer

_MAIN = Path(__file__).with_name("hosted") / "main.py"
_INHERITED = ("HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "PATH", "PYTHONPATH", "TAU2_DATA_DIR", "TMPDIR")
# Results must not follow the hash seed, and LiteLLM would download a price list on import.
_FIXED = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "OMP_NUM_THREADS": "1"}
_ASK_SECONDS = 600


class SuiteHost:
    """It ends, with all its forks, when this process does."""

    def __init__(self, command: tuple[str, ...]) -> None:
        self._control, theirs = socket.socketpair()
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        variables = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED
        with theirs:
            streams: Any = {"stdin": theirs, "stdout": self._output, "stderr": self._output}
            self.process = subprocess.Popen(command, env=variables, start_new_session=True, **streams)

    def fork(self) -> socket.socket:
        """A connection to a new fork. If the suite cannot be imported, it closes without a reply."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._control, [b"."], [theirs.fileno()])
        return ours

    def result(self, line: bytes) -> Any:
        """Raises BackendError if the fork has gone, and ValueError if the suite's code raised."""
        if not line.endswith(b"\n"):
            size = os.fstat(file := self._output.fileno()).st_size
            last = os.pread(file, 2000, max(0, size - 2000)).decode(errors="replace").strip().rpartition("\n")[2]
            raise BackendError(last or "the suite's process ended")
        if "error" in (reply := json.loads(line)):
            raise ValueError(reply["error"])
        return reply["result"]


_hosts: dict[tuple[str, ...], SuiteHost] = {}
_starting = threading.Lock()


def host_of(server: SuiteServer) -> SuiteHost:
    options = json.dumps(server.options | server.local_options)
    command = (server.python or sys.executable, str(_MAIN), f"{server.name}_adapter", options)
    with _starting:
        if command not in _hosts or _hosts[command].process.poll() is not None:
            _hosts[command] = SuiteHost(command)
        return _hosts[command]


def request(method: str, **arguments: object) -> bytes:
    return json.dumps([method, arguments]).encode() + b"\n"


def ask(server: SuiteServer, method: str, /, **arguments: object) -> Any:
    """Call a method of the suite's adapter in a fork of its own. It blocks."""
    host, line = host_of(server), b""
    try:
        with host.fork() as connection, connection.makefile("rb") as replies:
            connection.settimeout(_ASK_SECONDS)
            connection.sendall(request(method, **arguments))
            line = replies.readline()
    except ConnectionError:
        pass  # The host's last words say more.
    return host.result(line)
