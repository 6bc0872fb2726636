"""What a confined process may do. Landlock limits files and TCP ports; seccomp closes the other ways out."""

import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from mcp_tools.sandbox import landlock, seccomp
from mcp_tools.sandbox.kernel import drop_privileges
from mcp_tools.sandbox.landlock import Access
from mcp_tools.sandbox.namespaces import enter_own_network, enter_read_only_mounts
from mcp_tools.sandbox.seccomp import ABSENT, ALLOW, PRETEND, REFUSE, Argument, SyscallRule

_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
_FIRST_RECENT_CALL = 424  # From Linux 5.1 on. Python needs none of them, so new ways out start closed.
_FIRST_X32_CALL = 0x4000_0000
_SOCKET_TYPE_MASK = 0xF
_CLONE_THREAD = 0x1_0000
_MSG_FASTOPEN = 0x2000_0000
_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE = 8, 15, 1024
_TCGETS, _TIOCSTI, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX = 0x5401, 0x5412, 0x541B, 0x5421, 0x5450, 0x5451


@dataclass(frozen=True)
class Confinement:
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    hide: tuple[Path, ...] = ()
    """Parts of `read` whose files stay unreadable."""
    tcp_ports: tuple[int, ...] | None = ()
    """The ports it may connect to; the kernel does not look at the host. None leaves the whole IP network open."""
    programs: bool = False
    """Whether it may start processes, make links and change modes, as a shell must. Otherwise it stays one process."""
    listens: bool = False
    """Whether it may listen on Unix sockets in `write`, as Chromium must to start. It can then connect to nothing."""
    own_network: bool = False
    """Whether its network has only a loopback of its own. Ask `can_have_own_network` first."""
    listed: tuple[Path, ...] = ()
    """Folders in which it may see the names of files, as Python must to import from them."""
    untrusted: bool = False
    """With `programs`: it can still disturb no other process, and change the attributes of no file outside `write`."""
    own_mounts: bool = False
    """Without them, an `untrusted` process changes no attributes at all. Ask `can_have_own_mounts` first."""

    def unavailable(self) -> str | None:
        """Why this machine cannot enforce it."""
        if not landlock.abi():
            return "this system has no Landlock (Linux 5.13 or newer)"
        if not seccomp.supported():
            return "this system has no seccomp for x86-64 or ARM64"
        if self.tcp_ports and landlock.abi() < landlock.PORTS_ABI:
            return "this kernel's Landlock cannot limit TCP ports (Linux 6.7 or newer)"
        return None

    def apply(self) -> None:
        """Confine this process and its descendants for good. It must have one thread."""
        if reason := self.unavailable():
            raise OSError(reason)
        if self.own_network:
            enter_own_network()
        if self.own_mounts:
            enter_read_only_mounts(*self.write)
        drop_privileges()
        landlock.restrict(self._grants(), self.tcp_ports)
        rules = [*_network_rules(self.tcp_ports), *_kernel_rules(), *(() if self.programs else _one_process_rules())]
        if self.listens:
            rules[:0] = _listening_rules()
        if guarded := self.untrusted or not self.programs:
            rules += _neighbour_rules(signals=self.programs and landlock.abi() >= landlock.SIGNALS_ABI)
            rules += () if self.own_mounts else _attribute_rules()
        seccomp.restrict(rules, absent_from=_FIRST_RECENT_CALL if guarded else _FIRST_X32_CALL)

    def command(self, arguments: Sequence[str]) -> list[str]:
        """A command line that confines itself and then becomes `arguments`. It needs `programs`."""
        return python_command(__name__, "_launch", json.dumps(asdict(self), default=str), *arguments)

    def _grants(self) -> Iterator[tuple[Path, Access]]:
        read, write = Access.READ, Access.WRITE
        if self.programs:
            read |= Access.EXECUTE
            write |= Access.EXECUTE | Access.MAKE_LINK | Access.MAKE_FIFO
        if self.listens:
            write |= Access.MAKE_SOCKET
        hidden = [path.resolve() for path in self.hide]
        for path in self.read:
            yield from _around(path.resolve(), hidden, read)
        yield from ((path, Access.READ_DIR) for path in self.listed)
        yield from ((path, write) for path in self.write)
        yield from ((Path(device), Access.READ_FILE) for device in _DEVICES)
        yield Path(os.devnull), Access.WRITE


def can_have_own_network() -> bool:
    return _is_allowed(enter_own_network)


@cache
def can_have_own_mounts() -> bool:
    return _is_allowed(enter_read_only_mounts)


def _is_allowed(enter: Callable[[], None]) -> bool:
    """Tried in another process, since an attempt that fails halfway cannot be undone."""
    attempt = python_command(enter.__module__, enter.__name__)
    return subprocess.run(attempt, capture_output=True, check=False).returncode == 0


def python_command(module: str, function: str, *arguments: str) -> list[str]:
    """Calls a function in a new Python that imports what this one does, whatever its environment and folder."""
    path = [str(Path(entry).absolute()) for entry in sys.path]
    start = f"import sys; sys.path[:] = {path!r}; from {module} import {function}; {function}(*sys.argv[1:])"
    return [sys.executable, "-P", "-s", "-X", "utf8", "-c", start, *arguments]


def _launch(described: str, *arguments: str) -> None:
    fields = json.loads(described)
    paths = {name: tuple(map(Path, fields[name])) for name in ("read", "write", "hide", "listed")}
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        Confinement(**fields | paths).apply()
        os.execvp(arguments[0], arguments)
    except OSError as error:
        print(f"Cannot run {arguments[0]} confined: {error}", file=sys.stderr)
        sys.exit(126)


