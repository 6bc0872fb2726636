"""OpenClaw, through `openclaw agent exec`."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from harnesses import Trial
from harnesses.external import agent
from harnesses.external.agent import PATIENCE_SECONDS, QUIET, SERVER, AgentRun, Tools
from harnesses.external.program import Session
from harnesses.trial import control

OPENCLAW = agent.Agent("openclaw", "openclaw@2026.9.6", searches_tools=True, skills_folder="skills")


@OPENCLAW.harness
async def run(given: AgentRun) -> str:
    session = given.session
    config = session.home / "openclaw.json"
    arguments = ["agent", "exec", "--message-file", "-", "--config", str(config), "--model", f"gateway/{session.model}"]
    arguments += ["--cwd", str(session.trial.workspace), "--timeout", str(PATIENCE_SECONDS), "--json"]
    files = {config: json.dumps(_config(session, given.tools, given.tool_search))}
    found = replace(given.program, write=(_lock_folder(session.trial),))
    exit = await session.run(found, arguments, QUIET, files)
    try:
        result = json.loads(exit.stdout)
    except ValueError:
        agent.fail(session, exit)
    if exit.status or not result.get("ok"):
        agent.fail(session, exit, (result.get("error") or {}).get("message"))
    if not given.tool_search:
        await agent.check_tools_were_offered(session.trial)
    return result.get("final") or ""


def _lock_folder(trial: Trial) -> Path:
    """No setting moves it. It holds only lock files, one set for each state folder."""
    folder = Path(f"/tmp/openclaw-state-locks-{os.getuid()}")
    with suppress(OSError):
        folder.mkdir(mode=0o700)
    if folder.is_symlink() or not folder.is_dir() or folder.stat().st_uid != os.getuid():
        control(trial).outage(f"OpenClaw needs {folder} to be a folder of yours.")
    return folder


def _config(session: Session, tools: Tools, tool_search: bool) -> dict[str, Any]:
    model: dict[str, Any] = {"id": session.model, "name": session.model, "input": ["text", "image"]}
    if window := session.trial.model.context_window:
        model |= {"contextWindow": window, "maxTokens": agent.output_limit(window)}
    provider = {
        "baseUrl": session.urls.openai,
        "apiKey": session.urls.token,
        "api": "openai-completions",
        "timeoutSeconds": PATIENCE_SECONDS,
        "models": [model],
    }
    server = {"url": session.urls.mcp, "transport": "streamable-http", "headers": session.authorization}
    limits = dict.fromkeys(("connectionTimeoutMs", "requestTimeoutMs"), PATIENCE_SECONDS * 1000)
    return {
        "models": {"mode": "replace", "providers": {"gateway": provider}},
        "mcp": {"servers": {SERVER: server | limits}},
        "tools": {"toolSearch": tool_search, **({"allow": [f"{SERVER}__*"]} if tools == "mcp" else {})},
        "plugins": {"enabled": False},
        **({"skills": {"load": {"extraDirs": list(map(str, session.links.values()))}}} if session.links else {}),
    }
