"""The scripts and programs that a server's command names. Its data files change as it works, and are left out."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mcp_tools.core.hashes import hash_of
from mcp_tools.server.user.address import Address

_SCRIPTS = {".py", ".pyz", ".js", ".mjs", ".cjs", ".ts", ".mts", ".sh", ".rb", ".pl", ".php", ".lua", ".go", ".jar"}
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")
# These belong to the machine, and differ between two that run the same server.
_RUNNERS = re.compile(
    r"(python|pypy|ruby|perl|php)[\d.]*|(ba|da|z)?sh|node|npx|npm|deno|bunx?|uvx?|pipx|java|docker|env"
)


def source_hashes(address: Address) -> list[str]:
    """Such as `shop.py 3fa1b2c4d5e6`, in the command's order. Where a file lies does not count."""
    return [f"{path.name} {_digest(path)}" for path in dict.fromkeys(_sources(address))]


def _sources(address: Address) -> Iterator[Path]:
    cwd, words = Path(address.cwd or "."), [address.command, *_words(address.args)]
    # As in `uv --directory shop run server.py`.
    folders = [cwd, *(cwd / word for word in words if word and os.path.isdir(cwd / word))]  # noqa: PTH112
    folders += [cwd / entry for entry in address.env.get("PYTHONPATH", "").split(os.pathsep)]
    for before, word in zip([None, *words], words, strict=False):
        if _RUNNERS.fullmatch(Path(word).name):
            continue
        candidates = [folder / word for folder in folders]
        if before is None and (program := shutil.which(word, path=address.env.get("PATH"))):
            candidates.insert(int(os.sep in word), Path(program))
        elif before == "-m":
            module = word.replace(".", os.sep)
            candidates = [folder / name for folder in folders for name in (f"{module}.py", f"{module}/__main__.py")]
        run_by_name = before is not None and _RUNNERS.fullmatch(Path(before).name) and not Path(word).suffix
        yield from [path for path in candidates if _is_code(path, whatever_it_holds=bool(run_by_name))][:1]


def _words(arguments: list[str]) -> Iterator[str]:
    for before, argument in zip(["", *arguments], arguments, strict=False):
        yield argument.partition("=")[2] if argument.startswith("-") and "=" in argument else argument
        if before == "-c":
            with suppress(ValueError):
                yield from shlex.split(argument)


def _is_code(path: Path, whatever_it_holds: bool) -> bool:
    with suppress(OSError, ValueError):  # An argument need not be a possible path.
        if path.is_file():
            with path.open("rb") as file:
                return whatever_it_holds or path.suffix in _SCRIPTS or file.read(4).startswith(_PROGRAM_STARTS)
    return False


def _digest(path: Path) -> str:
    # An installer writes the path of its environment into a script's first line.
    return hash_of(re.sub(rb"\A#!.*", b"", path.read_bytes()))[:12]
