"""Where a server is, or how it is started: from `--mcp-server` or from a task."""

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from mcp_tools.core import keys
from mcp_tools.core.errors import SettingsError
from mcp_tools.server.user.config_file import entries_in

_PROVIDER_KEYS = ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")


class Address(BaseModel):
    """An entry of `mcpServers`, as other MCP clients write it."""

    type: Literal["stdio", "http", "streamable-http", "streamableHttp", "sse"] | None = None
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}

    def expanded(self, variables: Mapping[str, str]) -> Self:
        """With `${NAME}` filled in where secrets go."""
        env, headers = ({key: _expand(part[key], variables) for key in part} for part in (self.env, self.headers))
        return self.model_copy(update={"env": env, "headers": headers, "url": _expand(self.url, variables)})


class InMemory(Address):
    """A server of the SDK's in this process. Its arguments and results are passed on as they are."""

    server: Any


def given_addresses(specs: Iterable[str]) -> list[tuple[str, Address]]:
    """The servers of `--mcp-server`, each with a label for messages."""
    return [server for spec in specs for server in _parse(spec.strip())]


def task_addresses(
    entries: Mapping[str, object], state: Path, variables: Mapping[str, str]
) -> list[tuple[str, Address]]:
    """A task's servers. Its author need not be the user, so it cannot ask for a provider's key."""
    hidden = {*_PROVIDER_KEYS, *keys.withheld}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    # `python` is then the one that runs the trials, which has `mcp`, whether or not its environment is activated.
    path = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    addresses: list[tuple[str, Address]] = []
    for label, entry in entries.items():
        if isinstance(entry, InMemory):
            addresses.append((label, entry))
            continue
        address = _validated(entry, label).expanded({**environment, **variables})
        address.command, *address.args = (_expand(word, variables) for word in (address.command, *address.args))
        address.cwd = str(state / _expand(address.cwd or "", variables))
        address.env = {"PATH": path, **variables, **address.env}
        addresses.append((label, address))
    return addresses


def _expand(text: str, variables: Mapping[str, str]) -> str:
    return re.sub(r"\$(\w+)|\$\{(\w+)\}", lambda found: variables.get(found[1] or found[2], found[0]), text)


def _parse(spec: str) -> list[tuple[str, Address]]:
    try:
        if spec.startswith(("http://", "https://")):
            return [(f"at {urlsplit(spec).netloc.rpartition('@')[2]}", Address(url=spec).expanded(os.environ))]
        words = shlex.split(spec)
    except ValueError as error:
        raise SettingsError(f"--mcp-server is not a command line or a URL: {error}.") from None
    if spec.lower().endswith((".json", ".jsonc")) and (len(words) == 1 or Path(spec).is_file()):
        return [(label, _validated(entry, f"{spec}: {label}")) for label, entry in entries_in(Path(spec)).items()]
    if not words:
        raise SettingsError("--mcp-server is empty. Give a URL, a command line or a JSON file of mcpServers.")
    return [(" ".join(Path(word).name for word in words[:2]), Address(command=words[0], args=words[1:]))]


def _validated(entry: object, place: str) -> Address:
    try:
        address = Address.model_validate(entry)
    except ValidationError as error:
        problem = error.errors()[0]
        raise SettingsError(": ".join(map(str, [place, *problem["loc"], problem["msg"]]))) from None
    if bool(address.command) == bool(address.url):
        raise SettingsError(f'{place} needs either "command" or "url".')
    return address
