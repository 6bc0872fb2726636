"""An arm's set-up: what `with.*` and `without.*` add to any harness, or take from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from harnesses.execution.job import Job
from harnesses.trial import NativeSetup
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError, suggest
from tasks.text_files import file_text

INSTRUCTIONS = "with.instructions"
OPTIONS = (INSTRUCTIONS,)
NONE = "none"
"""The value that leaves an option out, as in `--vary with.instructions=none,AGENTS.md`."""
MOST_INSTRUCTION_BYTES = 2**20


def is_addition(key: str) -> bool:
    if not key.startswith(("with.", "without.")):
        return False
    if key not in OPTIONS:
        raise InputError(f"There is no option {key}. {suggest(key, OPTIONS)}")
    return True


def in_force(options: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in options.items() if value.lower() != NONE}


@dataclass(frozen=True)
class Additions:
    """Read once, before the run."""

    recorded: dict[str, str] = field(default_factory=dict)
    """The options as `run.json` holds them. Of a path they keep only the name."""
    paths: dict[str, list[Path]] = field(default_factory=dict)
    """By option: the path that it names, and then any other that is part of it."""
    instructions: str = ""

    @classmethod
    def read(cls, options: Mapping[str, str], base: Path) -> "Additions":
        paths = {key: [_path(key, value, base)] for key, value in in_force(options).items()}
        instructions = _instructions(*paths[INSTRUCTIONS]) if INSTRUCTIONS in paths else ""
        return cls({key: named[0].name for key, named in paths.items()}, paths, instructions)

    def applied(self, job: Job, native: tuple[str, ...]) -> Job:
        """`native` is as in `Traits`. All else reaches the model at its door."""
        if not self.recorded:
            return job
        own = NativeSetup(self.instructions if "instructions" in native else "")
        system = "\n\n".join(filter(None, [job.system, "" if own.instructions else self.instructions]))
        return replace(job, system=system or None, native=own, origin=f"{job.origin} {hash_of(self.instructions)}")


def _path(key: str, value: str, base: Path) -> Path:
    if not value:
        raise InputError(f"{key}= needs a path, or {NONE}.")
    if not (path := base / Path(value).expanduser()).exists():
        raise InputError(f"{key}: there is nothing at {path}.")
    return path


def _instructions(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MOST_INSTRUCTION_BYTES:
        raise InputError(f"{INSTRUCTIONS}: {path} must be a text file of at most {MOST_INSTRUCTION_BYTES >> 20} MB.")
    return file_text(path).text.strip()
