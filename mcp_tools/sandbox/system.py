"""The files of the system that any program needs in order to run."""

from collections.abc import Iterator
from pathlib import Path

CODE_FOLDERS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec")
# Not the whole of /usr or /etc: containers keep the user's project in /usr/src, and /etc holds keys.
_SETTINGS = """
    alternatives bash.bashrc ca-certificates* fonts gai.conf group host.conf hosts java* ld.so.* locale.alias localtime
    matplotlibrc mime.types nsswitch.conf os-release passwd perl pki/ca-trust pki/tls/certs protocols python*
    resolv.conf services ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo timezone
"""
# Landlock keeps a confined process from the environment, memory and open files of others in /proc.
_KERNEL = ("/proc", "/sys/devices/system", "/sys/fs/cgroup", "/sys/kernel/mm")


def system_files() -> Iterator[Path]:
    yield from (Path(prefix, name) for prefix in ("/", "/usr", "/usr/local") for name in CODE_FOLDERS)
    yield from (Path(prefix, name) for prefix in ("/usr", "/usr/local") for name in ("share", "include"))
    yield from (path for pattern in _SETTINGS.split() for path in Path("/etc").glob(pattern))
    yield from map(Path, (*_KERNEL, "/nix/store"))
