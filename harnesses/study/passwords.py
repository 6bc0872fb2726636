"""The passwords that a comparison was given, which are hidden wherever they turn up in its trials."""

from collections.abc import Iterable
from contextlib import suppress

from harnesses.study.config import StudyConfig
from harnesses.study.values import as_typed
from mcp_tools.core import secrets
from mcp_tools.server.user.address import given_addresses
from tasks.errors import InputError
from tasks.spec import Spec
from tasks.task import Task


def guard_run(config: StudyConfig) -> None:
    given = as_typed(config)
    secrets.guard_passwords(given)
    for harness in given.get("harness", ()):
        with suppress(InputError):  # It is reported when the harness is loaded.
            secrets.guard_passwords(Spec.parse(harness).options)
    for _, address in given_addresses(config.tools.mcp_server):
        secrets.guard_passwords(address.model_dump())


def spare_expected(tasks: Iterable[Task]) -> None:
    """A password that a task expects as its result is the task's data. Hidden, it would fail a right answer."""
    if secrets.passwords:
        expected = (task.model_dump_json(include={"answer", "references", "checkpoints"}) for task in tasks)
        secrets.passwords.difference_update(secrets.Secrets().within("\n".join(expected)))
