"""A state that trials leave unchanged is kept once."""

import json

from harnesses.storage.run_folder import RunFolder
from harnesses.storage.state import copy_state
from tasks.load import load_tasks, task_hash
from tasks.shared_folders import one_pass
from tests.support.runs import compare, write

NAMES = ("same", "edited", "private", "shop.db")


def test_only_what_is_as_it_was_is_shared(tmp_path):
    for name in NAMES:
        write(tmp_path / "seed/in" / name, name)
    run, places = RunFolder(tmp_path / "out"), ("a/state", "b/state", "b/round-states/1")
    for place in places:
        copy_state(tmp_path / "seed", run.path / place)
    changed = run.path / "b/state/in"
    write(changed / "edited", "Edited")
    write(changed / "shop.db-wal", "log")
    (changed / "private").chmod(0o600)
    for trial in "abb":
        run.share_state(trial, tmp_path / "seed")
    copies = {name: len({(run.path / place / "in" / name).stat().st_ino for place in places}) for name in NAMES}
    assert copies == {"same": 1, "edited": 2, "private": 2, "shop.db": 2}
    assert [(changed / name).read_text() for name in ("same", "edited")] == ["same", "Edited"]
    assert not (changed / "same").samefile(tmp_path / "seed/in/same")
    assert sorted(path.name for path in (run.path / "b").iterdir()) == ["round-states", "state"]


def test_a_check_that_writes_to_one_trials_state_reaches_no_other(tmp_path):
    write(tmp_path / "seed/count", "1")
    check = "def once(work):\n    with (work.state / 'count').open('r+') as file:\n        return file.read() == '1'"
    write(tmp_path / "checks.py", f"{check} and (not work.metadata['writes'] or file.write('1') > 0)")
    leaf = {"id": "c", "requirements": "So.", "check": {"python": "checks.py:once"}}
    task = {"prompt": "Do.", "tools": [], "state": "seed", "checkpoints": [leaf]}
    write(
        tmp_path / "tasks.json", json.dumps([task | {"id": f"t{n}", "metadata": {"writes": n % 2}} for n in range(4)])
    )
    run = compare(tmp_path, "--tasks", "tasks.json", "--harness", "noop")
    assert [trial["score"] for trial in run.trials] == [1] * 4
    assert len({(run.folder / trial["dir"] / "state/count").stat().st_ino for trial in run.trials}) == 3


def test_a_shared_folder_is_looked_through_once_in_a_pass_and_afresh_after_it(tmp_path):
    write(tmp_path / "seed/a", "1")
    [task] = load_tasks(str(write(tmp_path / "tasks.yaml", "- {id: t, prompt: Do., answer: 4, state: seed}")))
    with one_pass():
        before = task_hash(task)
        write(tmp_path / "seed/b", "2")
        assert task_hash(task) == before
    assert task_hash(task) != before
