"""A script that prints an Office file to PDF. It runs confined, and may import only the standard library.

It calls LibreOfficeKit, the C interface of LibreOffice, because the `soffice` command insists on a socket in /tmp.
Documents that are opened this way never run their macros.
"""

import json
import os
import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, c_char_p, c_int, c_void_p, cast
from pathlib import Path
from typing import Any

# Places in the tables of methods in LibreOfficeKit.h, which only ever grow at the end.
_DOCUMENT_LOAD, _SAVE_AS = 2, 2
# Hidden slides are drawn, so that a picture has the number of its slide.
_OPTIONS = {"ExportHiddenSlides": {"type": "boolean", "value": "true"}}


def main(program: Path, _folder: Path, source: Path, out: Path) -> str | None:
    """What went wrong, if anything."""
    os.environ["TMPDIR"] = str(Path(os.environ["TMPDIR"]).absolute())
    merged = program.with_name("libmergedlo.so")
    start = CDLL(str(merged if merged.exists() else program.with_name("libsofficeapp.so"))).libreofficekit_hook_2
    start.restype = c_void_p
    if not (office := start(bytes(program.parent), (Path.home() / "profile").as_uri().encode())):
        return "LibreOfficeKit failed"
    print("started", flush=True)
    if not (document := _call(office, _DOCUMENT_LOAD, c_void_p, source.as_uri())):
        return "it does not open"
    if not _call(document, _SAVE_AS, c_int, (out / "pages.pdf").as_uri(), "pdf", json.dumps(_OPTIONS)):
        return "it opens, but has nothing that can be printed"
    return None


def _call(instance: int, place: int, result: Any, *arguments: str) -> Any:
    methods = cast(instance, POINTER(POINTER(c_void_p)))[0]
    method = CFUNCTYPE(result, c_void_p, *[c_char_p] * len(arguments))(methods[place])
    return method(instance, *(argument.encode() for argument in arguments))


if __name__ == "__main__":
    if failure := main(*map(Path, sys.argv[1:])):
        print(failure, file=sys.stderr, flush=True)
    os._exit(bool(failure))  # LibreOffice's threads can hang or crash in an ordinary exit.
