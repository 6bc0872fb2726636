"""Keeps keys and passwords out of all that is printed or written to a run folder.

What is scored or replayed loses only values that are surely secret, since hiding any other would change a result.
Messages and settings also lose whatever has the look or the place of one.
"""

import json
import mmap
import os
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mcp_tools.core import keys
from mcp_tools.core.writing import write_whole

HIDDEN = "[hidden]"

_PASSWORD_NAME = re.compile(r"pass(word|wd|phrase)$", re.IGNORECASE)
_KEY_NAME = re.compile(r"((api|access|secret|private)[_-]?key|token|secret|authorization|[_-]pwd)$", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(
    r"(^|[_.-])(p|pass|pwd|auth|((api)?key|token|secret|password|credential)s?)([_.-]|$)(?!(env|file|path|url)$)",
    re.IGNORECASE,
)
_PLAIN = re.compile(r"[\d.]+|[A-Z]?[a-z]{1,11}|<.*>|\$[A-Z{].*")
"""A number, a word or a placeholder. Ordinary text would be garbled if it were hidden everywhere."""
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.~+/=-]{16,}")

_ARGUMENT = re.compile(
    r"(?<![\w.-])(?:--?(?P<flag>\w[\w.-]*)\s+(?!-)|(?P<name>[\w.-]+)(?:=|\"?: *)(?:(?:Bearer|Basic) )?)"
    r"(?=(?P<value>\"[^\"]*\"|'[^']*'|(?:,,|,(?![\w.-]+=)|[^\s,'\"])+))"
)
"""`--name value`, `name=value` or `Name: value`. A comma ends the value where an option of a harness follows."""
_ASSIGNED = r"""(?<![\w.-])(?P<name>[\w.-]+)["']? *[:=] *(?P<quote>["']{})(?P<value>[^\s"']+)(?P=quote)"""
_LOOKS_SECRET = re.compile(
    r"(?P<keep>://)[^/\s]+(?=@)"
    r"|(?P<query>[?&][\w-]*(?:key|token|secret|password|sig|signature)=)[^&\s'\"]+"
    r"|(?P<scheme>\bBearer )[\w.~+/=-]{16,}"
    r"|\bsk-[\w*-]{16,}",
    re.IGNORECASE,
)
# Each begins with a literal, which makes the search of a long tool result quick.
_SURELY_SECRET = (
    re.compile(r"(sk-(?<![\w-]sk-)(?=[\w-]*\d)[\w-]{16,})"),
    re.compile(r"://[^/\s:@]*:([^/\s\"']+)@"),
    re.compile(r"Bearer ([\w.~+/=-]{16,})"),
    re.compile(r"=(?i:(?<=api_key=)|(?<=apikey=)|(?<=secret=)|(?<=password=)|(?<=access_token=))([\w.~+/%-]{16,})"),
)

_key_variables: set[str] = set()
passwords: set[str] = set()
"""Those that this process has been told of, beside the ones in its environment."""


def guard(variable: str) -> None:
    """Hide this environment variable's value, whatever the variable is called."""
    _key_variables.add(variable)


def guard_passwords(settings: object, name: str = "") -> None:
    """Hide the passwords of a command line, or of options at any depth, wherever else they turn up."""
    for inner_name, value in _named(settings, name):
        guard_passwords(value, inner_name)
    if isinstance(settings, str):
        if _is_secret(name, settings):
            passwords.add(re.sub(r"^(Bearer|Basic) ", "", settings))
        passwords.update(settings[start:end] for start, end in _password_spans(settings))
        passwords.update(value for pattern in _SURELY_SECRET for value in pattern.findall(settings))


def hide_passwords(settings: Any, name: str = "") -> Any:
    """A command line, or options at any depth, less the values that their names or their look mark as secret."""
    if isinstance(settings, Mapping | list | tuple):
        hidden = [hide_passwords(value, inner_name) for inner_name, value in _named(settings, name)]
        return dict(zip(settings, hidden, strict=True)) if isinstance(settings, Mapping) else type(settings)(hidden)
    if isinstance(settings, str | int) and _is_secret(name, str(settings)):
        return HIDDEN
    if not isinstance(settings, str):
        return settings
    text = scrub(settings)
    for start, end in reversed(_password_spans(text)):
        text = text[:start] + HIDDEN + text[end:]
    return text


def scrub(text: str) -> str:
    """A message less the known secrets, credentials in URLs, and what has the look of a key."""
    text = Secrets().hide(text)
    return _LOOKS_SECRET.sub(lambda found: (found["keep"] or found["query"] or found["scheme"] or "") + HIDDEN, text)


