import json

import pytest

from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from mcp_tools.sandbox.confinement import Confinement
from tasks.errors import InputError
from tasks.load import load_tasks
from tests.support.runs import write

pytestmark = pytest.mark.skipif(bool(Confinement().unavailable()), reason="this system has no sandbox")

TEST = "from total import total\nopen('left.txt', 'w')\nassert total == 301, total"


def task_with(folder, **check):
    write(folder / "test_total.py", TEST)
    entry = {"id": "t", "prompt": "Write total.py.", "files": "test_total.py", "check": check}
    (task,) = load_tasks(str(write(folder / "tasks.json", json.dumps([entry]))))
    return task


@pytest.mark.parametrize(
    ("total", "test", "score", "reason"),
    [(301, TEST, 10, "The check holds."), (50, TEST, 0, "AssertionError: 50"), (50, "pass", 0, "AssertionError: 50")],
)
def test_a_command_grades_a_copy_with_the_tests_as_they_were_given(tmp_path, total, test, score, reason):
    task = task_with(tmp_path, run="python test_total.py", restore="test_*.py")
    write(tmp_path / "work/total.py", f"total = {total}")
    write(tmp_path / "work/test_total.py", test).chmod(0o444)
    mark = run_checks(task, Work("", tmp_path / "work"))["check"]
    assert (mark.score, mark.reason[-len(reason) :]) == (score, reason)
    assert sorted(path.name for path in (tmp_path / "work").iterdir()) == ["test_total.py", "total.py"]


def test_the_command_cannot_read_the_task_file(tmp_path):
    task = task_with(tmp_path, run=f"cat {tmp_path}/tasks.json")
    mark = run_checks(task, Work("", tmp_path / "work"))["check"]
    assert (mark.score, mark.reason.rpartition(": ")[2]) == (0, "Permission denied")


def test_a_pattern_that_restores_nothing_is_refused(tmp_path):
    with pytest.raises(InputError, match="none of the task's files matches tests/"):
        task_with(tmp_path, run="true", restore="tests/*")
