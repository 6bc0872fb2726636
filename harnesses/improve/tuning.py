"""The options that `--tune` names, and the harness with other values for them."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from harnesses.execution.additions import NONE, Additions, is_addition
from harnesses.loading.bind import HarnessChoice
from harnesses.loading.find import option_type
from harnesses.study.arms import with_option
from mcp_tools.core.text import comma_separated
from mcp_tools.core.writing import write_whole
from tasks.errors import InputError, suggest
from tasks.spec import Spec
from tasks.text_files import file_text

INSTRUCTIONS = "with.instructions"


@dataclass(frozen=True)
class Tunable:
    key: str
    original: str
    values: tuple[str, ...] = ()
    """Empty for a text, which the proposer writes."""
    in_file: bool = False
    """Whether the option names a file that holds the text."""


def tunables(choice: HarnessChoice, named: Sequence[str]) -> dict[str, Tunable]:
    options = {
        prefix + name: (harness.options[name], option_type(harness.function, parameter))
        for prefix, harness in choice.bind().nested()
        for name, parameter in inspect.signature(harness.function).parameters.items()
        if name in harness.options
    }
    found = {}
    for text in named or [INSTRUCTIONS]:
        key, has_values, listed = text.partition("=")
        key, values = key.strip().replace("-", "_"), tuple(comma_separated(listed)) if has_values else ()
        if key not in options and not is_addition(key):
            known = [*options, INSTRUCTIONS]
            raise InputError(f"--tune {key}: {choice.spec.name} has no such option. {suggest(key, known)}")
        for value in values:
            varied = with_option(choice, key, value)
            varied.bind()
            Additions.read(varied.additions, varied.base)
        if values:
            now = _typed(options[key][0]) if key in options else choice.additions.get(key, NONE)
            found[key] = Tunable(key, now, values)
        elif key == INSTRUCTIONS:
            found[key] = Tunable(key, Additions.read(choice.additions, choice.base).instructions, in_file=True)
        else:
            found[key] = _by_type(key, *options.get(key, (None, None)))
    return found


def _by_type(key: str, value: Any, annotation: Any) -> Tunable:
    kinds = list(_alternatives(annotation))
    if str in kinds:
        return Tunable(key, (value or "").strip())
    if Path in kinds and (value is None or Path(value).is_file()):
        return Tunable(key, file_text(Path(value)).text.strip() if value else "", in_file=True)
    if any(not _values(kind) for kind in kinds):
        raise InputError(f"--tune {key}: it is no switch, choice or text. List its values, as in --tune {key}=A,B,C.")
    return Tunable(key, _typed(value), tuple(_typed(each) for kind in kinds for each in _values(kind)))


def _alternatives(annotation: Any) -> Iterator[Any]:
    if get_origin(annotation) is Annotated:
        yield from _alternatives(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for each in get_args(annotation):
            yield from _alternatives(each)
    else:
        yield annotation


def _values(kind: Any) -> Sequence[Any]:
    if get_origin(kind) is Literal:
        return get_args(kind)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return list(kind)
    return (True, False) if kind is bool else (None,) if kind is NoneType else ()


def _typed(value: Any) -> str:
    value = value.value if isinstance(value, Enum) else value
    return str(value).lower() if value is None or isinstance(value, bool) else str(value)


def as_options(options: Mapping[str, str], tuned: Mapping[str, Tunable], folder: Path) -> dict[str, str]:
    """The values as they are typed. A text whose option names a file is written to one in `folder`."""
    typed = dict(options)
    for key in (key for key in options if tuned[key].in_file):
        folder.mkdir(parents=True, exist_ok=True)
        write_whole(path := folder.absolute() / f"{key.removeprefix('with.')}.md", options[key] + "\n")
        typed[key] = str(path)
    return typed


def changed(harness: Any, options: Mapping[str, str | None]) -> Any:
    """A harness in any form that `compare` takes, with these options. None takes one away."""
    if isinstance(harness, str):
        spec = Spec.parse(harness)
        merged = {**spec.options, **options}
        return str(Spec(spec.name, {key: value for key, value in merged.items() if value is not None}))
    given = harness if isinstance(harness, Mapping) else {"name": harness}
    kept = {key: value for key, value in given.items() if key.replace("-", "_") not in options}
    return kept | {key: value for key, value in options.items() if value is not None}
