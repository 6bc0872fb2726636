"""Text, YAML and JSON files, read as people save them."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from tasks.errors import InputError

MAX_BYTES = 256 * 2**20
MAX_DEPTH = 100
MAX_YAML_VALUES = 2_000_000

# UTF-32's mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


class _Decimal(float):
    """A number that `str` gives back as it was typed, so that `answer: 16.80` and `id: 1.10` lose nothing."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def read_text(path: Path) -> str:
    """The file's text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or Windows-1252."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB: split it.")
    for encoding in _encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub(r"\r+\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    raise InputError(f"{path} is not text in a known encoding: save it as UTF-8.")


def _encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    if b"\0" in data[:2]:
        return ("utf-16-be" if data[0] == 0 else "utf-16-le",)
    return ("utf-8",) if data.startswith(codecs.BOM_UTF8) else ("utf-8", "cp1252")


def read_data(path: Path) -> Any:
    """The value in a JSON file, the list of values in a JSON Lines file, or else the value in a YAML file.

    In YAML only plain numbers, `true`, `false` and `null` have a type: `no`, `007`, `12:30` and dates stay text.
    """
    text = read_text(path)
    try:
        match path.suffix.lower():
            case ".json":
                return _json(text)
            case ".jsonl" | ".ndjson":
                return [_json(line, at) for at, line in enumerate(text.split("\n")) if line.strip()]
            case _:
                return _Yaml(text).document()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        hint = "Indent with spaces, and quote text that holds a colon or starts with a symbol."
        if re.search(r"^[ -]*(\w+:)?\xa0", text, re.MULTILINE):
            hint = "The file has a no-break space where YAML needs a plain one: replace them."
        raise InputError(f"{path}: {place}{error.problem}. {hint}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}.") from None


def _json(text: str, lines_before: int = 0) -> Any:
    try:
        value = json.loads(text, parse_float=_Decimal, object_pairs_hook=_mapping, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {lines_before + error.lineno}, column {error.colno}: not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        nested = (node.values() if isinstance(node, dict) else node for node in level if isinstance(node, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise ValueError(_TOO_DEEP)
    return value


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError(f"the key {Counter(key for key, _ in pairs).most_common(1)[0][0]!r} is given twice")
    return mapping


class _Yaml:
    """Builds values from parser events: PyYAML's loaders guess types, let a repeated key win, and set no limit."""

    def __init__(self, text: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        values = [self._value(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        values = [value for value in values if value is not None]
        if len(values) > 1:
            raise ValueError("it holds several YAML documents: remove the --- between them")
        return values[0] if values else None

    def _value(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH or self._values > MAX_YAML_VALUES:
            raise _at(event, _TOO_DEEP if depth > MAX_DEPTH else f"it holds more than {MAX_YAML_VALUES:,} values")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _at(event, f"*{event.anchor} names no anchor: put quotes round text that starts with *")
            value, size = self._anchors[event.anchor]
            self._values += size
            return value
        before = self._values
        self._values += 1
        if isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, depth + 1) for child in self._children()]
        elif isinstance(event, yaml.MappingStartEvent):
            value = self._pairs(depth + 1)
        else:
            value = _typed(event.value) if event.implicit[0] else event.value
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - before
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _pairs(self, depth: int) -> dict[str, Any]:
        pairs: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise _at(key, "a key must be text: put quotes round text that starts with { or [")
            if key.value in pairs:
                raise _at(key, f"the key {key.value!r} is given twice")
            value = self._value(next(self._events), depth)
            sources = value if isinstance(value, list) else [value]
            if key.value == "<<" and all(isinstance(source, dict) for source in sources):
                merged = {name: item for source in reversed(sources) for name, item in source.items()}
            else:
                pairs[key.value] = value
        return merged | pairs


def _typed(text: str) -> Any:
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]*)\.[0-9]+", text):
        return _Decimal(text)
    return _WORDS.get(text.lower(), text)


def _at(event: Any, problem: str) -> ValueError:
    return ValueError(f"line {event.start_mark.line + 1}: {problem}")
