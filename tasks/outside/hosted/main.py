"""Imports a suite once, and forks for each connection. This process never runs a tool, so each fork starts afresh.

Standard input is a socket, over which the connections arrive. On those, each request and each reply is a line of JSON.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any


def serve(suite: Any, connection: socket.socket) -> None:
    with connection.makefile("rb") as requests:
        for line in requests:
            method, arguments = json.loads(line)
            try:
                reply = {"result": os.getpid() if method == "pid" else getattr(suite, method)(**arguments)}
            except Exception as error:
                reply = {"error": f"{type(error).__name__}: {error}"}
            connection.sendall(json.dumps(reply).encode() + b"\n")


def main(adapter: str, options: str) -> None:
    # A collection would touch, and so copy, every page that the forks share.
    gc.disable()
    suite = import_module(adapter).Adapter(**json.loads(options))
    control, forks = socket.socket(fileno=0), set[int]()
    while received := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=received[0]) as connection:
            if not (pid := os.fork()):
                try:
                    control.close()
                    serve(suite, connection)
                finally:
                    os._exit(0)
        forks = {pid, *(fork for fork in forks if not os.waitpid(fork, os.WNOHANG)[0])}
    for pid in forks:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
