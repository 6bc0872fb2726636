from evaluation.records.grade import Grade
from evaluation.scoring.audit.findings import AuditFindings
from evaluation.scoring.audit.questions import REAL, Answers
from evaluation.scoring.audit.sample import Submission
from evaluation.scoring.checkpoints import Mark
from evaluation.scoring.work import Work
from tasks.task import Task
from tests.support.made_up_runs import trial


def test_a_judge_is_not_held_to_a_check_of_the_state_that_it_cannot_see(tmp_path):
    checks = {"said": {"text": "cancelled"}, "done": {"state": {"file": "shop.json", "equals": "cancelled"}}}
    leaves = [{"id": name, "requirements": name, "check": check} for name, check in checks.items()]
    task = Task(id="t", prompt="Cancel it.", cluster="t", checkpoints=leaves, environment={"folder": tmp_path})
    record = trial("t", "a", 1, grade=Grade(score=1, solved=True, leaves={"said": 10, "done": 10}))
    answers = Answers()
    answers.marks[REAL] = {(record.key, "said"): Mark(10, "It says so."), (record.key, "done"): Mark(0, "Not shown.")}

    found = AuditFindings(answers, {record.key: Submission(record, task, Work("It is cancelled.", tmp_path))}, 7)
    right = next(probe for probe in found.probes() if probe.name == "right")
    assert (right.leaves, right.wrong) == (1, 0)
    assert found.agreement("checks", found.truth).share == 1
