"""Codex, through `codex exec`."""

import json

from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, AgentRun, Tools
from harnesses.external.program import Session, json_lines

CODEX = agent.Agent("codex", "@openai/codex@0.177.3", instructions_file=".codex/AGENTS.md")

_ONLINE_FEATURES = ("apps", "plugins", "model_catalog_lookup")
_OWN_TOOL_FEATURES = ("shell_tool", "shell_snapshot", "view_image", "goals", "multi_agent")


@CODEX.harness
async def run(given: AgentRun) -> str:
    session = given.session
    config = _config(session, given.tools, confined=given.program.sandbox == "auto")
    exit = await session.run(
        given.program,
        ["exec", "--skip-git-repo-check", "--ephemeral", "--json", "-"],
        {**QUIET, "GATEWAY_TOKEN": session.urls.token},
        {session.home / ".codex" / "config.toml": config},
    )
    events = list(json_lines(exit.stdout))
    ending = events[-1] if events else {}
    if exit.status or ending.get("type") != "turn.completed":
        agent.fail(session, exit, ending.get("error", {}).get("message"))
    if not given.real_name:  # For some models that it knows, it puts the tools behind a search.
        await agent.check_tools_were_offered(session.trial)
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    return next((item["text"] for item in reversed(items) if item["type"] == "agent_message"), "")


def _config(session: Session, tools: Tools, confined: bool) -> str:
    provider, server = "model_providers.gateway", f"mcp_servers.{SERVER}"
    settings: dict[str, object] = {
        "model": session.model,
        "model_provider": "gateway",
        "approval_policy": "never",
        # Its own sandbox needs namespaces, which a confined process cannot make.
        "sandbox_mode": "danger-full-access" if confined else "workspace-write",
        "web_search": "disabled",
        "analytics.enabled": False,
        "tools.experimental_request_user_input.enabled": False,
        f"{provider}.name": "gateway",
        f"{provider}.base_url": session.urls.openai,
        f"{provider}.env_key": "GATEWAY_TOKEN",
        f"{provider}.wire_api": "responses",
        f"{server}.url": session.urls.mcp,
        f"{server}.bearer_token_env_var": "GATEWAY_TOKEN",
        f"{server}.required": True,
        f"{server}.default_tools_approval_mode": "approve",
        f"{server}.startup_timeout_sec": PATIENCE_SECONDS,
        f"{server}.tool_timeout_sec": PATIENCE_SECONDS,
        **{f"features.{name}": False for name in _ONLINE_FEATURES},
    }
    if tools == "mcp":
        settings |= {"agents.enabled": False, "skills.include_instructions": False}
        settings |= {f"features.{name}": False for name in _OWN_TOOL_FEATURES}
    if window := session.trial.model.context_window:
        settings["model_context_window"] = window
    # TOML writes these values as JSON does.
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items())