def hide_assigned(text: str, *, in_code: bool) -> str:
    """A file less the keys and passwords that it gives to their names. In code, a value without quotes is no value."""

    def hidden(found: re.Match[str]) -> str:
        name, value = found["name"], found["value"]
        is_password = _PASSWORD_NAME.search(name) and re.search(r"\d", value) and not _is_plain(value)
        is_secret = is_password or (_KEY_NAME.search(name) and _RANDOM.fullmatch(value) and not _is_plain(value))
        return f"{text[found.start() : found.start('value')]}{HIDDEN}{found['quote']}" if is_secret else found[0]

    return re.sub(_ASSIGNED.format("" if in_code else "?"), hidden, text)


class Secrets:
    """The values that are known to be secret: the environment's keys, the run's passwords, and those it learns."""

    def __init__(self) -> None:
        names = [name for name in os.environ if name in _key_variables or _may_be_secret(name)]
        named = (keys.key(name) for name in names if name in _key_variables or _is_secret(name, keys.key(name)))
        self._spellings: dict[str, str] = {}
        self._add([*named, *map(keys.key, keys.withheld), *passwords])

    def learn(self, result: str, told: str) -> None:
        """Take in the keys that a tool's result shows. One that the agent was `told`, or made up, is no secret."""
        self._add(value for pattern in _SURELY_SECRET for value in pattern.findall(result) if value not in told)

    def within(self, text: str) -> set[str]:
        return {value for spelling, value in self._spellings.items() if spelling in text}

    def hide(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, HIDDEN)
        return text

    def hide_in(self, arguments: object) -> object:
        if self._spellings and self.within(text := json.dumps(arguments, ensure_ascii=False, default=repr)):
            return json.loads(self.hide(text))
        return arguments

    def hide_in_files(self, files: Iterable[Path]) -> None:
        """Each file keeps its length, and so a binary one its offsets."""
        for file in files if self._spellings else ():
            if file.stat().st_size:
                with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as content:
                    found = [secret for secret in map(os.fsencode, self._spellings) if content.find(secret) >= 0]
                for secret in found:
                    # A new file, since this one may be a hard link to one of the user's.
                    write_whole(file, file.read_bytes().replace(secret, HIDDEN.encode().ljust(len(secret), b"*")))

    def _add(self, values: Iterable[str]) -> None:
        if new := {spelling: value for value in values for spelling in _spellings(value)}:
            self._spellings = dict(sorted((self._spellings | new).items(), key=lambda item: -len(item[0])))


@lru_cache(maxsize=256)
def _spellings(value: str) -> tuple[str, ...]:
    """As it is, in a URL, in JSON, and in the JSON of a call's arguments within a trace's."""
    if _is_plain(value):
        return ()
    in_json = json.dumps(value, ensure_ascii=False)[1:-1]
    return value, quote(value, safe="", errors="replace"), in_json, json.dumps(in_json, ensure_ascii=False)[1:-1]


def _is_plain(value: str) -> bool:
    is_path = value.startswith(("/", "~/", "./")) and os.path.lexists(os.path.expanduser(value))  # noqa: PTH111
    return len(value) < len(HIDDEN) or value == HIDDEN or is_path or bool(_PLAIN.fullmatch(value))


@lru_cache(maxsize=1024)
def _may_be_secret(name: str) -> bool:
    return any(pattern.search(name) for pattern in (_PASSWORD_NAME, _KEY_NAME, _DOUBTFUL_NAME))


def _is_secret(name: str, value: str) -> bool:
    """The vaguer the name, the more the value must look like a key: `sort_key=due_date` is a setting."""
    if _PASSWORD_NAME.search(name):
        return value.lower() not in ("", "true", "false")
    if _is_plain(value):
        return False
    return bool(_KEY_NAME.search(name) or (_DOUBTFUL_NAME.search(name) and _RANDOM.fullmatch(value)))


def _named(settings: object, name: str) -> list[tuple[str, object]]:
    """The parts of a mapping or a list, each with its key, or with the flag that stands before it."""
    if isinstance(settings, Mapping):
        return [(str(key), value) for key, value in settings.items()]
    items = list(settings) if isinstance(settings, list | tuple) else []
    return [
        (str(before).lstrip("-") if re.fullmatch(r"--?[\w-]+", str(before)) and str(item)[:1] != "-" else name, item)
        for before, item in pairwise(["", *items])
    ]


def _password_spans(line: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for found in _ARGUMENT.finditer(line):
        start, end = found.span("value")
        quoted = found["value"][0] in "'\"" and found["value"][0] == found["value"][-1] and end - start > 1
        start, end = start + quoted, end - quoted
        is_new = not line.startswith(HIDDEN, start) and (not spans or start >= spans[-1][1])
        if is_new and _is_secret(found["flag"] or found["name"], line[start:end]):
            spans.append((start, end))
    return spans
