"""The files in which Claude, Cursor and VS Code list their MCP servers, with their variables filled in."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcp_tools.core.errors import SettingsError

_EDITOR_FOLDERS = (".vscode", ".cursor")
_FIELDS = {"command", "args", "cwd", "env", "envFile", "url", "headers"}
_STRING = r'("(?:\\.|[^"\\])*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_VARIABLE = re.compile(
    r"\$(?P<bare>\w+)|\$\{(?P<name>/|\w+|(?:env|input|config|command):[^}]+?)(?::-(?P<default>[^}]*))?\}"
)


def entries_in(path: Path) -> dict[str, Any]:
    """The servers that are not disabled, by name."""
    try:
        data = path.expanduser().read_bytes()
        text = data.decode(json.detect_encoding(data))
        for pattern in (_COMMENT, _LAST_COMMA):
            # Blanks take their place, so that an error still names the right line and column.
            text = pattern.sub(lambda found: found[1] or re.sub(".", " ", found[0]), text)
        content = json.loads(text)
    except (OSError, ValueError) as error:
        raise SettingsError(f"Cannot read the MCP servers in {path}: {error}.") from None
    entries = content.get("mcpServers", content.get("servers")) if isinstance(content, dict) else None
    if isinstance(entries, dict):
        entries = {
            name: each for name, each in entries.items() if not (isinstance(each, dict) and each.get("disabled"))
        }
    if not isinstance(entries, dict) or not entries:
        raise SettingsError(f'{path} lists no servers. Write {{"mcpServers": {{"NAME": {{"command": ...}}}}}}.')
    folder = path.expanduser().absolute().parent
    is_editors = folder.name in _EDITOR_FOLDERS
    workspace = folder if not is_editors else Path.cwd() if folder.parent == Path.home() else folder.parent
    variables = _variables(workspace, content.get("inputs"))
    for name, entry in entries.items():
        try:
            if isinstance(entry, dict):
                usual = {"cwd": "${workspaceFolder}"} if is_editors else {}
                entries[name] = _filled_entry(usual | entry, workspace, variables)
        except (OSError, ValueError) as error:
            raise SettingsError(f"{path}: {name}: {error}.") from None
    return entries


def _variables(workspace: Path, inputs: object) -> dict[str, str]:
    prompts = [each for each in inputs if isinstance(each, dict)] if isinstance(inputs, list) else []
    return {
        **os.environ,
        **{f"env:{name}": value for name, value in os.environ.items()},
        **{f"input:{each.get('id')}": str(each["default"]) for each in prompts if "default" in each},
        "workspaceFolder": str(workspace),
        "workspaceFolderBasename": workspace.name,
        "userHome": str(Path.home()),
        "pathSeparator": os.sep,
        "/": os.sep,
    }


def _filled_entry(entry: dict[str, Any], workspace: Path, variables: Mapping[str, str]) -> dict[str, Any]:
    filled = entry | {
        key: _filled(entry[key], variables, may_be_script=key == "args") for key in entry.keys() & _FIELDS
    }
    if isinstance(env := filled.get("env", {}), dict):
        if file := filled.get("envFile"):
            from dotenv import dotenv_values

            with (workspace / Path(str(file)).expanduser()).open(encoding="utf-8-sig") as stream:
                env = dotenv_values(stream=stream) | env
        texts = {name: json.dumps(value) for name, value in env.items() if isinstance(value, int | float)}
        filled["env"] = {name: value for name, value in env.items() if value is not None} | texts
    return filled


def _filled(value: Any, variables: Mapping[str, str], *, may_be_script: bool) -> Any:
    """In a script, as after `sh -c`, a variable that is not ours to fill may be the script's own."""

    def meaning(found: re.Match[str]) -> str:
        if found["bare"]:
            return found[0] if may_be_script else variables.get(found["bare"], found[0])
        name, default = found["name"], found["default"]
        if default is not None:
            return variables.get(name) or default
        if name in variables or (may_be_script and ":" not in name):
            return variables.get(name, found[0])
        if name.startswith(("input:", "config:", "command:")):
            raise ValueError(f"only an editor can fill in {found[0]}. Write ${{env:NAME}} there, and set that variable")
        raise ValueError(f"the variable {name.removeprefix('env:')} is not set")

    if isinstance(value, dict):
        return {key: _filled(item, variables, may_be_script=may_be_script) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, variables, may_be_script=may_be_script) for item in value]
    return _VARIABLE.sub(meaning, value) if isinstance(value, str) else value
