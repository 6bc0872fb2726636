"""The command line of the server: `python -m mcp_tools`, and also `gta-harness tools serve`."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from mcp_tools.core.errors import SettingsError
from mcp_tools.core.flags import add_flags
from mcp_tools.core.settings import CATEGORIES, ToolSettings

TOKEN_VARIABLE = "MCP_TOKEN"


def add_serve_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--workspace", required=True, metavar="DIR", help="the only folder that the tools read and write")
    add("--category", choices=CATEGORIES, help="serve only this category")
    add("--http", type=int, metavar="PORT", help="serve streamable HTTP instead of stdio; 0 takes a free port")
    add("--host", help=f"listen on this address instead of loopback; needs a token in {TOKEN_VARIABLE}")
    add("--return-images", action="store_true", help="a tool that makes a picture returns it, beside its path")
    add_flags(parser, ToolSettings)


def workspace_folder(name: str) -> Path:
    if not (folder := Path(name).expanduser()).is_dir():
        raise SettingsError(f"The workspace {name} is not a folder. Create it, or choose another --workspace.")
    return folder.resolve()


def serve(arguments: argparse.Namespace) -> None:
    import asyncio

    from mcp_tools.server.toolbox import Toolbox
    from mcp_tools.server.transports import LOOPBACK, serve_http, serve_stdio, workspace_server

    workspace = workspace_folder(arguments.workspace)
    host, token = arguments.host or LOOPBACK[0], os.environ.get(TOKEN_VARIABLE)
    if arguments.host and arguments.http is None:
        raise SettingsError("--host needs --http PORT.")
    if host not in LOOPBACK and not token:
        raise SettingsError(f"Other machines can reach {host}, so it needs a token. Set {TOKEN_VARIABLE} to a secret.")

    async def run() -> None:
        async with Toolbox(ToolSettings.from_flags(vars(arguments))) as toolbox:
            server = workspace_server(toolbox, workspace, arguments.category, images=arguments.return_images)
            await (serve_stdio(server) if arguments.http is None else serve_http(server, host, arguments.http, token))

    asyncio.run(run())


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingsError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="python -m mcp_tools", description="Serve the GTA tools to any MCP client.")
    add_serve_arguments(parser)
    try:
        serve(parser.parse_args(argv))
    except SettingsError as error:
        print(f"error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
