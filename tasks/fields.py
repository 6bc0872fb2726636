"""Field types that take what people type, and one-line messages for what they do not take."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, StringConstraints, ValidationError, model_validator

from tasks.errors import suggest


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        known = cls.__pydantic_fields__  # `model_fields` is a slow property.
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key {key!r}. {suggest(key, known)}")
        return given


def _as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def as_list(value: Any) -> Any:
    """One item stands for a list of one, and nothing for an empty list."""
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


Typed = Annotated[str, BeforeValidator(_as_text)]
"""Text that may have been typed without quotes, as a number is."""
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_as_text)]
Several = Annotated[tuple[Words, ...], BeforeValidator(as_list)]


def _as_aliases(value: Any) -> Any:
    if not (aliases := as_list(value)):
        raise ValueError("a group is empty")
    return aliases


Groups = Annotated[tuple[Annotated[tuple[Words, ...], BeforeValidator(_as_aliases)], ...], BeforeValidator(as_list)]
"""Things that must all be found, each with the aliases that stand for it: `[total, [EUR, euros]]`."""

_PLAINLY = {
    "missing": "is missing",
    "string_too_short": "is empty",
    "too_short": "is empty",
    "string_type": "should be text",
    "tuple_type": "should be a list",
    "model_type": "should hold keys and values",
    "dict_type": "should hold keys and values",
    "float_parsing": "should be a number, written like 1234.5",
}


def explain(error: ValueError, given: Any = None) -> str:
    """The first thing wrong, and where. An item of a list is named by its id when `given` shows one."""
    if not isinstance(error, ValidationError):
        return f"{str(error).rstrip('.')}{'' if str(error).endswith('?') else '.'}"
    first = error.errors()[0]
    place: list[str] = []
    for part in first["loc"]:
        if isinstance(part, int):
            given = given[part] if isinstance(given, list) else given
            if isinstance(given, dict) and "id" in given:
                place = [f"checkpoint {given['id']}"]
            else:
                place.append(f"item {part + 1}")
        else:
            given = given.get(part) if isinstance(given, dict) else None
            place.append(part)
    if first["type"] == "value_error":
        return ": ".join([*place, explain(first["ctx"]["error"])])
    problem = _PLAINLY.get(first["type"], first["msg"].removeprefix("Input "))
    return f"{': '.join(place) or 'it'} {'is empty' if first['input'] is None else problem}."
