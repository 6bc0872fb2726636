"""Linux system calls that Python does not wrap."""

import ctypes
import os
import struct
from functools import cache

_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION = 0x20080522
_DAC_OVERRIDE = 1 << 1


@cache
def _libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | ctypes.Array[ctypes.c_char] | None) -> int:
    """Call the C library, and raise OSError if it fails."""
    result = getattr(_libc(), function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(result)


def drop_privileges() -> None:
    """Irreversible. Root keeps only the right to use files that it does not own, which Landlock still limits."""
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITY_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    call("capget", header, held)
    kept = struct.unpack_from("I", held.raw)[0] & _DAC_OVERRIDE
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
