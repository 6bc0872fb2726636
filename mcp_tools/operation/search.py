"""The GoogleSearch tool."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from pydantic import Field

from mcp_tools.backends import corpus, web_search
from mcp_tools.core.errors import SettingsError, ToolError, Unavailable
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.tool import Context, tool
from mcp_tools.documents.revision import READER_REVISION

MAX_RESULTS = 20
MAX_QUERY_CHARS = 1000


def search_backend(settings: ToolSettings) -> str:
    if folder := _folder(settings):
        if not folder.is_dir():
            raise SettingsError(f"--search is {settings.search!r}. Write serper, ddgs, or the path of a folder.")
        if not corpus.files_in(folder):
            raise SettingsError(f"--search: the folder {settings.search} has no files.")
        return f"folder {corpus.fingerprint(folder)[:12]} under SQLite FTS5"
    if settings.search == "ddgs":
        if not find_spec("ddgs"):
            raise SettingsError("--search ddgs needs the search extra: pip install 'gta-harness[search]'")
        return "ddgs"
    if os.environ.get(web_search.SERPER_KEY, "").strip():
        return "Serper"
    if settings.search:
        raise SettingsError(f"--search serper needs a key: set {web_search.SERPER_KEY}.")
    raise Unavailable(f"It needs something to search: set {web_search.SERPER_KEY}, or pass --search ddgs or a folder.")


def _folder(settings: ToolSettings) -> Path | None:
    return Path(settings.search).expanduser() if settings.search and settings.search not in ("serper", "ddgs") else None


def _contents(context: Context) -> str:
    folder = context.corpus or _folder(context.settings)
    return f"{corpus.fingerprint(folder)} readers {READER_REVISION}" if folder else ""


@tool("GoogleSearch", backend=search_backend, cached=True, cache_key=_contents, uses_corpus=True)
def google_search(context: Context, query: str, k: Annotated[int, Field(ge=1), "how many results"] = 10) -> str:
    """Search for information. Gives numbered results."""
    if not query.strip() or len(query) > MAX_QUERY_CHARS:
        raise ToolError(f"query must have from 1 to {MAX_QUERY_CHARS:,} characters.")
    k = min(k, MAX_RESULTS)
    if folder := context.corpus or _folder(context.settings):
        hits = corpus.search(folder, query, k)
    else:
        hits = (web_search.ddgs if context.settings.search == "ddgs" else web_search.serper)(query, k)
    return "\n\n".join(f"{number} - {hit}" for number, hit in enumerate(hits[:k], 1)) or "No results found."
