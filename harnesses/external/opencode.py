"""OpenCode, through `opencode run`."""

import json
from pathlib import Path
from typing import Any

from harnesses import Trial
from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, Tools
from harnesses.external.program import Sandbox, Session, json_lines
from harnesses.traits import described_by

OPENCODE = agent.Agent("opencode", "opencode-ai@1.19.5")


@described_by(OPENCODE.describe)
async def run(
    trial: Trial,
    tools: Tools = "mcp",
    real_name: bool = False,
    program: Path | None = None,
    allow: tuple[Path, ...] = (),
    network: bool = False,
    sandbox: Sandbox = "auto",
) -> str:
    session = await Session.open(trial, real_name)
    config = session.home / "opencode.json"
    switches = ("OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_DISABLE_LSP_DOWNLOAD")
    exit = await session.run(
        OPENCODE.find(program, allow, network, sandbox),
        # Without a title it spends a model call on one.
        ["run", "--format", "json", "--title", "trial", "--pure"],
        {**QUIET, "OPENCODE_CONFIG": str(config), **dict.fromkeys(switches, "1")},
        {config: json.dumps(_config(session, tools))},
    )
    events = list(json_lines(exit.stdout))
    ending = events[-1] if events else {}
    if exit.status or ending.get("type") in (None, "error"):
        agent.fail(session, exit, ending.get("error", {}).get("data", {}).get("message"))
    await agent.check_tools_were_offered(trial)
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
