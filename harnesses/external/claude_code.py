"""Claude Code, through `claude --print`."""

import json
from pathlib import Path

from harnesses import Trial
from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, Tools
from harnesses.external.program import Sandbox, Session, json_lines
from harnesses.traits import described_by

CLAUDE_CODE = agent.Agent("claude", "@anthropic-ai/claude-code@2.1.358")

# Approved by name, because it refuses the mode that approves everything when it runs as root.
_NEED_APPROVAL = ("Bash", "Edit", "Write", "NotebookEdit", "Skill", "WebFetch")


@described_by(CLAUDE_CODE.describe)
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
    session = await Session.open(trial, real_name)
    config = session.home / "mcp.json"
    server = {"type": "http", "url": session.urls.mcp, "headers": session.authorization}
    arguments = ["--print", "--model", session.model, "--output-format", "json", "--no-session-persistence"]
    arguments += ["--mcp-config", str(config), "--strict-mcp-config"]
    # A task's own files must not configure it.
    arguments += ["--setting-sources", "user"]
    if tools == "mcp":
        arguments += ["--allowedTools", f"mcp__{SERVER}", "--tools", "ToolSearch" if tool_search else ""]
    else:
        arguments += ["--permission-mode", "acceptEdits", "--allowedTools", f"mcp__{SERVER}", *_NEED_APPROVAL]
    exit = await session.run(
        CLAUDE_CODE.find(program, allow, network, sandbox),
        arguments,
        _environment(session, tools, tool_search),
        {config: json.dumps({"mcpServers": {SERVER: server}})},
    )
    result = next((line for line in json_lines(exit.stdout) if line.get("type") == "result"), {})
    if exit.status or not result or result.get("is_error"):
        agent.fail(session, exit, result.get("result") or result.get("errors"))
    if not tool_search:
        await agent.check_tools_were_offered(trial)
    return result.get("result") or ""


def _environment(session: Session, tools: Tools, tool_search: bool) -> dict[str, str]:
    environment = {
        **QUIET,
        "ANTHROPIC_BASE_URL": session.urls.anthropic,
        "ANTHROPIC_API_KEY": session.urls.token,
        "ENABLE_TOOL_SEARCH": str(tool_search).lower(),
        "CLAUDE_CODE_TMPDIR": str(session.scratch / "tmp"),
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **dict.fromkeys(("API_TIMEOUT_MS", "MCP_TIMEOUT", "MCP_TOOL_TIMEOUT"), str(PATIENCE_SECONDS * 1000)),
    }
    if tools == "mcp":  # Or its prompt would tell the model to keep notes with a tool that it lacks.
        environment["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"
    if not tool_search:
        environment["CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"] = "1"
    if window := session.trial.model.context_window:
        environment["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(window)
        environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(agent.output_limit(window))
    return environment
