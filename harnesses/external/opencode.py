"""OpenCode, through `opencode run`."""

import json
from typing import Any

from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, AgentRun, Tools
from harnesses.external.program import Session, json_lines

OPENCODE = agent.Agent("opencode", "opencode-ai@1.19.5", instructions_file=".config/opencode/AGENTS.md")


@OPENCODE.harness
async def run(given: AgentRun) -> str:
    session = given.session
    config = session.home / "opencode.json"
    switches = ("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_DISABLE_LSP_DOWNLOAD")
    exit = await session.run(
        given.program,
        # Without a title it spends a model call on one.
        ["run", "--format", "json", "--title", "trial", "--pure"],
        {**QUIET, "OPENCODE_CONFIG": str(config), **dict.fromkeys(switches, "1")},
        {config: json.dumps(_config(session, given.tools))},
    )
    events = list(json_lines(exit.stdout))
    ending = events[-1] if events else {}
    if exit.status or ending.get("type") in (None, "error"):
        agent.fail(session, exit, ending.get("error", {}).get("data", {}).get("message"))
    await agent.check_tools_were_offered(session.trial)
    last_reply = ending["part"]["messageID"]
    texts = [event["part"] for event in events if event.get("type") == "text"]
    return "\n".join(part["text"] for part in texts if part["messageID"] == last_reply)


def _config(session: Session, tools: Tools) -> dict[str, Any]:
    window = session.trial.model.context_window
    model = {"limit": {"context": window, "output": agent.output_limit(window)}} if window else {}
    options = {"baseURL": session.urls.openai, "apiKey": session.urls.token, "timeout": False}
    server = {"type": "remote", "url": session.urls.mcp, "oauth": False, "headers": session.authorization}
    return {
        "provider": {
            "gateway": {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {session.model: model}}
        },
        "model": f"gateway/{session.model}",
        "autoupdate": False,
        "share": "disabled",
        "mcp": {SERVER: server | {"timeout": PATIENCE_SECONDS * 1000}},
        "permission": {"*": "deny", f"{SERVER}_*": "allow"} if tools == "mcp" else {"*": "allow", "question": "deny"},
    }
