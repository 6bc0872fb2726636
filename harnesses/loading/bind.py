"""Gives a harness its options, each converted to the type that the function declares."""

import inspect
import json
import sys
import typing
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import PydanticSchemaGenerationError, TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from evaluation.records.conditions import Budget
from harnesses.loading.find import BUILT_IN, built_in_name, find, option_type
from harnesses.loading.functions import GivenFunction
from harnesses.loading.named_paths import paths_in
from harnesses.loading.revisions import REVISIONS
from harnesses.loading.source_hash import is_installed, source_digest, source_files
from harnesses.traits import Traits, traits_of
from harnesses.trial import Harness, Trial
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError, suggest
from tasks.spec import Spec


class MissingOption(InputError):
    """A harness has an option without a default, and it was not given."""


@dataclass(frozen=True)
class HarnessChoice:
    label: str
    spec: Spec
    """Without `as=`, the budget's options and `additions`."""
    base: Path
    """The folder that its relative paths start from."""
    budget: Budget
    functions: Mapping[str, GivenFunction] = field(default_factory=dict)
    """Harnesses that were given as Python functions, by their names in `spec`."""
    additions: Mapping[str, str] = field(default_factory=dict)
    """Its options `with.*` and `without.*`, as they were typed."""

    def bind(self) -> "BoundHarness":
        return bind(self.spec, self.base, self.functions)


@dataclass(frozen=True)
class BoundHarness:
    """A harness that is ready to run."""

    name: str
    function: Callable[..., Any]
    options: dict[str, Any]
    """Defaults included."""
    code_digest: bytes | None = None
    """Stands for the source of a function that no file holds."""
    inputs: dict[str, str] = field(default_factory=dict)

    async def __call__(self, trial: Trial) -> str:
        answer = await self.function(trial, **self.options)
        if isinstance(answer, str | int | float):
            return str(answer)
        if answer is None:
            return ""
        raise TypeError(f"{self.name} returned {type(answer).__name__}, and must return its final answer as a str")

    @property
    def built_in(self) -> bool:
        return all(harness.name in BUILT_IN for _, harness in self.nested())

    @property
    def is_confined(self) -> bool:
        """Whether it can write nowhere but in its trial's folder."""
        return self.built_in and all(harness.options.get("sandbox") != "none" for _, harness in self.nested())

    @property
    def is_users(self) -> bool:
        """Whether it is the user's own, and a file holds it."""
        return not self.code_digest and not built_in_name(self.function)

    def home(self, base: Path) -> Path:
        """The folder of the user's own code in it, or else `base`."""
        own = (each.function for _, each in self.nested() if each.is_users)
        files = (getattr(sys.modules.get(function.__module__), "__file__", None) for function in own)
        return next((Path(file).parent for file in files if file and not is_installed(Path(file))), base)

    def traits(self) -> Traits:
        traits = traits_of(self.function, self.options)
        wrapped = [value.traits() for value in self.options.values() if isinstance(value, BoundHarness)]
        for inner in wrapped:
            traits = traits.around(inner)
        # Among several harnesses, only the model's door reaches them all.
        return replace(traits, native=wrapped[0].native) if len(wrapped) == 1 else traits

    def recorded_options(self) -> dict[str, Any]:
        """The options as `run.json` holds them. Of a path they keep only the name."""
        return {key: _recorded(value) for key, value in self.options.items()}

    def sources(self) -> dict[str, str]:
        """See `HarnessEntry.sources`. Files that share a name share an entry."""
        harnesses = [harness for _, harness in self.nested()]
        digests = defaultdict[str, list[str]](list)
        for file in {file for harness in harnesses for file in harness.files()}:
            digests[file.name].append(source_digest(file))
        for name, digest in {(each.name, each.code_digest.hex()) for each in harnesses if each.code_digest}:
            digests[name].append(digest)
        for name in filter(None, (built_in_name(harness.function) for harness in harnesses)):
            digests[name] = [f"revision {REVISIONS[name]}"]
        return {name: " ".join(sorted(digests[name])) for name in sorted(digests)}

    def source_hash(self) -> str:
        return hash_of(json.dumps(self.sources()))

    @cached_property
    def identity(self) -> str:
        """Equal for two harnesses that would do the same."""
        parts = [self.name, self.recorded_options(), self.sources(), *filter(None, [self.inputs])]
        return json.dumps(parts, sort_keys=True)

    def nested(self, prefix: str = "") -> Iterator[tuple[str, "BoundHarness"]]:
        """This harness and all that it wraps, each with what stands before its options' names, such as `inner.`."""
        yield prefix, self
        for option, value in self.options.items():
            if isinstance(value, BoundHarness):
                yield from value.nested(f"{prefix}{option}.")

    def all_options(self) -> dict[str, Any]:
        """Those of wrapped harnesses included."""
        return {prefix + key: value for prefix, harness in self.nested() for key, value in harness.options.items()}

    def named_paths(self, base: Path) -> dict[str, list[Path]]:
        return {key: paths for key, value in self.all_options().items() if (paths := list(paths_in(value, base)))}

    def know_inputs(self, digests: Mapping[str, str]) -> None:
        """Take the run's digests of `named_paths` into the identities of this harness and those that it wraps."""
        for prefix, harness in self.nested():
            harness.inputs.update(
                {key.removeprefix(prefix): digest for key, digest in digests.items() if key.startswith(prefix)}
            )

    def files(self) -> set[Path]:
        """The files that its options name, and its source unless it is built in. A wrapped harness's are left out."""
        named = {value for value in self.options.values() if isinstance(value, Path) and value.is_file()}
        return named | source_files(self.function) if self.is_users else named


