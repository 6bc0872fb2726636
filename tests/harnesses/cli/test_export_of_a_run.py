"""An export says no more than its run may: no verdict that the run withholds, and no password."""

import json
import zipfile

import pytest

from harnesses.api import compare
from harnesses.cli import main
from tests.support.model_server import ModelServer
from tests.support.runs import sums, write

GUESSER = """
    async def run(trial, password: str = ""):
        return "It may be " + ", ".join(str(11 * n) for n in range(2, 10)) + " or 1."
"""


@pytest.fixture
def run(tmp_path):
    harnesses = [f"{write(tmp_path / 'guess.py', GUESSER)}:run,as=guess", "noop"]
    with ModelServer("unused") as server:
        named = {"model": server.spec(), "answer_rule": "corrected", "concurrency": 1}
        return compare(tasks=sums(tmp_path, 8), harness=harnesses, out=tmp_path / "run", quiet=True, **named)


def test_a_withheld_verdict_and_a_stored_password_stay_out(run, tmp_path, capsys):
    manifest = json.loads((run.folder / "run.json").read_text())
    manifest["harnesses"]["guess"]["options"]["password"] = "hunter2-of-old"
    (run.folder / "run.json").write_text(json.dumps(manifest))
    for kind in ("csv", "paper", "bundle"):
        assert main(["export", str(run.folder), "--format", kind, "--out", str(tmp_path / kind)]) == 0
    assert "hunter2" not in (tmp_path / "paper/harness-cards.md").read_text()
    assert b"hunter2" not in zipfile.ZipFile(tmp_path / "bundle").read("run.json")

    capsys.readouterr()
    assert main(["analyze", str(tmp_path / "csv"), "--json"]) == 1
    (found,), (own,) = json.loads(capsys.readouterr().out)["comparisons"], run.summary["comparisons"]
    assert (found["winner"], found["withheld"]) == (None, own["withheld"])
    assert "several candidates" in own["withheld"]
