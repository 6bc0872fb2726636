"""The examples in docs/comparing.md, docs/tasks.md and docs/environments.md."""

import re
import shutil

import yaml

from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from tasks.load import load_tasks
from tests.support.deliverables import write_picture, write_report
from tests.support.manual import ROOT, blocks


def test_the_table_loads(tmp_path):
    (tmp_path / "questions.csv").write_text(blocks("docs/comparing.md", "csv")[0])
    first, _ = load_tasks(str(tmp_path / "questions.csv"))
    assert (first.id, first.answer.whitelist, first.metadata) == ("1", (("40.8",),), {"topic": "sums"})


def test_the_task_files_load_and_their_checks_hold(tmp_path):
    parking, report, command, check = blocks("docs/tasks.md", "yaml")
    own = (
        f"- {{id: own, prompt: Sort it., checkpoints: [{{id: sorted, requirements: It is sorted., {check.strip()}}}]}}"
    )
    (tmp_path / "tasks.yaml").write_text(parking + report + command + own)
    (tmp_path / "checks.py").write_text(blocks("docs/tasks.md", "python")[0])
    (tmp_path / "totals.py").write_text("TOTAL = 900")
    (tmp_path / "test_totals.py").write_text("from totals import TOTAL\nassert TOTAL == 1")
    rows = [["Region", "Revenue"], ["North", 400], ["South", 500]]
    write_report(tmp_path / "report.docx", "Overall we took $900.", rows, write_picture(tmp_path / "sign.png"))
    (tmp_path / "a.csv").write_text("n,name\n2,Ann\n1,Bob\n")
    work = Work("", tmp_path, ("report.docx", "a.csv"))
    scores = {name: mark.score for task in load_tasks(str(tmp_path)) for name, mark in run_checks(task, work).items()}
    assert scores == {"total": 10, "north": 10, "chart": 10, "check": 0, "sorted": 10}


def test_the_task_of_the_page_on_environments_loads_with_each_of_its_checks(tmp_path):
    task, servers, checks, talk = map(yaml.safe_load, blocks("docs/environments.md", "yaml"))
    shutil.copytree(ROOT / "docs/examples/shop", tmp_path, dirs_exist_ok=True)
    (tmp_path / "seed/shop.db").touch()
    leaf = {"id": "c", "requirements": "So.", "check": {"state": checks}}
    served = task[0] | servers | {"id": "b", "checkpoints": [leaf]}
    (tmp_path / "tasks.yaml").write_text(yaml.dump([*task, served, *talk]))
    shop, other, returning = load_tasks(str(tmp_path))
    assert (returning.prompt, returning.conversation.endings) == ("", ("###STOP###",))
    assert other.environment.servers.keys() == {"memory", "git"}
    state = shutil.copytree(tmp_path / "seed", tmp_path / "state")
    assert run_checks(shop, Work("", tmp_path, state=state))["outcome"].score == 0
    text = (state / "shop.json").read_text()
    (state / "shop.json").write_text(re.sub(r"(toaster.*?)pending", r"\1cancelled", text))
    assert run_checks(shop, Work("", tmp_path, state=state))["outcome"].score == 10
