"""The text of a file, and whether its encoding can be trusted."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mcp_tools.core.text import CODE_PAGES, UNICODE, detect_encoding
from tasks.errors import InputError, note

MAX_BYTES = 256 * 2**20

# With a second Latin code page in the list, short Western files are taken for it.
_CODE_PAGES = ("cp1252", "cp932", "gb18030", "cp949", "big5hkscs")
_SIBLINGS = ("cp1250", "cp1254")
_RIVALS = (*CODE_PAGES, *_SIBLINGS, "cp1257", "cp1258", "cp874", "mac-roman", "cp850")
_MARGIN = 1.05
_SAMPLE_LINES = 2000


class FileText(NamedTuple):
    text: str
    """With `\\n` line ends."""
    doubt: str | None = None
    """Set when another code page is as likely as the one in which it was read."""


def check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB: split it.")


def file_text(path: Path, encoding: str | None = None) -> FileText:
    """A note names the encoding of a file that is not Unicode, unless it is given."""
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    check_size(path, len(data))  # A pipe has no size until it is read.
    used = encoding or _guess(data)
    try:
        text = data.decode(used)
    except LookupError:
        raise InputError(f"{path}: there is no encoding named {used}. Windows has cp1250 to cp1258.") from None
    except UnicodeError:
        raise InputError(f"{path} is not text in {encoding or 'a known encoding'}: save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not text: it holds NUL characters. Save it as UTF-8, without them.")
    doubt = None
    if not encoding and used not in UNICODE and not (doubt := _doubt(data, used)):
        note(f"{path} is not Unicode, and was read as {used}. If that is wrong, save it as UTF-8.")
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return FileText(re.sub(r"\r+\n|\r", "\n", text) if "\r" in text else text, doubt)


def _guess(data: bytes) -> str:
    found = detect_encoding(data, (*_CODE_PAGES, "cp1251"))
    # chardet takes a lone è or à for a Russian word, and a Western task file must keep its meaning.
    if found == "cp1251" and not re.search(rb"[\xc0-\xff]{3}", data):
        found = detect_encoding(data, _CODE_PAGES)
    return found or "utf-8"


def _doubt(data: bytes, used: str) -> str | None:
    """A rival gives other letters and fits the text better, or is a sibling of cp1252 that fits as well."""
    import chardet

    lines = [line for line in data.splitlines() if not line.isascii()]
    sample = b"\n".join(lines[:_SAMPLE_LINES])
    ranked = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_RIVALS, compat_names=False)
    fit = {found["encoding"]: found["confidence"] for found in ranked if found["encoding"]}
    own = fit.get(used, 0)
    for rival in (name for name in fit if fit[name] > own * _MARGIN or (name in _SIBLINGS and fit[name] >= own)):
        with suppress(UnicodeError):
            words = zip(*(re.split(r"[ \n,;\t]", sample.decode(name)) for name in (used, rival)), strict=False)
            if differing := next((pair for pair in words if pair[0] != pair[1]), None):
                return (
                    f"the file is not Unicode, and its encoding is in doubt: {differing[0][:30]!r} in {used} is "
                    f"{differing[1][:30]!r} in {rival}. Save it as UTF-8, or add ,encoding=NAME to --tasks"
                )
    return None
