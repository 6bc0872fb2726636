"""The examples in docs/tasks.md."""

from evaluation.scoring.checks import run_checks
from evaluation.scoring.work import Work
from tasks.load import load_tasks
from tests.support.deliverables import write_picture, write_report
from tests.support.manual import blocks


def test_the_task_files_load_and_their_checks_hold(tmp_path):
    parking, report, check = blocks("docs/tasks.md", "yaml")
    own = (
        f"- {{id: own, prompt: Sort it., checkpoints: [{{id: sorted, requirements: It is sorted., {check.strip()}}}]}}"
    )
    (tmp_path / "tasks.yaml").write_text(parking + report + own)
    (tmp_path / "checks.py").write_text(blocks("docs/tasks.md", "python")[0])
    rows = [["Region", "Revenue"], ["North", 400], ["South", 500]]
    write_report(tmp_path / "report.docx", "Overall we took $900.", rows, write_picture(tmp_path / "sign.png"))
    (tmp_path / "a.csv").write_text("n,name\n2,Ann\n1,Bob\n")
    work = Work("", tmp_path, ("report.docx", "a.csv"))
    scores = {name: mark.score for task in load_tasks(str(tmp_path)) for name, mark in run_checks(task, work).items()}
    assert scores == {"total": 10, "north": 10, "chart": 10, "sorted": 10}