def _around(path: Path, hidden: Sequence[Path], access: Access) -> Iterator[tuple[Path, Access]]:
    """Landlock has no rule that denies, so a folder that holds something hidden is granted entry by entry."""
    if any(path.is_relative_to(secret) for secret in hidden):
        return
    if not (inside := [secret for secret in hidden if secret.is_relative_to(path) and secret.exists()]):
        yield path, access
        return
    yield path, Access.READ_DIR
    on_the_way = {secret.relative_to(path).parts[0] for secret in inside}
    for entry in path.iterdir():
        if entry.name in on_the_way:
            yield from _around(entry, inside, access)
        elif not entry.is_symlink():
            yield entry, access


def _network_rules(tcp_ports: Sequence[int] | None) -> Iterator[SyscallRule]:
    for family in (socket.AF_INET, socket.AF_INET6):
        if tcp_ports is None:
            yield SyscallRule(ALLOW, "socket", (Argument(0, family),))
        elif tcp_ports:
            # Landlock's ports bind only plain TCP: not UDP, multipath TCP, or data sent with the first packet.
            stream = Argument(1, socket.SOCK_STREAM, _SOCKET_TYPE_MASK)
            for protocol in (0, socket.IPPROTO_TCP):
                yield SyscallRule(ALLOW, "socket", (Argument(0, family), stream, Argument(2, protocol)))
    if tcp_ports is None or tcp_ports:
        yield SyscallRule(ALLOW, "socket", (Argument(0, socket.AF_NETLINK), Argument(2, socket.NETLINK_ROUTE)))
    if tcp_ports is not None:
        yield SyscallRule(REFUSE, "listen")
        yield SyscallRule(REFUSE, "sendmsg", (Argument(2, _MSG_FASTOPEN, _MSG_FASTOPEN),))
        yield SyscallRule(REFUSE, "sendto sendmmsg", (Argument(3, _MSG_FASTOPEN, _MSG_FASTOPEN),))
    # Event loops need a connected pair. A datagram pair could also send to any named socket.
    for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET):
        yield SyscallRule(ALLOW, "socketpair", (Argument(0, socket.AF_UNIX), Argument(1, kind, _SOCKET_TYPE_MASK)))
    yield SyscallRule(REFUSE, "socket socketpair")


def _listening_rules() -> Iterator[SyscallRule]:
    yield SyscallRule(
        ALLOW, "socket", (Argument(0, socket.AF_UNIX), Argument(1, socket.SOCK_STREAM, _SOCKET_TYPE_MASK))
    )
    yield SyscallRule(ALLOW, "listen")
    yield SyscallRule(REFUSE, "connect")


def _kernel_rules() -> Iterator[SyscallRule]:
    yield SyscallRule(ABSENT, "io_uring_setup")  # Its operations would pass this filter unseen.
    yield SyscallRule(REFUSE, "add_key keyctl request_key bpf perf_event_open userfaultfd setns unshare syslog")
    yield SyscallRule(REFUSE, "shmget shmat shmctl semget semop semtimedop semctl msgget msgsnd msgrcv msgctl")
    yield SyscallRule(REFUSE, "mq_open mq_unlink")
    yield SyscallRule(REFUSE, "ioctl", (Argument(1, _TIOCSTI),))
    if landlock.abi() < 3:  # It did not yet cover truncation.
        emptying = os.O_RDONLY | os.O_TRUNC, os.O_ACCMODE | os.O_TRUNC
        yield SyscallRule(REFUSE, "truncate")
        yield SyscallRule(REFUSE, "open", (Argument(1, *emptying),))
        yield SyscallRule(REFUSE, "openat", (Argument(2, *emptying),))


def _one_process_rules() -> Iterator[SyscallRule]:
    # RLIMIT_NPROC does not bind root, and counts all of an ordinary user's processes.
    yield SyscallRule(ALLOW, "clone", (Argument(0, _CLONE_THREAD, _CLONE_THREAD),))
    yield SyscallRule(REFUSE, "clone fork vfork execve execveat")


def _neighbour_rules(signals: bool) -> Iterator[SyscallRule]:
    """`signals` leaves those to Landlock, which keeps them within the sandbox."""
    if not signals:
        yield SyscallRule(ALLOW, "kill tgkill", (Argument(0, os.getpid()),))
        yield SyscallRule(REFUSE, "kill tgkill tkill rt_sigqueueinfo rt_tgsigqueueinfo")
    yield SyscallRule(ALLOW, "prlimit64", (Argument(0, 0),))
    yield SyscallRule(REFUSE, "prlimit64 setpriority ioprio_set")
    yield SyscallRule(REFUSE, "sched_setaffinity sched_setattr sched_setparam sched_setscheduler")
    for command in (_F_SETOWN, _F_SETOWN_EX, _F_SETLEASE):
        yield SyscallRule(REFUSE, "fcntl", (Argument(1, command),))
    for request in (_TCGETS, _FIONREAD, _FIONBIO, _FIONCLEX, _FIOCLEX):
        yield SyscallRule(ALLOW, "ioctl", (Argument(1, request),))
    yield SyscallRule(REFUSE, "ioctl")

    # These take memory and disk that the limits do not count.
    yield SyscallRule(ABSENT, "memfd_create fallocate")


def _attribute_rules() -> Iterator[SyscallRule]:
    # Landlock does not cover a file's attributes. Refusing outright would break shutil.copy.
    yield SyscallRule(PRETEND, "chmod fchmod fchmodat chown fchown lchown fchownat")
    yield SyscallRule(PRETEND, "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr")
    # Path.touch creates a file only once setting its time to now has failed.
    yield SyscallRule(REFUSE, "utimensat", (Argument(2, 0),))
    yield SyscallRule(PRETEND, "utime utimes futimesat utimensat")
