"""Runs a function in a process that has a network of only loopback, and mounts and process ids of its own."""

import fcntl
import os
import pickle
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# With its own process ids, all that it started ends with it.
_UNSHARE = ["unshare", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
_SET_INTERFACE_FLAGS, _UP = 0x8914, 1


def isolated(function, *arguments):
    """Calls it there, and returns its result. It must be at the top of its file, and its assertions fail the test."""
    if not shutil.which("unshare") or subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode:
        pytest.skip("this system cannot make namespaces")
    with tempfile.NamedTemporaryFile() as result:
        inside = [sys.executable, "-m", __name__, function.__code__.co_filename, function.__name__, result.name]
        job = pickle.dumps(arguments)
        done = subprocess.run([*_UNSHARE, *inside], cwd=Path(__file__).parents[2], input=job, stderr=subprocess.PIPE)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return pickle.load(result)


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
    file, function, result = sys.argv[1:]
    with Path(result).open("wb") as back:
        pickle.dump(run_path(file)[function](*pickle.load(sys.stdin.buffer)), back)