def bind(spec: Spec, base: Path, functions: Mapping[str, GivenFunction] = {}) -> BoundHarness:
    from_python = functions.get(spec.name)
    function = from_python.load() if from_python else find(spec.name, base)
    parameters = list(inspect.signature(function).parameters.values())[1:]
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    types = {name: option_type(function, parameter) for name, parameter in named.items()}
    options: dict[str, Any] = {}
    for key, text in spec.options.items():
        head, dot, _ = key.partition(".")
        if head in named and (not dot or types[head] == Harness):
            continue
        if not any(p.kind is p.VAR_KEYWORD for p in parameters):
            raise InputError(f"{spec.name} has no option {key}. {suggest(key, named)}")
        options[key] = text
    for name, parameter in named.items():
        given = spec.options.get(name)
        if given is None and parameter.default is parameter.empty:
            raise MissingOption(f"{spec.name} needs the option {name}: write {spec.name},{name}=...")
        inner = given or parameter.default
        if types[name] == Harness and isinstance(inner, str):
            options[name] = bind(_inner_spec(spec, name, inner), base, functions)
        else:
            options[name] = parameter.default if given is None else _convert(spec, name, types[name], base)
    name = spec.name if ".py" not in spec.name else Path(spec.name).name
    return BoundHarness(name, function, options, from_python.digest if from_python else None)


def _inner_spec(spec: Spec, option: str, inner: str) -> Spec:
    prefix = f"{option}."
    options = {key.removeprefix(prefix): text for key, text in spec.options.items() if key.startswith(prefix)}
    return Spec(inner, options)


def _convert(spec: Spec, name: str, annotation: Any, base: Path) -> Any:
    text = spec.options[name]
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(annotation)
    except PydanticSchemaGenerationError:
        raise InputError(f"{spec.name}: the option {name} has a type that cannot be written as text.") from None
    readings: list[Any] = [text]
    if text.lower() in ("none", "null") and type(None) in typing.get_args(annotation):
        readings.insert(0, None)
    with suppress(ValueError):
        readings.append(json.loads(text))
    # A list is written with literal commas: allow=a,,b.
    readings.append(text.split(","))
    problems = []
    for reading in readings:
        try:
            return _anchored(adapter.validate_python(reading), base)
        except ValidationError as error:
            problems.append(error.errors()[0]["msg"])
    raise InputError(f"{spec.name}: {name}={text} is not valid. {problems[0]}.")


def _anchored(value: Any, base: Path) -> Any:
    if isinstance(value, Path):
        return base / value.expanduser()
    return (
        type(value)(_anchored(item, base) for item in value) if type(value) in (list, tuple, set, frozenset) else value
    )


def _recorded(value: Any) -> Any:
    if isinstance(value, BoundHarness):
        return {"name": value.name, **value.recorded_options()}
    if isinstance(value, Path):
        return value.name
    if isinstance(value, set | frozenset):
        return sorted(map(_recorded, value), key=str)
    if isinstance(value, list | tuple):
        return [_recorded(item) for item in value]
    return to_jsonable_python(value, fallback=lambda other: type(other).__name__)
