import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.suites.workflows.templates import TEMPLATES
from tests.support.runs import compare
from tests.support.workflows import facts_missed


@pytest.fixture(scope="module")
def suite():
    return load_tasks("workflows")


def in_new_process(code, **environment):
    script = f"import json, sys; from tasks.load import *; print(json.dumps({code}))"
    done = subprocess.run([sys.executable, "-c", script], env=os.environ | environment, capture_output=True, check=True)
    return json.loads(done.stdout)


def test_each_scenario_has_three_templates_and_every_kind_of_deliverable_is_asked_for(suite):
    assert list(Counter(task.scenario for task in suite).values()) == [3] * 6
    suffixes = {Path(leaf.check.file).suffix[1:] for task in suite for leaf in task.leaves()}
    assert suffixes == {"pdf", "docx", "xlsx", "pptx", "csv", "html", "png", "wav", "mp4"}


def test_checkpoints_are_on_two_levels_and_all_are_checked_in_a_file_that_the_prompt_names(suite):
    for task in suite:
        leaves = [leaf for top in task.checkpoints for leaf in top.sub_tasks]
        assert leaves == list(task.leaves())
        assert 6 <= len(leaves) <= 15
        assert all(leaf.check.file in task.prompt for leaf in leaves)


def test_no_requirement_names_a_tool_or_holds_an_expected_value(suite):
    for task in suite:
        for node in (node for top in task.checkpoints for node in top.nodes()):
            secrets = list(task.tools)
            if check := node.check:
                values = [cell.value for cell in check.cells] + [x.value for x in (check.number, check.choice) if x]
                secrets += [f"{value:g}" if isinstance(value, float) else value[0] for value in values]
                secrets += [group[0] for group in check.text if group[0] not in task.prompt]
            assert not [word for word in secrets if re.search(rf"\b{re.escape(word)}\b", node.requirements)]


def test_easy_templates_are_short_and_need_no_sandbox():
    easy = load_tasks("workflows,level=easy")
    assert len(easy) == 9
    for task in easy:
        assert len(task.request.split()) < 60
        assert len(task.tools) <= 4
        assert not {"Solver", "Plot"} & set(task.tools)


def test_a_seed_gives_the_same_tasks_in_another_process_cache_and_time_zone(suite, tmp_path):
    code = "[task_hash(task) for task in load_tasks('workflows')]"
    hashes = in_new_process(code, XDG_CACHE_HOME=str(tmp_path), PYTHONHASHSEED="7", TZ="Asia/Tokyo")
    assert hashes == [task_hash(task) for task in suite]


def test_loading_again_imports_no_document_or_media_library(suite):
    modules = in_new_process("load_tasks('workflows') and list(sys.modules)")
    assert not {"av", "docx", "numpy", "openpyxl", "PIL", "reportlab"} & set(modules)


def test_instances_are_of_successive_seeds_and_share_a_cluster():
    tasks = load_tasks("workflows,seed=7,instances=2,templates=menu-page+sales-summary")
    assert [task.id for task in tasks] == ["sales-summary-7", "menu-page-7", "sales-summary-8", "menu-page-8"]
    assert [task.cluster for task in tasks] == ["sales-summary", "menu-page"] * 2
    assert tasks[0].checkpoints != tasks[2].checkpoints
    assert load_tasks("workflows,seed=8,templates=sales-summary") == [tasks[2]]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("edited")])
def test_a_damaged_cache_is_made_again(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (task,) = load_tasks("workflows,templates=menu-page")
    before = task_hash(task)
    damage(task.files[0].source)
    assert task_hash(*load_tasks("workflows,templates=menu-page")) == before


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with pytest.raises(InputError, match=r"cannot keep its files in .*XDG_CACHE_HOME"):
        load_tasks("workflows")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("seeds=3", "no option seeds. Did you mean seed"),
        ("seed=x", "seed must be a whole number"),
        ("instances=0", "instances must be a whole number from 1"),
        ("level=esy", "Did you mean easy"),
        ("templates=menu", "no template 'menu'"),
        ("templates=", "no template ''"),
        ("level=easy,templates=win-back", "win-back is not easy"),
    ],
)
def test_a_bad_option_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        load_tasks(f"workflows,{options}")


@pytest.mark.real
def test_over_five_seeds_the_reference_scores_ten_and_the_floors_nothing(tmp_path):
    run = compare(tmp_path, "--tasks", "workflows,instances=5", "--harness", "reference", "noop", "echo")
    assert run.status == 0, run.stderr
    count = 5 * len(TEMPLATES)
    assert Counter((trial["harness"], trial["status"], trial["score"]) for trial in run.trials) == {
        ("reference", "completed", 1): count,
        ("noop", "completed", 0): count,
        ("echo", "completed", 0): count,
    }
    for task in load_tasks("workflows,instances=5"):
        results = [event.text for event in run.events(task=task.id, harness="reference") if event.type == "tool"]
        assert facts_missed(task, results) == [], task.id
