"""An arm's set-up: what `with.*` and `without.*` add to any harness, or take from it."""

import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from harnesses.execution.job import AddedServers, Job
from harnesses.execution.skills import Skill, catalogue, read_skills
from harnesses.loading.named_paths import content_digest
from harnesses.trial import NativeSetup
from mcp_tools.core.errors import SettingsError
from mcp_tools.core.secrets import guard_passwords
from mcp_tools.server.toolbox import Toolbox
from mcp_tools.server.user.address import given_addresses
from tasks.environment import Environment, Server
from tasks.errors import InputError, suggest
from tasks.server_files import SCRIPTS, server_files
from tasks.text_files import file_text

OPTIONS = ("with.instructions", "with.skills", "with.mcp", "with.tools", "without.tools")
NONE = "none"
"""The value that leaves an option out, as in `--vary with.instructions=none,AGENTS.md`."""
MOST_INSTRUCTION_BYTES = 2**20
READ_SKILL = "ReadSkill"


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
    """By option: the path that it names, and then any other whose edit is an edit of the arm."""
    instructions: str = ""
    skills: tuple[Skill, ...] = ()
    servers: AddedServers | None = None
    tools: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    backends: dict[str, str] = field(default_factory=dict)
    """Of the tools that it adds, those of its servers included. Known once a toolbox has been asked."""

    @classmethod
    def read(cls, options: Mapping[str, str], base: Path) -> "Additions":
        given = in_force(options)
        names = {key: _names(key, value) for key, value in given.items() if key.endswith(".tools")}
        paths = {key: [_path(key, value, base)] for key, value in given.items() if key not in names}
        if servers := _servers(*paths["with.mcp"]) if "with.mcp" in paths else None:
            paths["with.mcp"] += [file for file in servers.files if file.suffix in SCRIPTS]
        return cls(
            recorded={key: paths[key][0].name if key in paths else ",".join(names[key]) for key in given},
            paths=paths,
            instructions=_instructions(*paths["with.instructions"]) if "with.instructions" in paths else "",
            skills=read_skills(*paths["with.skills"]) if "with.skills" in paths else (),
            servers=servers,
            tools=names.get("with.tools", ()),
            without=names.get("without.tools", ()),
        )

    @property
    def requested(self) -> tuple[str, ...]:
        """The tools that it needs of the run's toolbox."""
        return (*self.tools, READ_SKILL) if self.skills else self.tools

    @property
    def files(self) -> dict[str, list[Path]]:
        """`paths` with all else that a copy of the arm needs, and without what lies beside its skills."""
        skills = [file.source for skill in self.skills for file in skill.files]
        more = {"with.skills": skills, "with.mcp": self.servers.files if self.servers else ()}
        return {key: [*paths, *more.get(key, ())] for key, paths in self.paths.items()}

    @cached_property
    def _identity(self) -> str:
        return json.dumps([{key: content_digest(paths) for key, paths in self.paths.items()}, self.tools, self.without])

    def applied(self, job: Job, native: tuple[str, ...]) -> Job:
        """`native` is as in `Traits`. All else reaches the model through the doors."""
        if not self.recorded:
            return job
        own = NativeSetup(
            self.instructions if "instructions" in native else "", "skills" in native and bool(self.skills)
        )
        texts = [
            job.system,
            "" if own.instructions else self.instructions,
            "" if own.skills else catalogue(self.skills),
        ]
        files = tuple(file for skill in self.skills for file in skill.files)
        # An agent's own tool gives a skill's instructions. It may have none for the files that they refer to.
        reads = bool(files) and not (own.skills and ("files" in native or len(files) == len(self.skills)))
        tools = dict.fromkeys([*job.tools, *self.backends, *[READ_SKILL] * reads])
        return replace(
            job,
            system="\n\n".join(filter(None, texts)) or None,
            native=own,
            files=(*job.files, *files),
            tools=tuple(name for name in tools if name not in self.without),
            without_tools=self.without,
            added_servers=self.servers,
            has_private_server=job.has_private_server or bool(self.servers),
            origin=f"{job.origin} {self._identity}",
        )


@asynccontextmanager
async def with_servers(servers: AddedServers | None, toolbox: Toolbox) -> AsyncIterator[Toolbox]:
    """They start for each trial, so two arms may have two versions of one. Raises BackendError or SettingsError."""
    if not servers:
        yield toolbox
        return
    async with toolbox.for_trial(servers.addresses) as tools:
        yield tools


def _names(key: str, value: str) -> tuple[str, ...]:
    if not (names := sorted({name.strip() for name in value.split(",")} - {""})):
        raise InputError(f"{key}= needs the names of tools, as in {key}=OCR,,Calculator, or {NONE}.")
    return tuple(names)


def _path(key: str, value: str, base: Path) -> Path:
    if not value:
        raise InputError(f"{key}= needs a path, or {NONE}.")
    if not (path := (base / Path(value).expanduser()).absolute()).exists():
        raise InputError(f"{key}: there is nothing at {path}.")
    return path


def _instructions(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > MOST_INSTRUCTION_BYTES:
        raise InputError(f"with.instructions: {path} must be a text file of at most {MOST_INSTRUCTION_BYTES >> 20} MB.")
    return file_text(path).text.strip()


def _servers(config: Path) -> AddedServers:
    if config.suffix.lower() not in (".json", ".jsonc"):
        raise InputError(f"with.mcp: {config} must be a .json file of mcpServers.")
    try:
        addresses = dict(given_addresses([str(config)]))
    except SettingsError as error:
        raise InputError(f"with.mcp: {error}") from None
    files: list[Path] = []
    for address in addresses.values():
        guard_passwords(address.model_dump())
        if address.command:
            address.cwd = os.path.normpath(config.parent / (address.cwd or ""))
            server = Server(command=address.command, args=(address.command, *address.args), cwd="${TASK_DIR}")
            files += server_files(Environment(folder=Path(address.cwd), servers={"": server}))
    return AddedServers(addresses, tuple(files))
