"""A built-in harness is known by a declared revision, so its source can change without ending anyone's run."""

from harnesses.loading.find import BUILT_IN

REVISIONS = dict.fromkeys(BUILT_IN, 1) | {"claude-code": 2}
"""Raise one when the harness would ask the model, the tools or its program for anything else than it does now."""
