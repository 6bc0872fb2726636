"""Searching a folder of documents: passages ranked by BM25 in SQLite FTS5, the same on every run."""

import logging
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import normalize

from mcp_tools.backends.web_search import Hit
from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.hashes import hash_of, remembered_file_hash
from mcp_tools.core.paths import files_inside
from mcp_tools.core.shared_models import load_once, turn
from mcp_tools.core.text import well_formed
from mcp_tools.documents import read_document
from mcp_tools.documents.parts import parts

logger = logging.getLogger(__name__)

PASSAGE_CHARS = 800
_SECTION = re.compile(r"^--- (.+) ---$", re.MULTILINE)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3]+")
"""Thai, Lao, Chinese, Japanese and Korean, in which spaces do not mark off words."""
_busy = threading.Lock()


def files_in(folder: Path) -> list[Path]:
    """Without hidden files, and without links that lead out: a corpus may come with someone else's tasks."""
    found = files_inside(folder)
    return [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]


def fingerprint(folder: Path) -> str:
    """A hash of the files' names and contents, which does not depend on where the folder lies."""
    listed = []
    for path in files_in(folder):
        with suppress(OSError):  # The index leaves it out too, and says so.
            listed.append(bytes(path.relative_to(folder)) + b"\0" + bytes.fromhex(remembered_file_hash(path)))
    return hash_of(b"".join(listed))


def search(folder: Path, query: str, count: int) -> list[Hit]:
    index = _index(folder, fingerprint(folder))
    # Each term is quoted, so nothing in a query is FTS5 syntax. A quoted phrase counts beside its words.
    terms = [*re.split(r"[\s\"'’/:;!?()\0-]+", _terms(query)), *map(_terms, re.findall(r'"([^"\0]+)"', query))]
    match = " OR ".join('"' + term.replace('"', " ") + '"' for term in dict.fromkeys(terms))
    with turn(_busy):
        rows = index.execute(
            "SELECT title, text, source FROM passages WHERE passages MATCH ? ORDER BY rank, rowid LIMIT ?",
            (match, count),
        )
        return [Hit(*row) for row in rows]


@load_once
def _index(folder: Path, _fingerprint: str) -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.execute(
        "CREATE VIRTUAL TABLE passages USING fts5(terms, title UNINDEXED, text UNINDEXED, source UNINDEXED,"
        " tokenize='porter unicode61 remove_diacritics 2')"
    )
    for path in files_in(folder):
        name = bytes(path.relative_to(folder)).decode(errors="replace")
        try:
            hits = list(_passages(name, read_document(path)))
        except ToolError as error:
            logger.warning("GoogleSearch leaves out %s: %s", name, error)
            continue
        rows = ((_terms(f"{hit.title} {hit.source} {hit.text}"), hit.title, hit.text, hit.source) for hit in hits)
        index.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", rows)
    if not index.execute("SELECT 1 FROM passages").fetchone():
        raise BackendError("The folder that GoogleSearch searches has no document that can be read.")
    return index


def _passages(name: str, document: str) -> Iterator[Hit]:
    """Whole passages and no snippets, because an agent cannot open the document to read on."""
    heading = re.search(r"^# (.{1,150})$", document, re.MULTILINE)
    title = heading[1].strip() if heading else Path(name).stem
    opening, *sections = _SECTION.split(document)
    for label, text in [("", opening), *zip(sections[::2], sections[1::2], strict=True)]:
        is_table = label.startswith("Sheet: ") or name.lower().endswith((".csv", ".tsv"))
        header, latest = "", ""
        for passage, _ in parts([text.strip("\n")], PASSAGE_CHARS):
            # Rows mean little without their header.
            repeated = header if is_table or (passage.startswith("|") and latest.startswith("|")) else ""
            if passage.strip():
                yield Hit(title, repeated + passage.strip(), f"{name}, {label}" if label else name)
            headers = re.findall(r"\A.*\n" if is_table else r"(?m)^\|.*\n(?=\| ---)", passage)
            if headers and not (is_table and header):
                header = headers[-1]
            latest = passage.rstrip().rpartition("\n")[2]


def _terms(text: str) -> str:
    """With scripts that have no spaces cut into overlapping pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return " " + " ".join(run[0][start : start + 2] for start in range(max(len(run[0]) - 1, 1))) + " "

    return _UNSPACED.sub(pairs, normalize("NFKC", well_formed(text)))
