import sys

import pytest

from harnesses.loading.bind import bind
from tasks.errors import InputError
from tasks.spec import Spec
from tests.support.runs import write

TYPED = """
from __future__ import annotations
from pathlib import Path
from typing import TYPE_CHECKING
from harnesses import Harness
if TYPE_CHECKING:
    from harnesses import Trial

async def run(trial: Trial, n: int = 1, hot: bool = False, word: str = "", cap: float | None = 2, bare=0.5,
              notes: Path | None = None, tags: tuple[str, ...] = (), inner: Harness = "react"):
    return ""

def plain(trial):
    return ""

async def needy(trial, depth: int):
    return ""
"""


@pytest.fixture(autouse=True)
def own_imports(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write(tmp_path / "typed.py", TYPED)


def bound(text, base):
    return bind(Spec.parse(text), base)


def test_options_take_the_types_of_their_annotations(tmp_path):
    text = "typed.py:run,n=3,hot=true,word=007,,x,cap=none,bare=2,notes=a.txt,tags=a,,b,inner.protocol=text"
    harness = bound(text, tmp_path)
    inner = harness.options.pop("inner")
    assert harness.options == {
        "n": 3, "hot": True, "word": "007,x", "cap": None, "bare": 2.0, "notes": tmp_path / "a.txt", "tags": ("a", "b")
    }  # fmt: skip
    assert (inner.name, inner.options["protocol"]) == ("react", "text")


def test_a_file_that_an_option_names_counts_as_source(tmp_path):
    hashes = set()
    for text in ("one", "two"):
        write(tmp_path / "a.txt", text)
        hashes.add(bound("typed.py,notes=a.txt", tmp_path).source_hash())
    assert len(hashes) == 2


def test_an_import_path_and_an_entry_point(tmp_path):
    write(tmp_path / "plugged/__init__.py", "")
    write(tmp_path / "plugged/agents.py", "async def go(trial): return 'hi'")
    write(tmp_path / "plugged-1.dist-info/METADATA", "Name: plugged\nVersion: 1")
    write(tmp_path / "plugged-1.dist-info/entry_points.txt", "[gta_harness.harnesses]\nplugged-in = plugged.agents:go")
    assert bound("plugged.agents:go", tmp_path).function is bound("plugged-in", tmp_path).function


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("raect", "Did you mean react?"),
        ("react,protocl=text", "Did you mean protocol?"),
        ("react,protocol=txt", "'native' or 'text'"),
        ("react,turns=0", "greater than or equal to 1"),
        ("react,langgraph", "Separate several names with spaces"),
        ("typed.py:rnu", "Did you mean run?"),
        ("typed.py:plain", "async def plain"),
        ("typed.py:needy", "needs the option depth"),
        ("typed.py:run,inner.turns=x", "turns=x is not valid"),
        ("absent.py:run", "absent.py does not exist"),
        ("absent.module:run", "No module named 'absent'"),
        ("broken.py:run", "broken.py, line 2"),
        ("feedback,mode=retry,reveal=0.5", "never sees the rubric"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    write(tmp_path / "broken.py", "x = 1\nundefined")
    with pytest.raises(InputError) as error:
        bound(text, tmp_path).traits()
    assert message in str(error.value)
