"""An arm's set-up, through whole runs on a scripted model."""

import pytest

from harnesses.api import InputError, compare
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, sums, write

RULE = "Always use the calculator: café."
WITH = "react,with.instructions=AGENTS.md"


def obedient(seen):
    return calculating(seen) if RULE in seen.text else "I do not know."


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "AGENTS.md").write_bytes(f"# Rules\r\n{RULE}\r\n".encode("utf-16"))
    return tmp_path


def scores(results):
    return {cell["harness"]: cell["score"] for cell in results.summary["cells"]}


def test_instructions_reach_one_arm_and_an_edit_of_them_is_an_edit_of_the_arm(here):
    with ModelServer(obedient) as server:
        settings = {"tasks": sums(here, 12), "model": server.spec(), "out": "run"}
        results = compare(harness=["react", WITH], **settings)
        assert scores(results) == {"react": 0, WITH: 1}
        (comparison,) = results.summary["comparisons"]
        assert (comparison["winner"], comparison["caveats"]) == (WITH, [])
        assert sum(f"# Rules\n{RULE}" in seen.text for seen in server.requests) == 24
        write(here / "AGENTS.md", "Guess.")
        with pytest.raises(InputError, match=r"the content that with\.instructions= names was edited"):
            compare(harness=["react", WITH], **settings)


@pytest.mark.parametrize(
    ("harness", "message"),
    [
        ("react,with.instruction=AGENTS.md", r"Did you mean with\.instructions"),
        ("react,with.instructions=CLAUDE.md", r"there is nothing at .*CLAUDE\.md"),
        ("react,with.instructions=.", "must be a text file"),
        ("react,with.instructions=", "needs a path"),
    ],
)
def test_a_mistake_is_named_before_any_trial(here, harness, message):
    with ModelServer() as server, pytest.raises(InputError, match=message):
        compare(tasks=sums(here), harness=harness, model=server.spec(), out="run")
    assert not server.requests
