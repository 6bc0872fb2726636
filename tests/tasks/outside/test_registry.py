"""Which outside suites there are, and how a third party adds one."""

import re
import sys
import tomllib

import pytest

from harnesses.cli import main
from tasks.errors import InputError
from tasks.load import absolute_source, load_tasks
from tasks.outside import GROUP, outside_suites
from tests.support.manual import blocks
from tests.support.runs import write


@pytest.fixture
def package(tmp_path, monkeypatch):
    """The manual's example, laid out as an installer would."""
    [(name, target)] = tomllib.loads(blocks("docs/suite-reference.md", "toml")[0])["project"]["entry-points"][
        GROUP
    ].items()
    write(tmp_path / "my_suite-1.dist-info/METADATA", "Name: my-suite\nVersion: 1\n")
    write(tmp_path / "my_suite-1.dist-info/entry_points.txt", f"[{GROUP}]\n{name} = {target}\nbroken = nowhere:load\n")
    write(tmp_path / "my_suite.py", blocks("docs/suite-reference.md", "python")[0])
    monkeypatch.syspath_prepend(tmp_path)
    outside_suites.cache_clear()
    yield
    outside_suites.cache_clear()
    sys.modules.pop("my_suite", None)


@pytest.mark.usefixtures("package")
def test_a_third_partys_suite_is_listed_and_loaded(capsys):
    assert main(["tasks", "list"]) == 0
    listed = capsys.readouterr().out
    assert all(re.search(f"(?m)^{line}", listed) for line in ("agentdojo ", "tau2 ", "squares +from my-suite"))
    assert [task.id for task in load_tasks("squares,count=2")] == ["11", "12"]
    assert main(["tasks", "check", "squares"]) == 0
    with pytest.raises(InputError, match=r"broken \(nowhere:load\) raised ModuleNotFoundError"):
        load_tasks("broken")
    with pytest.raises(InputError, match="must return one or more Task"):
        load_tasks("squares,count=0")


@pytest.mark.parametrize(
    ("source", "message"),
    [("tau2,domain=retail", "tau2 is not installed in .*: clone .* python="), ("tau2", "needs domain=retail")],
)
def test_what_is_missing_gets_one_line(source, message, capsys):
    assert main(["tasks", "list", source]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert re.search(message, line)


def test_a_stored_run_finds_the_suite_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tau2").mkdir()
    assert absolute_source("tau2,data=d,python=v/python") == f"tau2,data={tmp_path}/d,python={tmp_path}/v/python"
    assert absolute_source("tau2,python=python3.12") == "tau2,python=python3.12"
    write(tmp_path / "tau2/tasks.yaml", "- {id: mine, prompt: Add 2 and 2., answer: 4}")
    assert [task.id for task in load_tasks("tau2")] == ["mine"]
