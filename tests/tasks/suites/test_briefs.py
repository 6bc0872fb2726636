import csv
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from tasks.errors import InputError
from tasks.load import load_tasks, task_hash
from tasks.suites.briefs.check import answers
from tests.support.runs import compare


def worked_out(task, question):
    """From the files and the question's words alone."""
    header, *rows = csv.reader(task.files[0].source.read_text().splitlines())
    note = dict(line.split(": ") for file in task.files[1:] for line in file.source.read_text().splitlines())
    named = [row for row in rows if row[0] in question]
    if question.startswith("How many"):
        return str(sum(int(row[3]) for row in named or rows))
    if question.startswith("What is the fee for"):
        return str(int(named[0][3]) * int(note[f"Fee for one {header[3][:-1]}"].split()[0]))
    if line := note.get(question.replace("What is the", "The").rstrip("?")):
        return line
    if extreme := re.search(r"with the (most|fewest) (\w+)", question):
        values = [int(row[header.index(extreme[2])]) for row in rows]
        (row,) = (
            row for row, n in zip(rows, values, strict=True) if n == {"most": max, "fewest": min}[extreme[1]](values)
        )
    else:
        (row,) = named or (row for row in rows if note["Closed this week"].endswith(row[0]))
    return row[{"Who": 1, "In": 2, "What": 5}[question.split()[0]]]


def test_every_expected_value_follows_from_the_files_and_none_is_in_the_request():
    for task in load_tasks("briefs,instances=4") + load_tasks("briefs,subjects=pilot,notes=none"):
        questions = re.findall(r"(?m)^\d\. (.*)", task.prompt)
        assert len(questions) == len(task.checkpoints) == 4
        for number, (question, leaf) in enumerate(zip(questions, task.leaves(), strict=True), 1):
            wanted = leaf.check.arguments
            assert (wanted["question"], wanted["value"]) == (number, worked_out(task, question)), task.id
            assert wanted["value"] not in task.prompt + leaf.requirements


def passed(task, reply):
    return [answers(SimpleNamespace(answer=reply), **leaf.check.arguments) for leaf in task.leaves()]


def test_the_reference_passes_and_pasted_files_do_not():
    for task in load_tasks("briefs,instances=4"):
        assert passed(task, task.chain[-1].text) == [True] * 4
        assert passed(task, "".join(file.source.read_text() for file in task.files)) == [False] * 4


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("1. Hugo\n2. Cork", True),
        ("1) Hugo 2) cork", True),
        ("**1.** Hugo\n\n**2.** It is in **Cork**.\n\nI also looked at Graz.", True),
        ("1. 1. Hugo\n2. 2. Cork", True),
        ("2. In which town is it?\n\nIn Cork.", True),
        ("1. Hugo, of Graz\n2. Cork", True),
        ("1. Hugo\n2. Graz\n\nOn second thoughts:\n1. Hugo\n2. Cork", True),
        ("Hugo is the skipper, and it lies in Cork.", True),
        ("1. Cork\n2. Hugo", False),
        ("1. Hugo, of Cork", False),
        ("1. Hugo\n2. Cork or Graz", False),
        ("1. Hugo\n2. Corkscrew Bay", False),
        ("1. Hugo\n2. Cork\n\nOn second thoughts:\n1. Hugo\n2. Graz", False),
        ("1. boat,skipper,town,crates,nets\n2. Heron,Hugo,Cork,21,12", False),
        ("1. Hugo\n2. Cork\n\nThe table:\n2. | Heron | Hugo | Graz | 21 | 12 |", True),
        ("", False),
    ],
)
def test_a_value_counts_only_as_the_answer_to_its_own_question(reply, right):
    assert answers(SimpleNamespace(answer=reply), 2, "Cork", ["Graz"]) is right


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("1. 58 + 22 + 36 + 47 = 163.", True),
        ("1. €163.00", True),
        ("1. 163.5", False),
        ("1. 1630", False),
        ("1. 160, 161, 162, 163, 164, 165 or 166", False),
    ],
)
def test_a_number_may_show_its_working_but_not_be_guessed(reply, right):
    assert answers(SimpleNamespace(answer=reply), 1, "163", []) is right


def test_a_subject_is_one_cluster_and_no_study_has_a_pilot_subject():
    clusters = Counter(task.cluster for task in load_tasks("briefs,instances=2"))
    assert list(clusters.values()) == [2] * 60
    assert clusters.keys().isdisjoint(task.cluster for task in load_tasks("briefs,subjects=pilot"))


def test_notes_can_be_left_out():
    assert [{len(task.files) for task in load_tasks(name)} for name in ("briefs", "briefs,notes=none")] == [{1, 2}, {1}]


def test_an_edited_input_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    task = load_tasks("briefs,subjects=pilot")[0]
    before = task.files[0].source.read_bytes(), task_hash(task)
    task.files[0].source.write_text("edited")
    again = load_tasks("briefs,subjects=pilot")[0]
    assert (again.files[0].source.read_bytes(), task_hash(again)) == before


@pytest.mark.parametrize(
    ("option", "said"),
    [("subjects=pilots", "study or pilot"), ("level=easy", "no option level"), ("seed=x", "whole number")],
)
def test_a_bad_option_is_named(option, said):
    with pytest.raises(InputError, match=said):
        load_tasks(f"briefs,{option}")


def test_reference_scores_in_full_through_the_tools_and_the_floors_score_nothing(tmp_path):
    run = compare(tmp_path, "--tasks", "briefs", "--harness", "reference", "noop", "echo")
    scores = Counter((trial["harness"], trial["score"]) for trial in run.trials)
    assert scores == {("reference", 1): 60, ("noop", 0): 60, ("echo", 0): 60}
