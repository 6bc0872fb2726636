"""What a search must remember beside its trials: the split, the candidates and each opening of the test."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from evaluation.records.trial import Record
from harnesses.improve.racing import ORIGINAL
from harnesses.improve.seal import Splits
from harnesses.storage.run_folder import holds_files
from mcp_tools.core.writing import write_whole
from tasks.errors import InputError

LEDGER = "search.json"
SEARCH = "search"
TEST = "test"


class Candidate(Record):
    parent: str | None = None
    options: dict[str, str] = {}
    """Those in which it differs from the original. A text stands here whole."""


class Proposal(Record):
    text: str | None = None
    thrown_out: str | None = None
    """Why there is no text."""


class Opening(Record):
    winner: str
    repeats: int


class Ledger(BaseModel):
    splits: Splits
    tasks: dict[str, str]
    """The hash of each."""
    model: str
    candidates: dict[str, Candidate] = {ORIGINAL: Candidate()}
    proposals: dict[str, Proposal] = {}
    """By the parent, option and attempt that they answer, so that a resumed search takes the same course."""
    proposer_usd: float = 0
    winners: dict[str, str] = {}
    """By the hash of the search's settings, once it has opened the test."""
    openings: list[Opening] = []

    @classmethod
    def read(cls, folder: Path) -> "Ledger | None":
        if not (path := folder / LEDGER).is_file():
            if folder.is_file() or holds_files(folder):
                raise InputError(f"{folder} is not a search's folder: choose a new or empty one for --out.")
            return None
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise InputError(f"{path} is damaged: restore it, or choose another --out.") from None

    def save(self, folder: Path) -> None:
        write_whole(folder / LEDGER, self.model_dump_json(indent=2) + "\n")

    def label_of(self, candidate: Candidate) -> str:
        """Enters the candidate, unless one has the same options."""
        known = (label for label, each in self.candidates.items() if each.options == candidate.options)
        self.candidates.setdefault(label := next(known, f"candidate-{len(self.candidates)}"), candidate)
        return label

    def test_folders(self, folder: Path) -> list[Path]:
        """That of each opening. The latest is `test`."""
        earlier = (folder / f"{TEST}-{number}" for number in range(1, len(self.openings) + 1))
        return [path if path.exists() else folder / TEST for path in earlier]

    def open_test(self, opening: Opening, folder: Path) -> int:
        """Records the opening before any trial of it runs, and gives its number. An equal one goes on, uncounted."""
        if opening not in self.openings:
            if self.openings and (folder / TEST).exists():
                (folder / TEST).rename(folder / f"{TEST}-{len(self.openings)}")
            self.openings.append(opening)
        self.save(folder)
        return self.openings.index(opening) + 1
