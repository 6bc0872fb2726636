"""While a Python harness runs, the files that hold expected answers do not open.

This stops a harness's own file tool from handing them to the model. It is no sandbox: Python reports only what is
opened through it, and which commands it starts.
"""

import errno
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from evaluation.records.events import EVENTS
from evaluation.records.folder import CHECKPOINTS, MANIFEST

MAY_READ_ANSWERS = ContextVar("may_read_answers", default=False)
"""True in the framework's own tasks, which start servers and, under `--debug`, score. A harness's threads lack it."""

_BESIDE = {"report.html": MANIFEST, CHECKPOINTS: EVENTS, "task.json": "contents.json"}
"""The product's own files that hold answers, of any run or generated task, each with a neighbour that marks it."""
_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s'"<>|;&()=]+)""")

_closed: list[Path] = []
_listen_once = cache(sys.addaudithook)


@contextmanager
def closed(files: Iterable[Path]) -> Iterator[None]:
    _listen_once(_audit)
    _closed.extend(files := list(files))
    try:
        yield
    finally:
        for file in files:
            _closed.remove(file)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "subprocess.Popen", "os.system") or not _closed or MAY_READ_ANSWERS.get():
        return
    if event == "open":
        paths = [] if isinstance(arguments[0], int) else [os.fsdecode(arguments[0])]
    elif event == "os.system":
        paths = _named_in(arguments, "")
    else:
        paths = _named_in(arguments[1], os.fsdecode(arguments[2] or ""))
    for path in filter(_holds_answers, paths):
        raise PermissionError(errno.EACCES, "It holds expected answers, so a harness cannot open it", path)


def _named_in(command: Iterable[str | bytes | Path], folder: str) -> list[str]:
    """The paths that a command's arguments may be, those inside a shell's command line too."""
    arguments = list(map(os.fsdecode, command))
    words = ("".join(found) for argument in arguments for found in _WORD.findall(argument))
    return [str(Path(folder, word)) for word in {*arguments, *words}]


def _holds_answers(path: str) -> bool:
    with suppress(OSError, ValueError):
        found = (file := Path(path)).stat()
        if file.name in _BESIDE and file.with_name(_BESIDE[file.name]).exists():
            return True
        for other in _closed:
            # By what the file is and not by its name, so that no link or other spelling opens it.
            with suppress(OSError):
                if os.path.samestat(found, other.stat()):
                    return True
    return False
