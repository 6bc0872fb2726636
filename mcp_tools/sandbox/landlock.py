"""Landlock: which files and TCP ports a process may use. The numbers are those of linux/landlock.h."""

import os
import stat
import struct
import sys
from collections.abc import Collection, Iterable
from enum import IntFlag
from functools import cache
from pathlib import Path

from mcp_tools.sandbox.kernel import call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_RULE, _PORT_RULE = 1, 2
_BIND_TCP, _CONNECT_TCP = 1, 2
_SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3
PORTS_ABI, SIGNALS_ABI = 4, 6


class Access(IntFlag):
    EXECUTE = 1 << 0
    WRITE_FILE = 1 << 1
    READ_FILE = 1 << 2
    READ_DIR = 1 << 3
    REMOVE_DIR = 1 << 4
    REMOVE_FILE = 1 << 5
    MAKE_DIR = 1 << 7
    MAKE_FILE = 1 << 8
    MAKE_SOCKET = 1 << 9
    MAKE_FIFO = 1 << 10
    MAKE_LINK = 1 << 12
    MOVE = 1 << 13
    TRUNCATE = 1 << 14

    READ = READ_FILE | READ_DIR
    WRITE = READ | WRITE_FILE | TRUNCATE | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | MOVE
    ON_A_FILE = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE


@cache
def abi() -> int:
    """The kernel's version of Landlock, or 0 if it has none."""
    try:
        return call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def restrict(grants: Iterable[tuple[Path, Access]], tcp_ports: Collection[int] | None) -> None:
    """Refuse this thread and its descendants all else. Paths that do not exist are skipped; None allows any port."""
    known = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi(), 16)) - 1
    network = _BIND_TCP | _CONNECT_TCP if abi() >= PORTS_ABI and tcp_ports is not None else 0
    attributes = struct.pack("3Q", known, network, _SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS if abi() >= SIGNALS_ABI else 0)
    ruleset = call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, access in grants:
            _allow(ruleset, path, int(access) & known)
        for port in tcp_ports or ():
            call("syscall", _ADD_RULE, ruleset, _PORT_RULE, struct.pack("2Q", _CONNECT_TCP, port), 0)
        call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: Path, access: int) -> None:
    try:
        descriptor = os.open(path, os.O_PATH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            access &= Access.ON_A_FILE.value
        call("syscall", _ADD_RULE, ruleset, _PATH_RULE, struct.pack("=Qi", access, descriptor), 0)
    finally:
        os.close(descriptor)
