"""Text, YAML and JSON files, read as people save them."""

import json
import re
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Any

import yaml
from yaml.composer import Composer

from tasks.errors import InputError, note
from tasks.text_files import file_text

MAX_DEPTH = 100
MAX_YAML_VALUES = 2_000_000

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
_TOO_MANY = f"it holds more than {MAX_YAML_VALUES:,} values"


class WrittenNumber(float):
    """A number that `str` gives back as it was typed, so that `answer: 16.80` and `id: 1.10` lose nothing."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __str__(self) -> str:
        return self.text


def read_text(path: Path) -> str:
    text, doubt = file_text(path)
    if doubt:
        note(f"{path}: {doubt}.")
    return text


def read_data(path: Path) -> Any:
    return parse_data(read_text(path), path)


def is_json(path: Path) -> bool:
    return path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def parse_data(text: str, path: Path) -> Any:
    """The value in a JSON file, the list of values in a JSON Lines file, or else the value in a YAML file.

    In YAML only plain numbers, `true`, `false` and `null` have a type: `no`, `007`, `12:30` and dates stay text.
    """
    try:
        match path.suffix.lower():
            case ".json":
                return _json(text)
            case ".jsonl" | ".ndjson":
                return [_json(line, at) for at, line in enumerate(text.split("\n")) if line.strip()]
            case _:
                return _yaml(text)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f"line {mark.line + 1}, column {mark.column + 1}: " if mark else ""
        hint = "Indent with spaces, and quote text that holds a colon or a #, or starts with a symbol."
        if re.search(r"^[ -]*(\w+:)?\xa0", text, re.MULTILINE):
            hint = "The file has a no-break space where YAML needs a plain one: replace them."
        raise InputError(f"{path}: {place}{error.problem}. {hint}") from None
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}.") from None


def as_json(value: object, indent: str = "\n") -> str:
    """`json.dumps` would turn an answer of 16.80 into 16.8, and an id of 1.10 into 1.1."""
    inner = f"{indent}  "
    if isinstance(value, dict) and value:
        pairs = (f"{inner}{as_json(str(key))}: {as_json(item, inner)}" for key, item in value.items())
        return f"{{{','.join(pairs)}{indent}}}"
    if isinstance(value, list | tuple) and value:
        return f"[{','.join(inner + as_json(item, inner) for item in value)}{indent}]"
    return str(value) if isinstance(value, WrittenNumber) else json.dumps(value, default=str)


def _json(text: str, lines_before: int = 0) -> Any:
    try:
        value = json.loads(text, parse_float=WrittenNumber, object_pairs_hook=_mapping, strict=False)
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


def _yaml(text: str) -> Any:
    if len(text) > MAX_YAML_VALUES and _has_too_many_values(text):
        raise ValueError(f"{_TOO_MANY}: split it, or save it as JSON Lines or CSV")
    values = [value for value in yaml.load_all(text, _Loader) if value is not None]
    if len(values) > 1:
        raise ValueError("it holds several YAML documents: remove the --- between them")
    return values[0] if values else None


def _has_too_many_values(text: str) -> bool:
    """Counted by the parser in C, since building that many values takes ten times as long."""
    kinds = map(type, iter(yaml.CSafeLoader(text).get_event, None))
    values = filter({yaml.ScalarEvent, yaml.MappingStartEvent, yaml.SequenceStartEvent}.__contains__, kinds)
    return next(islice(values, MAX_YAML_VALUES + 1, None), None) is not None


class _Loader(Composer, yaml.CSafeLoader):
    """PyYAML's loader with limits, our types, and no repeated keys. Its composer in C cannot be given a limit."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        Composer.__init__(self)
        self._sizes: dict[str, int] = {}
        self._values = self._depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event: Any = self.peek_event()
        if self._depth > MAX_DEPTH or (before := self._values) > MAX_YAML_VALUES:
            raise _at(event, _TOO_DEEP if self._depth > MAX_DEPTH else _TOO_MANY)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._sizes:
                raise _at(event, f"*{event.anchor} names no anchor: put quotes round text that starts with *")
            self._values += self._sizes[event.anchor]
            return super().compose_node(parent, index)
        # YAML lets an anchor be defined again, and PyYAML does not.
        self.anchors.pop(event.anchor, None)
        self._sizes.pop(event.anchor, None)
        event.tag = None
        self._depth, self._values = self._depth + 1, before + 1
        node = super().compose_node(parent, index)
        self._depth, self._sizes[event.anchor] = self._depth - 1, self._values - before
        return node

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, keys = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _at(key, "a key must be text: put quotes round text that starts with { or [")
            if key.value in keys and key.value != "<<":
                raise _at(key, f"the key {key.value!r} is given twice")
            keys.add(key.value)
            key.tag = "tag:yaml.org,2002:merge" if key.value == "<<" else self.DEFAULT_SCALAR_TAG
        return node

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        if kind is yaml.ScalarNode:
            return "plain" if implicit[0] else self.DEFAULT_SCALAR_TAG
        return self.DEFAULT_SEQUENCE_TAG if kind is yaml.SequenceNode else self.DEFAULT_MAPPING_TAG


_Loader.add_constructor("plain", lambda _, node: typed_scalar(node.value))


def typed_scalar(text: str) -> Any:
    """A plain number, a truth value or null, or else the text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]*)\.[0-9]+", text):
        return WrittenNumber(text)
    return _WORDS.get(text.lower(), text)


def _at(event: Any, problem: str) -> ValueError:
    return ValueError(f"line {event.start_mark.line + 1}: {problem}")
