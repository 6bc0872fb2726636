import json

import pytest

from harnesses.cli import main


def test_list_shows_backends_and_reasons(capsys):
    assert main(["tools", "list", "--without-tool", "Plot,Solver"]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Calculator Python arithmetic" in rows
    assert "Plot unavailable: left out by --without-tool" in rows
    assert any(row.startswith("ReadText") and row.endswith("(not in GTA)") for row in rows)


def test_list_as_json(capsys):
    assert main(["tools", "list", "--category", "logic", "--json"]) == 0
    entries = {entry["name"]: entry for entry in json.loads(capsys.readouterr().out)}
    assert len(entries) == 6
    assert entries["Calculator"]["input_schema"]["required"] == ["expression"]


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["Calculator", "expression=6*7"], 0, "42\n"),
        (["Calculator", '{"expression": "1 == 1"}'], 0, "True\n"),
        (["Calculator", "--workspace", ".", "expression=6*7"], 0, "42\n"),
        (["Calculator", "expression=1/0"], 1, "Division by zero"),
        (["Calculator", "6*7"], 2, "such as expression=6*7"),
        (["Calculator"], 2, "expression is missing"),
        (["Calculater", "expression=1"], 2, "Did you mean Calculator?"),
        (["Calculator", "expression=1", "--workspace", "no/such/folder"], 2, "not a folder"),
    ],
)
def test_call(capsys, words, status, said):
    assert main(["tools", "call", *words]) == status
    output = capsys.readouterr()
    assert said in (output.err if status else output.out)
    assert (output.out + output.err).count("\n") == 1
