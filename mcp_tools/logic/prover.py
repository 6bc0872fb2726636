"""The Prover tool."""

import re
from importlib.metadata import version
from typing import Annotated

from mcp_tools.core.arguments import unfenced
from mcp_tools.core.errors import ToolError
from mcp_tools.core.tool import Context, tool
from mcp_tools.sandbox.confinement import Confinement
from mcp_tools.sandbox.runner import run_job

_TOKEN = re.compile(r';[^\n]*|(?:"[^"]*")+|\|[^|\\]*\||[()]|[^\s();"|\\]+|\S')
_STATEMENTS = ("assert", "declare-", "define-")
_IGNORED = ("check-sat", "echo", "exit", "get-", "set-")


@tool("Prover", backend=lambda _: f"Z3 {version('z3-solver')}", work="sandboxed")
def prover(context: Context, theorem: Annotated[str, "SMT-LIB2: declare variables, then assert the claim"]) -> str:
    """Prove that the assertions hold for all values. Write premises as (=> premise claim).
    Gives proved, a counterexample or unknown.
    """
    # A process of its own bounds Z3's memory and time. It runs no code, so it does not depend on confinement.
    confined = context.settings.sandbox != "none" and not Confinement().unavailable()
    return run_job("prover", context.workspace.root, confined=confined, source=_statements(theorem)).content.decode()


def _statements(theorem: str) -> str:
    """Only declarations and assertions: Z3's other commands can read and write files."""
    kept: list[str] = []
    command: list[str] = []
    depth = 0
    for token in _TOKEN.findall(unfenced(theorem)):
        if token.startswith(";"):
            continue
        if token in ('"', "|", "\\") or (depth == 0 and token != "("):
            raise ToolError(f"The theorem is not valid SMT-LIB2: unexpected {token[:40]}.")
        command.append(token)
        depth += {"(": 1, ")": -1}.get(token, 0)
        if depth == 0:
            if command[1].startswith(_STATEMENTS):
                kept.append(" ".join(command))
            elif not command[1].startswith(_IGNORED):
                raise ToolError(f"Prover takes declarations and assertions, not ({command[1][:40]} ...).")
            command = []
    if depth:
        raise ToolError("The theorem is not valid SMT-LIB2: a parenthesis is not closed.")
    return "\n".join(kept)
