"""Seccomp: a filter on system calls, compiled from a list of rules of which the first that matches decides."""

import ctypes
import errno
import platform
import struct
import sys
from collections.abc import Iterable
from typing import NamedTuple

from mcp_tools.sandbox.kernel import call

ALLOW = 0x7FFF_0000
PRETEND = 0x0005_0000
"""The call does nothing, and reports success."""
REFUSE = PRETEND | errno.EPERM
ABSENT = PRETEND | errno.ENOSYS
"""As on an older kernel, so that the C library falls back to a call whose arguments a filter can see."""

_GET_SECCOMP, _SET_SECCOMP, _FILTER_MODE = 21, 22, 2
_LOAD, _AND, _JUMP_EQUAL, _JUMP_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
_ARCHITECTURES = {"x86_64": 0xC000_003E, "aarch64": 0xC000_00B7}

# Each call's number on x86_64 and on aarch64, which lacks the oldest calls.
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217), "bpf": (321, 280), "chmod": (90, None), "chown": (92, None), "clone": (56, 220),
    "execve": (59, 221), "execveat": (322, 281), "fallocate": (285, 47), "fchmod": (91, 52), "fchmodat": (268, 53),
    "fchown": (93, 55), "fchownat": (260, 54), "fcntl": (72, 25), "fork": (57, None), "fremovexattr": (199, 16),
    "fsetxattr": (190, 7), "futimesat": (261, None), "io_uring_setup": (425, 425), "ioctl": (16, 29),
    "ioprio_set": (251, 30), "keyctl": (250, 219), "kill": (62, 129), "lchown": (94, None), "listen": (50, 201),
    "lremovexattr": (198, 15), "lsetxattr": (189, 6), "memfd_create": (319, 279), "mq_open": (240, 180),
    "mq_unlink": (241, 181), "msgctl": (71, 187), "msgget": (68, 186), "msgrcv": (70, 188), "msgsnd": (69, 189),
    "open": (2, None), "openat": (257, 56), "perf_event_open": (298, 241), "prlimit64": (302, 261),
    "removexattr": (197, 14), "request_key": (249, 218), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240), "sched_setaffinity": (203, 122), "sched_setattr": (314, 274),
    "sched_setparam": (142, 118), "sched_setscheduler": (144, 119), "semctl": (66, 191), "semget": (64, 190),
    "semop": (65, 193), "semtimedop": (220, 192), "sendmmsg": (307, 269), "sendmsg": (46, 211), "sendto": (44, 206),
    "setns": (308, 268), "setpriority": (141, 140), "setxattr": (188, 5), "shmat": (30, 196), "shmctl": (31, 195),
    "shmget": (29, 194), "socket": (41, 198), "socketpair": (53, 199), "syslog": (103, 116), "tgkill": (234, 131),
    "tkill": (200, 130), "truncate": (76, 45), "unshare": (272, 97), "userfaultfd": (323, 282), "utime": (132, None),
    "utimensat": (280, 88), "utimes": (235, None), "vfork": (58, None), "connect": (42, 203),
}  # fmt: skip


class Argument(NamedTuple):
    """Matches when the low 32 bits of an argument, masked, have a value."""

    position: int
    value: int
    mask: int = 0xFFFF_FFFF


class SyscallRule(NamedTuple):
    action: int
    calls: str
    """Names, separated by spaces."""
    when: tuple[Argument, ...] = ()


def supported() -> bool:
    if sys.platform != "linux" or platform.machine() not in _ARCHITECTURES or sys.maxsize < 2**32:
        return False
    try:
        call("prctl", _GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return False
    return True


def restrict(rules: Iterable[SyscallRule], *, absent_from: int) -> None:
    """Calls numbered `absent_from` or more are absent, as are those of other architectures. The rest are allowed."""
    machine = platform.machine()
    column = list(_ARCHITECTURES).index(machine)
    program = [
        _instruction(_LOAD, _ARCHITECTURE_AT),
        _instruction(_JUMP_EQUAL, _ARCHITECTURES[machine], skip_if_true=1),
        _instruction(_RETURN, ABSENT),
        _instruction(_LOAD, _NUMBER_AT),
        _instruction(_JUMP_AT_LEAST, absent_from, skip_if_false=1),
        _instruction(_RETURN, ABSENT),
    ]
    for rule in rules:
        for name in rule.calls.split():
            if (number := NUMBERS[name][column]) is not None:
                program += _compile(number, rule)
    program.append(_instruction(_RETURN, ALLOW))
    code = ctypes.create_string_buffer(b"".join(program))
    call("prctl", _SET_SECCOMP, _FILTER_MODE, struct.pack("HP", len(program), ctypes.addressof(code)), 0, 0)


def _compile(number: int, rule: SyscallRule) -> list[bytes]:
    """Built from the end, so that each test knows how far it is to the next rule."""
    block = [_instruction(_RETURN, rule.action)]
    for position, value, mask in rule.when:
        load = _instruction(_LOAD, _ARGUMENTS_AT + 8 * position)
        block = [load, _instruction(_AND, mask), _instruction(_JUMP_EQUAL, value, skip_if_false=len(block)), *block]
    return [_instruction(_LOAD, _NUMBER_AT), _instruction(_JUMP_EQUAL, number, skip_if_false=len(block)), *block]


def _instruction(code: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, operand)
