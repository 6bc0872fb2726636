"""Shell, which runs a model's command line in the sandbox."""

from typing import Annotated

from mcp_tools.core.outcome import MAX_RESULT_CHARS
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Context, tool
from mcp_tools.sandbox.runner import run_command, sandbox_name

_KEPT_CHARS = MAX_RESULT_CHARS // 2 - 100
"""Of each end of a long output. Errors and summaries come last."""


def _backend(settings: ToolSettings) -> str:
    return f"Bash, {sandbox_name(settings)}"


@tool("Shell", backend=_backend, work="sandboxed", addition=True, on_request=True)
def shell(context: Context, command: Annotated[str, "a Bash command line"]) -> str:
    """Run a command in the workspace, and give its output and exit status. Each call is a new shell, with 60 seconds
    and no network."""
    status, output = run_command(command, context.workspace.root, confined=context.settings.sandbox != "none")
    if (more := len(output) - 2 * _KEPT_CHARS) > 0:
        output = f"{output[:_KEPT_CHARS]}\n[{more:,} characters are left out.]\n{output[-_KEPT_CHARS:]}"
    return f"{output.rstrip()}\n[exit status {status}]".lstrip("\n")
