"""Lagent's ReAct, the baseline of the GTA papers. It needs old libraries, so it has a Python environment to itself."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_cache_path
from pydantic import Field

from harnesses import Trial
from harnesses.external import agent, lagent_driver
from harnesses.external.command import doors
from harnesses.external.program import Program, Sandbox, Session
from harnesses.traits import Traits, described_by
from tasks.errors import InputError

LAGENT = "lagent==0.2.3"
# The libraries that it imports. Its declared requirements add Jupyter and Streamlit, lack three of these, and allow
# versions of two that break it.
LIBRARIES = (
    "beautifulsoup4==4.15.0",
    "cachetools==8.0.5",
    "duckduckgo-search==5.3.1b1",
    "filelock==4.7.0",
    "griffe==0.49.0",
    "jsonschema==4.26.0",
    "phx-class-registry==4.1.0",
    "requests==2.34.2",
    "termcolor==3.4.0",
    "timeout-decorator==0.5.0",
)

_DRIVER = Path(lagent_driver.__file__)
_ARGUMENTS = ("-I", "-W", "ignore", str(_DRIVER))


def install_command(environment: Path) -> str:
    pip = [str(environment / "bin" / "pip"), "install"]
    steps = [["python3", "-m", "venv", str(environment)], [*pip, *LIBRARIES], [*pip, "--no-deps", LAGENT]]
    return " && ".join(map(shlex.join, steps))


def default_environment() -> Path:
    return user_cache_path("gta-harness") / "lagent"


def _python(environment: Path | None, sandbox: Sandbox) -> Program:
    environment = environment or default_environment()
    if not (python := environment / "bin" / "python").is_file():
        raise InputError(f"Lagent is not installed. Install it with: {install_command(environment)}")
    return Program(python, (environment, _DRIVER), sandbox=sandbox)


def _traits(environment: Path | None, sandbox: Sandbox, **_: Any) -> Traits:
    remedy = f"The tested version is installed with: {install_command(environment or default_environment())}"
    return Traits(version=agent.version(_python(environment, sandbox), [*_ARGUMENTS, "--version"], remedy))


@described_by(_traits)
async def run(
    trial: Trial,
    turns: Annotated[int, Field(ge=1)] = 10,
    environment: Path | None = None,
    sandbox: Sandbox = "auto",
) -> str:
    """GTA gives it 10 turns. On the last it is told to answer from what it has."""
    session = await Session.open(trial, real_name=False)
    allowed = max(1, min(turns, trial.remaining.model_calls))
    exit = await session.run(_python(environment, sandbox), [*_ARGUMENTS, str(allowed)], doors(session))
    if exit.status:
        agent.fail(session, exit, exit.stderr.strip().rpartition("\n")[2])
    result = json.loads(exit.stdout)
    if result["turns"] == turns:
        trial.note("turn_limit", f"turn {turns} is the last")
    return str(result["answer"]).strip()
