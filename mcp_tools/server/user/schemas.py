"""Checks values against a server's JSON Schemas, and mends arguments that a model sent in another form."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from operator import getitem
from typing import Any

from jsonschema import ValidationError, exceptions, validators
from referencing import Registry

from mcp_tools.core.arguments import unfenced

_LEFT_OUT = object()
_MOST_ROUNDS = 10


class Schema:
    """A JSON Schema. If the schema itself is faulty, every value passes, and the server does the checking."""

    def __init__(self, schema: dict[str, Any]) -> None:
        kind: Any = validators.extend(validators.validator_for(schema), {"pattern": _pattern})  # type: ignore[no-untyped-call]
        # An empty registry, so that no `$ref` is fetched.
        self._validator = kind(schema, registry=Registry())

    def problem(self, value: object) -> str | None:
        if error := exceptions.best_match(self._errors(value)):
            return ": ".join(map(str, [*error.absolute_path, error.message]))
        return None

    def mended(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """The arguments, with each value that the schema refuses converted to a form that it takes, if there is one."""
        arguments, changed = deepcopy(arguments), set[tuple[str | int, ...]]()
        for _ in range(_MOST_ROUNDS):
            changes = {
                path: value
                for error in _with_causes(self._errors(arguments))
                if (path := tuple(error.absolute_path)) and path not in changed
                for value in self._as_meant(error)
            }
            if not changes:
                break
            # From the inside out, since mending an item may be all that its list needs.
            depth = max(map(len, changes))
            for path in (path for path in changes if len(path) == depth):
                holder: Any = reduce(getitem, path[:-1], arguments)  # type: ignore[arg-type]
                if changes[path] is _LEFT_OUT:
                    del holder[path[-1]]
                else:
                    holder[path[-1]] = changes[path]
                changed.add(path)
        return arguments

    def _errors(self, value: object) -> list[ValidationError]:
        try:
            return list(self._validator.iter_errors(value))
        except Exception:
            return []

    def _as_meant(self, error: ValidationError) -> list[object]:
        """The value that was meant, if there is one."""
        value, wanted = error.instance, error.validator_value
        if value in (None, "") and isinstance(error.absolute_path[-1], str):
            return [_LEFT_OUT]
        if error.validator == "type":
            kinds: Any = [wanted] if isinstance(wanted, str) else wanted
            return [form for form in _forms(value) if any(self._validator.is_type(form, kind) for kind in kinds)][:1]
        if error.validator in ("enum", "const"):
            choices: Any = wanted if error.validator == "enum" else [wanted]
            return [form for form in _forms(value) if form in choices][:1]
        return []


def _forms(value: object) -> Iterator[object]:
    if isinstance(value, str):
        for text in (unfenced(value), value.lower() if len(value) <= len("False") else ""):
            with suppress(ValueError, RecursionError):
                parsed = json.loads(text, strict=False)
                json.dumps(parsed, allow_nan=False)
                yield parsed
    elif value is not None:
        yield json.dumps(value, ensure_ascii=False)


def _with_causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    for error in errors:
        yield error
        yield from _with_causes(error.context or ())


def _pattern(_validator: object, pattern: str, value: object, _schema: object) -> Iterator[ValidationError]:
    with suppress(re.error):  # JSON Schema has JavaScript's patterns, and Python lacks some, such as \p{L}.
        if isinstance(value, str) and not re.search(pattern, value):
            yield ValidationError(f"{value!r} does not match {pattern!r}")
