"""A built-in harness is known by a declared revision, so its source can change without ending anyone's run."""

import hashlib
import json
from functools import cache
from pathlib import Path

REVISIONS = {
    "react": 1,
    "langgraph": 1,
    "feedback": 1,
    "reference": 1,
    "noop": 1,
    "echo": 1,
    "command": 1,
    "openclaw": 1,
    "claude-code": 1,
    "codex": 1,
    "opencode": 1,
    "lagent": 1,
    "manus": 1,
    "kortix": 1,
}
"""Raise one when the harness would ask the model, the tools or its program for anything else than it does now."""


def revision_digests(name: str) -> frozenset[bytes]:
    """What stands for the harness's files in a source hash.

    For revision 1 these are the digests of its files in the first release, whose run folders hold hashes made of them.
    """
    if (revision := REVISIONS[name]) > 1:
        return frozenset([hashlib.sha256(f"{name} {revision}".encode()).digest()])
    return frozenset(map(bytes.fromhex, _first_release()[name]))


@cache
def _first_release() -> dict[str, list[str]]:
    digests: dict[str, list[str]] = json.loads(Path(__file__).with_name("revision_1.json").read_bytes())
    return digests
