"""A process that runs a stdio server for a worker, and ends all of the server's processes afterwards."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mcp_tools.sandbox.confinement import python_command
from mcp_tools.sandbox.descendants import adopt_orphans, die_with_parent, end_descendants

_CHECK_SECONDS = 0.2
_PARTING_SECONDS = 0.5


def kept_command(command: Sequence[str], pid_file: str) -> list[str]:
    """Runs `command`, and ends all its processes when it exits, on SIGTERM, or when the calling process has gone."""
    python, *arguments = python_command(__name__, "_keep", str(os.getpid()), pid_file, *command)
    return [python, "-E", *arguments]  # The environment is the server's, and may be meant for another Python.


def _keep(parent: str, pid_file: str, *command: str) -> None:
    Path(pid_file).write_text(str(os.getpid()))
    adopt_orphans()
    server = subprocess.Popen(command, start_new_session=True, preexec_fn=die_with_parent)
    try:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
        threading.Thread(target=_stop_without, args=[int(parent)], daemon=True).start()
        while os.wait()[0] != server.pid:
            pass
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        with suppress(subprocess.TimeoutExpired):
            server.terminate()
            server.wait(_PARTING_SECONDS)
        end_descendants(server)


def _stop_without(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(_CHECK_SECONDS)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
