"""Claude Code, through `claude --print`."""

import json

from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, AgentRun, Tools
from harnesses.external.program import Session, json_lines

CLAUDE_CODE = agent.Agent(
    "claude",
    "@anthropic-ai/claude-code@2.1.358",
    searches_tools=True,
    instructions_file=".claude/CLAUDE.md",
    skills_folder=".claude/skills",
    has_skill_tool=True,
)

# Approved by name, because it refuses the mode that approves everything when it runs as root.
_NEED_APPROVAL = ("Bash", "Edit", "Write", "NotebookEdit", "Skill", "WebFetch")


@CLAUDE_CODE.harness
async def run(given: AgentRun) -> str:
    session = given.session
    config = session.home / "mcp.json"
    server = {"type": "http", "url": session.urls.mcp, "headers": session.authorization}
    arguments = ["--print", "--model", session.model, "--output-format", "json", "--no-session-persistence"]
    arguments += ["--mcp-config", str(config), "--strict-mcp-config"]
    # A task's own files must not configure it.
    arguments += ["--setting-sources", "user"]
    if given.tools == "mcp":
        skill = ["Skill"] * bool(session.links)
        own = ",".join(["ToolSearch"] * given.tool_search + skill)
        arguments += ["--allowedTools", f"mcp__{SERVER}", *skill, "--tools", own]
    else:
        arguments += ["--permission-mode", "acceptEdits", "--allowedTools", f"mcp__{SERVER}", *_NEED_APPROVAL]
    exit = await session.run(
        given.program,
        arguments,
        _environment(session, given.tools, given.tool_search),
        {config: json.dumps({"mcpServers": {SERVER: server}})},
    )
    result = next((line for line in json_lines(exit.stdout) if line.get("type") == "result"), {})
    if exit.status or not result or result.get("is_error"):
        agent.fail(session, exit, result.get("result") or result.get("errors"))
    if not given.tool_search:
        await agent.check_tools_were_offered(session.trial)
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
        "CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT": "0",  # Or it would abort a tool that is silent for five minutes.
    }
    if tools == "mcp":  # Or its prompt would tell the model to keep notes with a tool that it lacks.
        environment["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"
    if tools == "mcp" and session.links:  # Or its own skills would come with the user's, in that arm alone.
        environment["CLAUDE_CODE_DISABLE_BUNDLED_SKILLS"] = "1"
    if not tool_search:
        environment["CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"] = "1"
    if window := session.trial.model.context_window:
        environment["CLAUDE_CODE_MAX_CONTEXT_TOKENS"] = str(window)
        environment["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] = str(agent.output_limit(window))
    return environment
