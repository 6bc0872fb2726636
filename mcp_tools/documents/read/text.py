"""Plain text, in whatever encoding it was saved."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from mcp_tools.core.errors import ToolError

_SAMPLE = 1 << 16
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # Before UTF-16, whose mark it begins with.
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_LEGACY = ["cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5", "euc_jp", "koi8_r"]


def read(path: Path) -> Iterator[str]:
    with path.open(encoding=encoding_of(path), errors="replace") as file:
        while piece := file.read(_SAMPLE):
            yield piece


def encoding_of(path: Path) -> str:
    data = path.read_bytes()
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:_SAMPLE]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 16 + 10 * min(even, odd):
        encoding = "utf-16-be" if even > odd else "utf-16-le"
        _refuse_binary(path, head.decode(encoding, "replace"))
        return encoding
    _refuse_binary(path, head.decode("latin-1"))
    try:
        data.decode()
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        return _guess(data[max(start - _SAMPLE, 0) : error.start + _SAMPLE])
    return "utf-8"


def _refuse_binary(path: Path, head: str) -> None:
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > len(head) / 100:
        raise ToolError(f"{path.name} is not a text file or a document.")


def _guess(sample: bytes) -> str:
    as_utf8 = sample.decode(errors="replace")
    if as_utf8.count("\ufffd") * 2 < len(re.findall(r"[^\x00-\x7f]", as_utf8)) / 2:
        return "utf-8"  # With a few damaged bytes.
    # Western text has its accents one or two at a time, and a detector often mistakes a short sample of it.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(len(run) for run in runs if len(run) > 2) * 3 < sum(map(len, runs)):
        return "cp1252"
    from charset_normalizer import from_bytes

    best = from_bytes(sample.rpartition(b"\n")[0] or sample, cp_isolation=_LEGACY).best()
    return best.encoding if best else "cp1252"
