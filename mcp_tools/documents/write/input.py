"""A generator's text, made fit to write."""

import json
import re
from typing import Any

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    return _NOT_IN_XML.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))


def unwrapped(text: str, languages: str) -> str:
    """The inside of a code fence that wraps the whole text. `languages` is a pattern for the fence's label."""
    fence = re.fullmatch(rf"```(?:{languages})[ \t]*\r?\n(.*)```", text.strip(), re.DOTALL | re.IGNORECASE)
    return fence[1] if fence else text


def text_of(value: Any) -> str:
    if value is None:
        return ""
    return printable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
