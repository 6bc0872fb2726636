"""From a typed function to a JSON Schema, and from a call's arguments to the function's."""

import inspect
import json
from collections.abc import Callable, Collection, Mapping
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model

from mcp_tools.core.errors import InvalidCall
from mcp_tools.core.workspace import NamedOutput, Output, Workspace


class Signature:
    """The arguments that a caller gives. Parameters of the `supplied` types are the framework's to fill in."""

    def __init__(self, function: Callable[..., object], supplied: Collection[type]) -> None:
        hints = get_type_hints(function, include_extras=True)
        self.supplied: dict[str, type] = {}
        fields: dict[str, Any] = {}
        for name, parameter in inspect.signature(function).parameters.items():
            hint = hints[name]
            if not any(hint is kind for kind in supplied):
                default = ... if parameter.default is parameter.empty else parameter.default
                fields[name] = (hint, Field(default, description=_description(hint)))
                continue
            self.supplied[name] = hint
            if hint is NamedOutput:
                fields["filename"] = (str, ...)
        if {Output, NamedOutput} & set(self.supplied.values()):
            fields.setdefault("filename", (str | None, None))
            fields["output_dir"] = (str | None, None)
        self._model = create_model("Arguments", __config__=ConfigDict(allow_inf_nan=False), **fields)
        schema = self._model.model_json_schema()
        self._properties = {name: _plain(entry) for name, entry in schema["properties"].items()}
        self._required: list[str] = schema.get("required", [])

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "object", "properties": self._properties, "required": self._required}

    @property
    def usage(self) -> str:
        return ", ".join(name if name in self._required else f"{name} (optional)" for name in self._properties)

    def validate(self, arguments: Mapping[str, Any], workspace: Workspace) -> dict[str, Any]:
        problems = [f"there is no argument {name}" for name in arguments if name not in self._properties]
        # Models that must fill in every field send null or "" for the ones they mean to leave out.
        given = {
            name: value
            for name, value in arguments.items()
            if name in self._properties and value is not None and (value != "" or name in self._required)
        }
        problems += [f"{name} is missing" for name in self._required if name not in given]
        if not problems:
            try:
                values = {name: self._as_declared(name, value) for name, value in given.items()}
                return dict(self._model.model_validate(values, context=workspace))
            except ValidationError as error:
                problems = [f"{entry['loc'][0]} {_predicate(entry['msg'])}" for entry in error.errors()]
        raise InvalidCall(f"Invalid arguments: {'; '.join(problems)}. The arguments are: {self.usage}.")

    def _as_declared(self, name: str, value: Any) -> Any:
        """A number or parsed JSON, given for plain text, becomes that text."""
        if self._model.model_fields[name].annotation in (str, str | None) and not isinstance(value, str):
            return json.dumps(value, ensure_ascii=False)
        return value


def as_object(arguments: object) -> dict[str, Any]:
    """A call's arguments, whether parsed or still JSON text."""
    if isinstance(arguments, str):
        try:
            arguments = json.loads(arguments.strip() or "{}", strict=False)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InvalidCall(f"The arguments are not valid JSON ({error}).") from None
    if arguments is not None and not isinstance(arguments, Mapping):
        raise InvalidCall("The arguments must be a JSON object of names and values.")
    return dict(arguments or {})


def _description(hint: Any) -> str | None:
    """The last plain string in an `Annotated`, which may be one side of a union."""
    if get_origin(hint) is Annotated:
        inner, *notes = get_args(hint)
        return next((note for note in reversed(notes) if isinstance(note, str)), None) or _description(inner)
    if get_origin(hint) in (Union, UnionType):
        return next(filter(None, map(_description, get_args(hint))), None)
    return None


def _plain(entry: dict[str, Any]) -> dict[str, Any]:
    """Without titles, null unions and empty defaults, which cost prompt tokens and which some providers refuse."""
    if kinds := [kind for kind in entry.pop("anyOf", ()) if kind != {"type": "null"}]:
        entry = {**kinds[0], **entry}
    entry.pop("title", None)
    if entry.get("default") in (None, "", []):
        entry.pop("default", None)
    return dict(sorted(entry.items(), key=lambda item: item[0] != "type"))


def _predicate(message: str) -> str:
    return message.removeprefix("Value error, ").removeprefix("Input ")
