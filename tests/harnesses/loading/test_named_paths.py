"""What a harness's options name is part of what it is."""

import pytest

from harnesses.api import InputError, compare
from tests.support.runs import sums, write

AGENT = """
from pathlib import Path

async def run(trial, skills: Path, notes: list[Path] = [], prompt="", logs: Path | None = None):
    if logs:
        logs.mkdir(exist_ok=True)
        (logs / trial.prompt).write_text("ran")
    return (skills / "say.txt").read_text()
"""
FILES = {"a/skills/say.txt": "22", "b/skills/say.txt": "33", "n1.txt": "1", "n2.txt": "2", "prompt.md": "Hi"}
SETTINGS = {"tasks": "tasks.json", "model": "openai/uncalled,base_url=http://127.0.0.1:1/v1", "out": "run"}
WHOLE = "agent.py:run,skills=a/skills,notes=n1.txt,,n2.txt,prompt=prompt.md,logs=logs,as=whole"


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("named")
    for name, text in (FILES | {"agent.py": AGENT}).items():
        write(folder / name, text)
    sums(folder)
    rounds = [f"feedback,inner=agent.py:run,inner.skills={side}/skills,rounds=1,as={side}" for side in "ab"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        yield folder, compare(harness=[WHOLE, *rounds], limit=1, **SETTINGS)


def test_folders_of_one_name_share_no_first_round(begun):
    assert begun[1].frame().set_index("harness").answer.to_dict() == {"whole": "22", "a": "22", "b": "33"}


@pytest.mark.parametrize(
    ("edited", "option"),
    [("a/skills/say.txt", "skills"), ("a/skills/new.txt", "skills"), ("n2.txt", "notes"), ("prompt.md", "prompt")],
)
def test_an_edit_of_anything_named_is_refused(begun, edited, option):
    path = write(begun[0] / edited, "edited")
    try:
        with pytest.raises(InputError, match=f"the content that {option}= names was edited"):
            compare(harness=WHOLE, dry_run=True, **SETTINGS)
    finally:
        path.write_text(FILES[edited]) if edited in FILES else path.unlink()


def test_a_folder_that_the_harness_writes_to_is_no_edit(begun):
    assert list((begun[0] / "logs").iterdir())
    assert len(compare(harness=WHOLE, **SETTINGS).frame().query("harness == 'whole'")) == 2
