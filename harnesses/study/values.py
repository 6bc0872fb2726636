"""Checks the values of settings. Each becomes text first, so flags, YAML and Python take and refuse the same."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from mcp_tools.core.flags import Settings, dashed
from tasks.errors import InputError, suggest
from tasks.spec import Spec

Checked = TypeVar("Checked", bound=Settings)

_SYNONYMS = {"harnesses": "harness", "models": "model", "from": "from_"}


def checked(settings: type[Checked], values: Mapping[Any, Any], where: str = "--") -> Checked:
    """None leaves a setting at its default. An error names the setting after `where`."""
    flags, given = settings.flags(), dict[str, Any]()
    for key, value in values.items():
        if (name := _SYNONYMS.get(key, str(key).replace("-", "_"))) not in flags:
            raise InputError(f"{where}{key}: there is no such setting. {suggest(str(key), map(dashed, flags))}")
        if name in given:
            raise InputError(f"{where}{dashed(name)} is given twice.")
        try:
            if value is None or value == []:
                given[name] = None
            elif flags[name].takes_several:
                given[name] = [item if name == "harness" else _text(item) for item in _several(value)]
            elif isinstance(value, Mapping) and "=" in (flags[name].usage.metavar or ""):
                given[name] = ",".join(f"{part}={item}" for part, item in value.items())
            else:
                given[name] = _text(value)
        except ValueError as error:
            raise InputError(f"{where}{dashed(name)}: {error}.") from None
    try:
        return settings.from_flags(given)
    except ValidationError as error:
        first = error.errors()[0]
        name = next(step for step in reversed(first["loc"]) if step in flags)
        problem = first["msg"].removeprefix("Value error, ").partition(", unable")[0]
        problem = problem.replace("Input should be", "expected").replace("Field required", "it must be given")
        shown = f", not {first['input']}" if first["type"] not in ("missing", "value_error") else ""
        raise InputError(f"{where}{dashed(str(name))}: {problem}{shown}.") from None


def checked_flags(settings: type[Checked], arguments: object) -> Checked:
    """For a command that has other arguments too."""
    return checked(settings, {name: getattr(arguments, name) for name in settings.flags()})


def as_typed(settings: Settings) -> dict[str, tuple[str, ...]]:
    """The flags that were given, each with its values as they would be typed. A switch has none."""
    typed = {}
    for name, value in settings.flag_values(only_given=True):
        if not isinstance(value, bool):
            typed[dashed(name)] = tuple(map(_typed, _several(value)))
        elif value or settings.flags()[name].field.default:
            typed[dashed(name if value else f"no_{name}")] = ()
    return typed


def as_harness(value: Any) -> Any:
    if isinstance(value, Mapping):
        spec_of(value)
    return value if callable(value) or isinstance(value, Mapping) else _text(value)


def spec_of(mapping: Mapping[str, Any], name_of: Callable[[Any], str] = str) -> Spec:
    """`{name: feedback, inner: {name: react, turns: 2}}` is `feedback,inner=react,inner.turns=2`."""
    if "name" not in mapping:
        raise ValueError("a mapping needs a name, as in {name: react, protocol: text}")

    def flat(nested: Mapping[str, Any], prefix: str) -> dict[str, str]:
        options: dict[str, str] = {}
        for key, value in nested.items():
            if isinstance(value, Mapping):
                options |= flat(value, f"{prefix}{key}.")
            else:
                texts = map(name_of if callable(value) else _text, _several(value))
                options[f"{prefix}{key}".removesuffix(".name")] = ",".join(texts) if value is not None else "None"
        return options

    options = flat(mapping, "")
    return Spec(options.pop("name"), options)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        if len(value) != 1:
            raise ValueError("expected one value")
        return _text(value[0])
    if isinstance(value, Mapping):
        return str(spec_of(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _several(value: Any) -> list[Any]:
    return [item for item in value if item is not None] if isinstance(value, list | tuple | range) else [value]


def _typed(value: Any) -> str:
    if isinstance(value, Mapping):
        return str(spec_of(value, _typed))
    return getattr(getattr(value, "func", value), "__name__", "function") if callable(value) else str(value)
