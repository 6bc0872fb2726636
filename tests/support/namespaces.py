"""Runs a function in a process that has a network of only loopback, and mounts and process ids of its own."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest

# With its own process ids, all that it started ends with it.
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def isolated(function, folder):
    """Calls `function(folder)` there. It must be at the top of its file, and its assertions fail the test."""
    if not shutil.which("unshare") or subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot make namespaces")
    inside = [sys.executable, "-m", __name__, function.__code__.co_filename, function.__name__, str(folder)]
    done = subprocess.run([*_UNSHARE, *inside], cwd=Path(__file__).parents[2], stderr=subprocess.PIPE, text=True)
    assert done.returncode == 0, done.stderr


def mount_memory(folder, size):
    """A new, empty file system over `folder`, or another size for the one that is there."""
    folder.mkdir(exist_ok=True)
    options = f"remount,size={size}" if folder.is_mount() else f"size={size}"
    subprocess.run(["mount", "--options-mode=ignore", "-t", "tmpfs", "-o", options, "tmpfs", folder], check=True)


if __name__ == "__main__":
    from runpy import run_path

    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    assert os.getpid() == 1
    with socket.socket() as control:
        fcntl.ioctl(control, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP))
    run_path(sys.argv[1])[sys.argv[2]](Path(sys.argv[3]))
