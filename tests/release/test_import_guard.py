"""A user's own `tasks.py`, or the like, in the working directory."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.runs import compare, sums, write

THEIRS = "raise SystemExit('the file was run')"


@pytest.mark.parametrize("name", ["tasks.py", "tasks/__init__.py", "evaluation.py", "mcp_tools.py"])
def test_the_module_command_says_what_is_in_the_way_and_what_to_type(tmp_path, name):
    write(tmp_path / name, THEIRS)
    done = compare(tmp_path, "--dry-run")
    (line,) = done.stderr.splitlines()
    assert done.status == 2
    assert f"{tmp_path / name.partition('/')[0]} hides" in line
    assert "`gta-harness compare`" in line


def test_a_script_beside_it_gets_an_import_error_that_says_why(tmp_path):
    write(tmp_path / "tasks.py", THEIRS)
    script = write(tmp_path / "agent.py", "from harnesses import Trial")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith(f"ImportError: {tmp_path / 'tasks.py'} hides")


def test_a_folder_of_task_files_is_in_nobodys_way(tmp_path):
    sums(tmp_path / "tasks")
    assert compare(tmp_path, "--tasks", "tasks", "--harness", "noop", "--dry-run").status == 0


def test_the_console_script_runs_a_harness_that_lies_among_them(tmp_path):
    for name in ("tasks/__init__.py", "evaluation.py", "mcp_tools.py", "harnesses/__init__.py"):
        write(tmp_path / name, THEIRS)
    write(tmp_path / "agent.py", "from harnesses import Trial\nasync def run(trial: Trial): return '22'")
    arguments = [
        "--tasks",
        sums(tmp_path, 1),
        "--harness",
        "agent.py",
        "--model",
        "openai/m,base_url=http://127.0.0.1:1",
    ]
    program = Path(sys.executable).with_name("gta-harness")
    done = subprocess.run([program, "compare", *arguments], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "100.0" in done.stdout
