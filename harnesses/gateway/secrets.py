"""Keeps keys out of text that is printed or written to a run folder."""

import os
import re

from mcp_tools.core import keys

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(r"(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD)S?(_|$)", re.IGNORECASE)
_SHORTEST = 8  # A shorter value is a flag or a placeholder, and hiding it would garble ordinary words.
_IN_TEXT = re.compile(
    r"(?P<keep>://)[^/\s]+(?=@)"
    r"|(?P<query>[?&][\w-]*(?:key|token|secret|password|sig|signature)=)[^&\s'\"]+"
    r"|(?P<scheme>\bBearer )[\w.~+/=-]{16,}"
    r"|\bsk-[\w*-]{16,}",
    re.IGNORECASE,
)
_key_variables: set[str] = set()


def guard(variable: str) -> None:
    """Have `scrub` hide this environment variable's value, whatever the variable is called."""
    _key_variables.add(variable)


def scrub(text: str) -> str:
    """The text less the environment's keys, credentials in URLs, and what has the look of a key."""
    names = (name for name in os.environ if name in _key_variables or _SECRET_NAME.search(name))
    for value in sorted(map(keys.key, [*names, *keys.withheld]), key=len, reverse=True):
        if len(value) >= _SHORTEST:
            text = text.replace(value, HIDDEN)
    return _IN_TEXT.sub(lambda found: (found["keep"] or found["query"] or found["scheme"] or "") + HIDDEN, text)
