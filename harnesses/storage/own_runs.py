"""How this user's own commands set up each cell of a run. It is kept in the user's cache, outside the run folder.

A run folder may come from anyone, and its flags can name code to run and an address to send a key to. The folder
holds only a token, so the most that a copied or edited one can start is a command that this user once gave.
"""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from evaluation.records.folder import read_start
from evaluation.records.trial import Record
from mcp_tools.core.hashes import hash_of
from mcp_tools.core.writing import write_whole

TOKEN = "cache/origin"


class CellSetup(Record):
    flags: dict[str, tuple[str, ...]]
    suite: str | None
    spec: str | None
    """As in `HarnessEntry`."""
    folder: Path
    """Where the run was."""
    base: Path
    """Where the harness's relative paths start."""
    root: Path | None = None
    files: dict[Path, str] = {}
    """The harness's own files by their paths from `root`, with their hashes."""


Setups = dict[str, dict[str, CellSetup]]
"""By the labels of the harness and the model."""


def own_setups(run: Path) -> Setups:
    with suppress(OSError, ValidationError):
        return TypeAdapter(Setups).validate_json(_place(run).read_bytes())
    return {}


def remember(run: Path, setups: Mapping[str, dict[str, CellSetup]]) -> None:
    with suppress(OSError):  # With no cache to write to, the run counts as someone else's.
        if not (known := own_setups(run)):
            write_whole(run / TOKEN, secrets.token_hex(16))
        write_whole(_place(run), to_json(known | {label: known.get(label, {}) | setups[label] for label in setups}))


def _place(run: Path) -> Path:
    return user_cache_path("gta-harness") / "runs" / f"{hash_of(read_start(run / TOKEN, 64))[:32]}.json"
