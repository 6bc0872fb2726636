"""Argument types that tools share. Each is text in the schema, and also takes the forms that models really send."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo, WithJsonSchema

from mcp_tools.core.workspace import Workspace

_TEXT = WithJsonSchema({"type": "string"})
_NUMBER = re.compile(r"(?<![\w.])-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_FENCE = re.compile(r"^[ \t]*(`{3,})([\w+-]*)[ \t]*\r?\n(.*?)(?:\1`*[ \t]*\r?$|\Z)", re.DOTALL | re.MULTILINE)


def numbers(value: object, form: str) -> tuple[float, ...]:
    """As many numbers as `form`, such as "(x, y)", has places, from text or a list. Raises ValueError."""
    if isinstance(value, dict):  # Its keys may mean something else, such as a width, or come in another order.
        value = [value.get(name, "") for name in re.findall(r"\w+", form.partition(")")[0])]
    found = tuple(float(number) for number in _NUMBER.findall(str(value)))
    if len(found) != form.count(",") + 1 or any(abs(number) > 1e9 for number in found):
        raise ValueError(f"must be {form}")
    return found


def unfenced(text: str) -> str:
    """What is in a text's Markdown code fences, or the text itself. Fences in another language than the first's go."""
    fences = _FENCE.findall(text)
    return "\n".join(body for _, language, body in fences if language == fences[0][1]) or text


def _file(value: object, info: ValidationInfo) -> Path:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if not isinstance(value, str):
        raise ValueError("must be the path of one file")
    assert isinstance(info.context, Workspace)
    return info.context.file(value.strip())


def _files(value: object, info: ValidationInfo) -> tuple[Path, ...]:
    if isinstance(value, str):
        value = _json(value) if value.lstrip().startswith("[") else [name for name in value.split(",") if name.strip()]
    if not isinstance(value, list):
        raise ValueError("must be paths separated by commas")
    return tuple(_file(name, info) for name in value)


def _json(value: object) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return json.loads(unfenced(value), strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"is not valid JSON ({error})") from None


def _box(value: object) -> tuple[int, int, int, int]:
    # A line of OCR or TextToBbox may be pasted whole, with its text or score after the box.
    if isinstance(value, str) and ")" in value and value.count(",", 0, value.index(")")) == 3:
        value = value[: value.index(")")]
    x1, y1, x2, y2 = (round(number) for number in numbers(value, "(x1, y1, x2, y2) in pixels"))
    if x1 == x2 or y1 == y2:
        raise ValueError("has no area: give (x1, y1, x2, y2) in pixels")
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


InputFile = Annotated[Path, PlainValidator(_file), _TEXT, "file path"]
"""An existing file in the workspace."""

InputFiles = Annotated[tuple[Path, ...], PlainValidator(_files), _TEXT, "file paths, comma-separated"]

Json = Annotated[Any, PlainValidator(_json), _TEXT]
"""JSON as text, bare or fenced, or already parsed."""

Box = Annotated[tuple[int, int, int, int], PlainValidator(_box), _TEXT, "(x1, y1, x2, y2)"]
"""Left, top, right and bottom."""
