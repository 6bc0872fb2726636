"""Settings that declare their own flags. A field made with `flag` is a flag, a key of a config file and a keyword."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field
from pydantic.fields import FieldInfo

Stored = TypeVar("Stored", bound="Settings")


@dataclass(frozen=True)
class _Usage:
    metavar: str | None
    group: str | None
    in_a_row: bool


def flag(
    default: Any,
    help: str,
    metavar: str | None = None,
    *,
    group: str | None = None,
    in_a_row: bool = False,
    **bounds: Any,
) -> Any:
    """`group` is its heading in `--help`, if not the model's title. `in_a_row` takes several values after one flag."""
    field = Field(default, description=help, **bounds)
    field.metadata.append(_Usage(metavar, group, in_a_row))
    return field


class Flag(NamedTuple):
    path: tuple[str, ...]
    """The names of the fields that lead to it, through nested settings."""
    field: FieldInfo
    usage: _Usage
    group: str

    @property
    def takes_several(self) -> bool:
        return get_origin(self.field.annotation) is tuple


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        """Those of nested settings too, in one flat table."""
        found: dict[str, Flag] = {}
        for name, field in cls.model_fields.items():
            if isinstance(field.default, Settings):
                found |= {key: each._replace(path=(name, *each.path)) for key, each in field.default.flags().items()}
            elif usage := next((each for each in field.metadata if isinstance(each, _Usage)), None):
                found[name] = Flag((name,), field, usage, usage.group or cls.model_config.get("title") or "flags")
        return found

    @classmethod
    def from_flags(cls, values: dict[str, Any]) -> Self:
        """Values that are None, or that are no flag of this model, are passed over. Raises ValidationError."""
        nested: dict[str, Any] = {}
        for name, each in cls.flags().items():
            if values.get(name) is not None:
                place = nested
                for step in each.path[:-1]:
                    place = place.setdefault(step, {})
                place[name] = values[name]
        return cls.model_validate(nested)

    def flag_values(self, *, only_given: bool = False) -> Iterator[tuple[str, Any]]:
        for name, each in self.flags().items():
            holder: Any = self
            for step in each.path[:-1]:
                holder = getattr(holder, step)
            if not only_given or name in holder.model_fields_set:
                yield name, getattr(holder, name)

    def over(self, stored: Stored) -> Stored:
        """`stored`, changed by what was given for these settings and not by their defaults."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return stored.model_copy(
            update={
                name: value.over(getattr(stored, name)) if isinstance(value, Settings) else value
                for name, value in given.items()
            }
        )


def dashed(name: str) -> str:
    return name.rstrip("_").replace("_", "-")


def add_flags(parser: argparse.ArgumentParser, settings: type[Settings]) -> None:
    """A flag that is not given is None, and the others stay text until the settings check them."""
    groups: dict[str, Any] = {}
    for name, each in settings.flags().items():
        field, kind = each.field, each.field.annotation
        how: dict[str, Any] = {"metavar": each.usage.metavar, "required": field.is_required()}
        if kind is bool:
            how = {"action": argparse.BooleanOptionalAction if field.default else "store_true"}
        elif get_origin(kind) is Literal:
            how["choices"] = get_args(kind)
        elif each.takes_several:
            how |= {"action": "extend", "nargs": "+"} if each.usage.in_a_row else {"action": "append"}
        told = kind is bool or field.is_required() or field.default in (None, ()) or "default" in str(field.description)
        help = field.description if told else f"{field.description} (default: {field.default})"
        if each.group not in groups:
            groups[each.group] = parser.add_argument_group(each.group)
        groups[each.group].add_argument(f"--{dashed(name)}", dest=name, default=None, help=help, **how)
