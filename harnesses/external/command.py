"""Any program, in any language: the prompt on standard input, the answer on standard output."""

from pathlib import Path
from typing import Any

from harnesses import Trial
from harnesses.external.program import Program, Sandbox, Session, failure
from harnesses.traits import Traits, described_by


def _traits(run: Path, allow: tuple[Path, ...], network: bool, sandbox: Sandbox, **_: Any) -> Traits:
    Program(run, allow, network, sandbox).check()
    return Traits()


@described_by(_traits)
async def run(
    trial: Trial,
    run: Path,
    real_name: bool = False,
    allow: tuple[Path, ...] = (),
    network: bool = False,
    sandbox: Sandbox = "auto",
    *,
    args: tuple[str, ...] = (),
) -> str:
    session = await Session.open(trial, real_name)
    exit = await session.run(Program(run, allow, network, sandbox), args, doors(session))
    if exit.status:
        raise failure(exit)
    return exit.stdout.strip()


def doors(session: Session) -> dict[str, str]:
    """The variables that tell a program where the two doors are."""
    urls = session.urls
    return {
        "MCP_URL": urls.mcp,
        "OPENAI_BASE_URL": urls.openai,
        "ANTHROPIC_BASE_URL": urls.anthropic,
        "MODEL": session.model,
        **dict.fromkeys(("MCP_TOKEN", "OPENAI_API_KEY", "ANTHROPIC_API_KEY"), urls.token),
    }
