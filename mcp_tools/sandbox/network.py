"""A network namespace that has only loopback. Linux lets most users make one, though most containers do not."""

import fcntl
import os
import socket
import struct
from pathlib import Path

from mcp_tools.sandbox.kernel import call

_NEW_USER, _NEW_NETWORK = 0x1000_0000, 0x4000_0000
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def enter_own_network() -> None:
    """For this process, which must have one thread, and its descendants. Raises OSError where that is not allowed."""
    user, group = os.geteuid(), os.getegid()
    try:
        call("unshare", _NEW_NETWORK)
    except PermissionError:
        call("unshare", _NEW_USER | _NEW_NETWORK)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
