"""What the wrappers of well-known command-line agents share."""

import asyncio
import re
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Any, Literal, NoReturn

from evaluation.records.events import ModelEvent, read_events
from harnesses import Trial
from harnesses.external.program import Program, Sandbox, Session, failure
from harnesses.traits import Traits, described_by
from harnesses.trial import Harness, control
from mcp_tools.core.workspace import SKILLS
from mcp_tools.sandbox.programs import Exit, NotStarted, supervised
from tasks.errors import InputError

Tools = Literal["mcp", "native"]

SERVER = "gta"
"""The MCP server's name, which agents put before the name of each tool."""
PATIENCE_SECONDS = 7 * 24 * 3600
"""For an agent's own time limits. They would go on counting while the trial's clock waits for the framework."""
QUIET = {"DO_NOT_TRACK": "1", "NO_COLOR": "1"}

_VERSION_SECONDS = 120


@dataclass(frozen=True)
class AgentRun:
    """One run of an agent, with the options that the user gave its harness."""

    session: Session
    program: Program
    tools: Tools
    tool_search: bool
    real_name: bool


@dataclass(frozen=True)
class Agent:
    command: str
    package: str
    """On npm, at the version that the tests run."""
    searches_tools: bool = False
    """Whether it has the option `tool_search`."""
    instructions_file: str | None = None
    """Where in its home it looks for a user's instructions."""
    skills_folder: str | None = None
    """Where in its home it looks for a user's skills."""
    has_skill_tool: bool = False
    """Without one it reads a skill as a file, which it can only with `tools=native`."""

    def harness(self, drive: Callable[[AgentRun], Awaitable[str]]) -> Harness:
        """A harness with the options that all agents share, under the name of `drive`."""

        @described_by(self.describe)
        @wraps(drive, ("__module__", "__name__", "__qualname__"))
        async def run(
            trial: Trial,
            tools: Tools = "mcp",
            tool_search: bool = False,
            real_name: bool = False,
            program: Path | None = None,
            allow: tuple[Path, ...] = (),
            network: bool = False,
            sandbox: Sandbox = "auto",
        ) -> str:
            session, found = await Session.open(trial, real_name), self.find(program, allow, network, sandbox)
            if self.instructions_file and (text := control(trial).native.instructions):
                session = replace(session, files={session.home / self.instructions_file: text})
            if self.skills_folder and control(trial).native.skills:
                session = replace(session, links={session.home / self.skills_folder: trial.workspace / SKILLS})
            return await drive(AgentRun(session, found, tools, tool_search, real_name))

        options = signature(run, follow_wrapped=False).parameters.values()
        vars(run)["__signature__"] = Signature([p for p in options if self.searches_tools or p.name != "tool_search"])
        return run

    def find(self, program: Path | None, allow: tuple[Path, ...], network: bool, sandbox: Sandbox) -> Program:
        if not (found := program or shutil.which(self.command)):
            raise InputError(f"{self.command} is not on PATH. Install it with: npm install -g {self.package}")
        return Program(Path(found).absolute(), allow, network, sandbox)

    def describe(
        self, tools: Tools, program: Path | None, allow: tuple[Path, ...], network: bool, sandbox: Sandbox, **_: Any
    ) -> Traits:
        found = self.find(program, allow, network, sandbox)
        remedy = f"Name any other files that it needs with allow=, or run: npm install -g {self.package}"
        loads = {
            "instructions": self.instructions_file,
            "skills": self.skills_folder and (self.has_skill_tool or tools == "native"),
            "files": tools == "native",
        }
        native = tuple(name for name in loads if loads[name])
        return Traits(version=version(found, ["--version"], remedy), own_tools=tools == "native", native=native)


def version(program: Program, arguments: Sequence[str], remedy: str) -> str:
    """Asked under confinement, so that a program which could not start in a trial is found out before the run."""
    program.check()
    with tempfile.TemporaryDirectory(prefix="gta-harness-") as folder, ThreadPoolExecutor(1) as thread:
        launch = program.launch(arguments, Path(folder, "scratch"), Path(folder), ports=())
        asking = supervised(replace(launch, environment=launch.environment | QUIET))
        try:
            # On a thread, since the caller's may have an event loop running.
            exit = thread.submit(asyncio.run, asyncio.wait_for(asking, _VERSION_SECONDS)).result()
        except (NotStarted, TimeoutError) as error:
            raise InputError(f"{program.path} does not start: {str(error) or 'it hangs'}. {remedy}") from None
    if exit.status or not (found := re.search(r"\d+\.\d+[\w.+-]*", exit.stdout)):
        raise InputError(f"{program.path} does not tell its version. {str(failure(exit)).rstrip('.')}. {remedy}")
    return found[0]


def output_limit(context_window: int) -> int:
    """The room that an agent is told to leave for a reply. The gateway sets the real limit."""
    return min(8192, context_window // 4)


def fail(session: Session, exit: Exit, said: object = None) -> NoReturn:
    """A known agent that fails before its first model call was set up wrongly, which says nothing of its merit."""
    error = failure(exit, said)
    if not session.called_model:
        control(session.trial).outage(f"The agent never called the model. {error}")
    raise error


async def check_tools_were_offered(trial: Trial) -> None:
    """An agent that cannot reach an MCP server goes on without it, and would be scored as if it had had the tools."""
    events = await asyncio.to_thread(read_events, control(trial).folder)
    offered = (tool.name for event in events if isinstance(event, ModelEvent) for tool in event.tools or ())
    if trial.tools and not any(SERVER in name for name in offered):
        control(trial).outage("The agent never offered the MCP tools to the model. See its output in the trial.")
