"""A network or mounts of a process's own. Linux lets most users make them, though most containers do not.

Each is for this process, which must have one thread, and its descendants. They raise OSError where it is not allowed.
"""

import fcntl
import os
import socket
import struct
from pathlib import Path

from mcp_tools.sandbox.kernel import call

_NEW_MOUNTS, _NEW_USER, _NEW_NETWORK = 0x2_0000, 0x1000_0000, 0x4000_0000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1
_MOUNT_SETATTR, _HERE, _WHOLE_TREE, _READ_ONLY = 442, -100, 0x8000, 1
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x4_0000


def enter_own_network() -> None:
    """It has only loopback."""
    _unshare(_NEW_NETWORK)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))


def enter_read_only_mounts(*writable: Path) -> None:
    """Unlike Landlock, this also guards the modes, owners and times of files."""

    def set_attributes(path: Path, flags: int, turn_on: int, turn_off: int) -> None:
        attributes = struct.pack("4Q", turn_on, turn_off, _PRIVATE, 0)
        call("syscall", _MOUNT_SETATTR, _HERE, bytes(path), flags, attributes, len(attributes))

    _unshare(_NEW_MOUNTS)
    set_attributes(Path("/"), _WHOLE_TREE, _READ_ONLY, 0)
    for folder in writable:
        call("mount", bytes(folder), bytes(folder), None, _BIND | _RECURSIVE, None)
        set_attributes(folder, 0, 0, _READ_ONLY)
    os.chdir(Path.cwd())  # The working folder is still that of the mount below.


def _unshare(kind: int) -> None:
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", kind)
    except PermissionError:
        call("unshare", _NEW_USER | kind)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
