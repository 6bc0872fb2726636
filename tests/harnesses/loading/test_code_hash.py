"""Functions with no source, as a notebook or `python -c` makes them."""

import subprocess
import sys

import pytest

CELL = """
import functools, re
from dataclasses import dataclass
from pydantic import BaseModel
import helpers

WORDS, PATTERN, UNUSED = {"a", "b", "c"}, re.compile("x+"), 1

@dataclass
class Style:
    tone: str = "brief"
    def told(self):
        return "Be " + self.tone

class Plan(BaseModel):
    steps: int = 3

@functools.cache
def depth(n):
    return n and depth(n - 1) + 10

def make(suffix):
    async def run(trial, tries: "int" = 2):
        # A comment.
        return [word + suffix for word in WORDS], PATTERN, Style().told(), Plan(), depth(2), helpers.PROMPT
    return run

run = make("!")
"""
EDITS = [
    ('"c"', '"d"'),
    ("x+", "y+"),
    ("brief", "long"),
    ("Be ", "Stay "),
    ("= 3", "= 4"),
    ("+ 10", "+ 11"),
    ('"!"', '"?"'),
    ("= 2)", "= 3)"),
]
HARMLESS = [("# A comment.", "# Another.\n\n"), ('"), 1', '"), 2'), ("import helpers", "import helpers\n\nother = 5")]
HASHES = """
import sys
from harnesses.loading.functions import GivenFunctions
for _cell in sys.argv[1:]:
    exec(_cell)
    _functions = GivenFunctions()
    print(_functions.by_name[_functions.add(run)].digest.hex())
"""


def hashes(folder, *cells):
    return subprocess.check_output([sys.executable, "-B", "-c", HASHES, *cells], cwd=folder, text=True).split()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "helpers.py").write_text("PROMPT = 'a'")
    return tmp_path


def test_it_changes_with_all_that_the_function_uses_and_with_nothing_else(folder):
    first, *edited = hashes(folder, CELL, *(CELL.replace(*edit) for edit in EDITS))
    assert len({first, *edited}) == 1 + len(EDITS)
    assert hashes(folder, *(CELL.replace(*edit) for edit in HARMLESS)) == [first] * len(HARMLESS)
    (folder / "helpers.py").write_text("PROMPT = 'b'")
    assert hashes(folder, CELL) != [first]
