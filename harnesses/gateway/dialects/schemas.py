"""Any JSON Schema in the few keywords that every server takes.

What they cannot say goes into the description, where the model still reads it. The tool checks the full schema.
"""

import json
from collections.abc import Mapping
from typing import Any

from harnesses.gateway.wire.common import Json

_WITHOUT_MEANING = ("$schema", "$id", "$comment", "$defs", "definitions", "title")
_DEEPEST_REFERENCE = 4
_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}


def basic_parameters(schema: Mapping[str, Any]) -> Json:
    return {"properties": {}, **_basic({"type": "object", **schema}, schema, ())}


def _basic(schema: Any, root: Mapping[str, Any], inside: tuple[str, ...]) -> Json:
    rest, inside = _flattened(schema, root, inside)
    basic: Json = {"type": _pop_type(rest)}
    if "const" in rest:
        rest["enum"] = [rest.pop("const")]
    if isinstance(rest.get("enum"), list) and all(isinstance(value, str) and value for value in rest["enum"]):
        basic["enum"] = rest.pop("enum")
    if basic["type"] == "object":
        properties = rest.pop("properties") if isinstance(rest.get("properties"), Mapping) else {}
        basic["properties"] = {name: _basic(inner, root, inside) for name, inner in properties.items()}
        if isinstance(rest.get("required"), list):
            basic["required"] = [name for name in rest.pop("required") if name in properties]
    if basic["type"] == "array":
        basic["items"] = _basic(rest.pop("items") if isinstance(rest.get("items"), Mapping) else {}, root, inside)
    description = str(rest.pop("description", ""))
    rest = {key: value for key, value in rest.items() if key not in _WITHOUT_MEANING}
    if rest:
        description = f"{description} Also, as JSON Schema: {json.dumps(rest, ensure_ascii=False)}".strip()
    return {**basic, "description": description} if description else basic


def _flattened(schema: Any, root: Mapping[str, Any], inside: tuple[str, ...]) -> tuple[Json, tuple[str, ...]]:
    """The schema with its reference and its combinations merged into it, and the references that it now lies inside."""
    flat = dict(schema) if isinstance(schema, Mapping) else {}
    parts = [(part, True) for part in _pop_list(flat, "allOf")]
    if isinstance(reference := flat.get("$ref"), str):
        del flat["$ref"]
        if reference in inside or len(inside) >= _DEEPEST_REFERENCE:
            flat.setdefault("type", "object")
        else:
            parts.append((_target(reference, root), True))
            inside = (*inside, reference)
    for keyword in ("anyOf", "oneOf"):
        choices = [choice for choice in _pop_list(flat, keyword) if choice != {"type": "null"}]
        parts += [(choice, len(choices) == 1) for choice in choices]
        if len(choices) > 1:
            flat[keyword] = choices
    deepest = inside
    for part, binding in parts:
        inner, within = _flattened(part, root, inside)
        deepest = tuple(dict.fromkeys(deepest + within))
        if not binding:  # One choice among several lends its type and its properties, and requires nothing.
            inner = {key: inner[key] for key in ("type", "items", "properties") if key in inner}
        flat = _merged(flat, inner, binding)
    return flat, deepest


def _merged(flat: Json, inner: Json, binding: bool) -> Json:
    merged = inner | flat
    if all(isinstance(each.get("properties"), Mapping) for each in (flat, inner)):
        merged["properties"] = {**inner["properties"], **flat["properties"]}
        # Choices that give one property two meanings, as a discriminator's, must both stay possible.
        for name in () if binding else flat["properties"].keys() & inner["properties"].keys():
            if (one := flat["properties"][name]) != (other := inner["properties"][name]):
                merged["properties"][name] = {"anyOf": [one, other]}
    if all(isinstance(each.get("required"), list) for each in (flat, inner)):
        merged["required"] = [*flat["required"], *(name for name in inner["required"] if name not in flat["required"])]
    return merged


def _pop_list(schema: Json, keyword: str) -> list[Any]:
    return list(schema.pop(keyword)) if isinstance(schema.get(keyword), list) else []


def _pop_type(schema: Json) -> Any:
    kind = schema.pop("type", None)
    if isinstance(kind, list):
        kinds = [each for each in kind if each != "null"]
        if len(kinds) > 1:
            schema["type"] = kinds
        kind = next(iter(kinds), None)
    values = schema["enum"] if isinstance(schema.get("enum"), list) and schema["enum"] else [schema.get("const")]
    implied = "object" if "properties" in schema else "array" if "items" in schema else _TYPES.get(type(values[0]))
    return kind or implied or "string"


def _target(reference: str, root: Any) -> Any:
    for step in reference.split("/")[1:]:
        root = root.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(root, Mapping) else None
    return root if reference.startswith("#") else None
