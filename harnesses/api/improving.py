"""`improve`, and what it returns."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from evaluation.summary.blocks import Block, Sentence
from harnesses.api.results import Displayed
from harnesses.api.rows import saved_rows, take_rows
from harnesses.improve.config import ImproveConfig
from harnesses.improve.ledger import Ledger
from harnesses.runner.interruption import in_foreground
from harnesses.storage.run_folder import GIVEN_TASKS, new_folder
from mcp_tools.core.terminal import plain_console

if TYPE_CHECKING:
    from harnesses.improve.result import Improvement


class SearchResults(Displayed):
    def __init__(self, _folder: Path | None, _found: "Improvement") -> None:
        self._found = _found
        self.folder = _folder and _folder.absolute()
        self.improved, self.harness, self.diff, self.ci = _found.improved, _found.harness, _found.diff, _found.ci

    @property
    def json(self) -> dict[str, Any]:
        """What `improvement.json` holds."""
        return self._found.model_dump(mode="json")

    def blocks(self) -> list[Block]:
        from harnesses.improve.result import as_flag, race_blocks, verdict_blocks

        found = self._found
        return [*verdict_blocks(found), *[Sentence(as_flag(found))] * self.improved, *race_blocks(found)]


def improve(*, quiet: bool = False, **settings: Any) -> SearchResults:
    """Search for a better harness, and test the winner on sealed tasks. Raises InputError."""
    from harnesses.improve.run import run_improvement
    from harnesses.improve.trials import SearchWatcher

    rows = take_rows(settings)
    config, log = ImproveConfig.read(settings), plain_console(stderr=True, quiet=quiet, force_jupyter=False)
    with TemporaryDirectory() as scratch:
        if rows:
            Ledger.read(out := config.out or new_folder())  # It refuses a folder that holds other files.
            tasks = saved_rows(rows, Path(scratch) if config.dry_run else out / GIVEN_TASKS)
            config = config.model_copy(update={"tasks": tasks, "out": out})
        return SearchResults(*in_foreground(lambda stop: run_improvement(config, SearchWatcher(log, log), stop)))
