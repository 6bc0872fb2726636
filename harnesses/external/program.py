"""Runs an outside program in a trial: confined, with the two doors, and with its output kept."""

import asyncio
import json
import os
import secrets
import signal
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from harnesses import Trial
from harnesses.external import installation
from harnesses.gateway.call import BudgetExceeded
from harnesses.trial import Urls, control
from mcp_tools.core.answer_folders import answer_folders
from mcp_tools.core.secrets import scrub
from mcp_tools.sandbox.confinement import Confinement
from mcp_tools.sandbox.programs import Exit, Launch, NotStarted, ProgramProgress, supervised
from mcp_tools.sandbox.system import system_files
from tasks.errors import InputError

Sandbox = Literal["auto", "none"]

ALIAS = "model"
"""Agents change their prompts and tools for a model that they know by name."""
OUTPUT = "output"


class AgentFailed(Exception):
    """The agent crashed or gave up. What it printed is not an answer."""


@dataclass(frozen=True)
class Program:
    """A program, and what the user allows it."""

    path: Path
    allow: tuple[Path, ...] = ()
    network: bool = False
    sandbox: Sandbox = "auto"
    write: tuple[Path, ...] = ()
    """Folders that it insists on, beside its own and the workspace."""

    def check(self) -> None:
        installation.interpreter(self.path)
        for path in self.allow:
            if not path.exists():
                raise InputError(f"allow= names {path}, which does not exist.")
        if self.sandbox == "auto" and (reason := Confinement(tcp_ports=None if self.network else (1,)).unavailable()):
            raise InputError(
                f"{self.path.name} cannot be confined, because {reason}. "
                "Give the harness the option sandbox=none to run it with your own access."
            )

    def launch(self, arguments: Sequence[str], scratch: Path, workspace: Path, ports: tuple[int, ...]) -> Launch:
        folders = [Path(entry) for entry in os.get_exec_path() if Path(entry).is_absolute()]
        confinement = None
        if self.sandbox == "auto":
            read = tuple({path.resolve() for path in self._files()})
            write = (workspace, scratch, *self.write)
            confinement = Confinement(read, write, answer_folders(), None if self.network else ports, programs=True)
            # A shell stops at the first program of a name, also when it may not run that one.
            folders = [folder for folder in folders if any(map(folder.resolve().is_relative_to, read))]
        if runner := installation.interpreter(self.path):
            folders += [] if runner.parent in folders else [runner.parent]
        environment = {
            "PATH": os.pathsep.join(dict.fromkeys([*map(str, folders), *os.defpath.split(os.pathsep)])),
            "HOME": str(scratch / "home"),
            "TMPDIR": str(scratch / "tmp"),
            "LANG": "C.UTF-8",
        }
        return Launch((str(self.path), *arguments), environment, scratch, workspace, confinement)

    def _files(self) -> Iterator[Path]:
        yield from (*system_files(), *installation.program_files(self.path), *self.allow)
        for environment in self.allow:
            if (environment / "pyvenv.cfg").is_file():
                yield from installation.interpreter_files(environment / "bin" / "python")


@dataclass(frozen=True)
class Session:
    """One run of a program. A trial in rounds has several."""

    trial: Trial
    urls: Urls
    model: str
    """The name that the program is told. The gateway answers any name with the trial's model."""
    scratch: Path
    _calls_left: int
    files: Mapping[Path, str] = field(default_factory=dict)
    links: Mapping[Path, Path] = field(default_factory=dict)
    """Both are made before the program starts."""

    @classmethod
    async def open(cls, trial: Trial, real_name: bool) -> "Session":
        scratch = control(trial).folder.with_name(f"agent-{secrets.token_hex(4)}")
        model = trial.model.name if real_name else ALIAS
        return cls(trial, await trial.urls(), model, scratch, trial.remaining.model_calls)

    @property
    def called_model(self) -> bool:
        return self.trial.remaining.model_calls < self._calls_left

    @property
    def home(self) -> Path:
        return self.scratch / "home"

    @property
    def authorization(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.urls.token}"}

    async def run(
        self,
        program: Program,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        files: Mapping[Path, str] = {},
    ) -> Exit:
        """The prompt is its standard input. Other programs can see its arguments, so the token must not be one."""
        trial, port = self.trial, urlsplit(self.urls.mcp).port
        assert port
        try:
            with _program_clock(trial) as follow:
                launch = await asyncio.to_thread(program.launch, arguments, self.scratch, trial.workspace, (port,))
                everything = {**launch.environment, **environment}
                launch = replace(
                    launch,
                    environment=everything,
                    stdin=trial.prompt,
                    files={**self.files, **files},
                    links=dict(self.links),
                )
                return await supervised(launch, partial(_keep, control(trial).folder / OUTPUT), follow)
        except (NotStarted, OSError, InputError) as error:
            control(trial).outage(f"{program.path.name} could not be run: {error}")


@contextmanager
def _program_clock(trial: Trial) -> Iterator[Callable[[ProgramProgress], None]]:
    """Lets the trial's clock run only while the program does, and takes the program's waits for a core off it."""
    stopped = ExitStack()
    aside = Context()  # The clock is stopped in one task and started in another, and must change neither's context.

    def stop() -> None:
        aside.run(stopped.enter_context, control(trial).clock_stopped())

    def resume() -> None:
        with suppress(BudgetExceeded):  # A trial that is over is being cancelled already.
            aside.run(stopped.close)

    def follow(progress: ProgramProgress) -> None:
        resume()
        control(trial).credit_wait(progress.waited)
        if not progress.running:
            stop()

    stop()
    try:
        yield follow
    finally:
        resume()


def _keep(folder: Path, exit: Exit) -> None:
    folder.mkdir(exist_ok=True)
    number = next(number for number in count(1) if not (folder / f"{number}-stdout.txt").exists())
    for stream, text in (("stdout", exit.stdout), ("stderr", exit.stderr)):
        (folder / f"{number}-{stream}.txt").write_text(scrub(text), "utf-8")


def failure(exit: Exit, said: object = None) -> AgentFailed:
    """`said` is the program's own account of it. Without one, its last words are taken."""
    status = exit.status
    how = f"exit status {status}" if status >= 0 else f"signal {-status}, {signal.strsignal(-status)}"
    words = " ".join(scrub(str(said or exit.stderr.strip() or exit.stdout)).split())[-500:]
    return AgentFailed(f"The program ended with {how}" + (f": {words}" if words else "."))


def json_lines(text: str) -> Iterator[dict[str, Any]]:
    """The lines that are JSON objects. Programs print their warnings among them."""
    for line in text.split("\n"):
        if line.startswith("{"):
            with suppress(ValueError):
                yield json.loads(line)
