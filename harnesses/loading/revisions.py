"""A built-in harness is known by a declared revision, so its source can change without ending anyone's run."""

REVISIONS = {
    "react": 1,
    "langgraph": 1,
    "feedback": 1,
    "reference": 1,
    "noop": 1,
    "echo": 1,
    "command": 1,
    "openclaw": 1,
    "claude-code": 2,
    "codex": 1,
    "opencode": 1,
    "lagent": 1,
    "manus": 1,
    "kortix": 1,
}
"""Raise one when the harness would ask the model, the tools or its program for anything else than it does now."""
