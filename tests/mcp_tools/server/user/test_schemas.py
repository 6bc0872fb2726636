import pytest

from mcp_tools.server.user.schemas import Schema

NUMBERS = {"type": "array", "items": {"type": "integer"}}


def schema(declared, **more):
    line = {"type": "object", "properties": {"count": {"type": "integer"}, "note": {"type": "string"}}}
    return Schema({"type": "object", "properties": {"x": declared}, "$defs": {"line": line}, **more})


@pytest.mark.parametrize(
    ("declared", "sent", "meant"),
    [
        (NUMBERS, "[1, 2]", [1, 2]),
        (NUMBERS, '```json\n["1", 2]\n```', [1, 2]),
        ({"anyOf": [NUMBERS, {"type": "string", "maxLength": 1}, {"type": "null"}]}, ["1"], [1]),
        ({"type": ["number", "null"]}, " 2.5", 2.5),
        ({"type": ["number", "null"]}, None, None),
        ({"type": "boolean"}, "False", False),
        ({"enum": [1, 2]}, "2", 2),
        ({"type": "string"}, 17, "17"),
        ({"type": "string"}, {"a": "é"}, '{"a": "é"}'),
        ({"type": "string"}, "", ""),
        ({"type": ["string", "integer"]}, "17", "17"),
        ({"$ref": "#/$defs/line"}, '{"count": "3", "note": null}', {"count": 3}),
        ({"type": "string", "pattern": r"^\p{L}+$"}, "é", "é"),
        ({"$ref": "#/$defs/absent"}, 1, 1),
    ],
)
def test_arguments_become_what_was_meant(declared, sent, meant):
    arguments = {"x": sent}
    mended = schema(declared).mended(arguments)
    assert repr(mended) == repr({"x": meant})
    assert schema(declared).problem(mended) is None
    assert arguments == {"x": sent}


@pytest.mark.parametrize("empty", [None, ""])
def test_an_empty_argument_is_left_out(empty):
    assert schema({"type": "integer"}).mended({"x": empty}) == {}
    required = schema({"type": "integer"}, required=["x"])
    assert required.problem(required.mended({"x": empty})) == "'x' is a required property"


@pytest.mark.parametrize(
    ("declared", "sent"),
    [
        ({"type": "integer"}, "2.5"),
        ({"type": "integer"}, "true"),
        ({"type": "number"}, "NaN"),
        (NUMBERS, [None]),
        ({"type": "string", "pattern": "^a"}, "b"),
    ],
)
def test_what_is_wrong_stays_wrong(declared, sent):
    assert schema(declared).problem(schema(declared).mended({"x": sent})).startswith("x: ")
