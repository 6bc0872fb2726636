import pytest

from tasks.answers import grade_answer
from tasks.errors import InputError
from tasks.load import load_tasks, task_hash


def load(folder, fields):
    (folder / "tasks.yaml").write_text(f"- {{id: q, prompt: Which one?, {fields}}}")
    return load_tasks(str(folder / "tasks.yaml"))[0]


@pytest.mark.parametrize("key", ["B", "b", "(B)", "B.", "Bern", "bern", "B. Bern", "(B) Bern"])
def test_the_answer_is_a_letter_or_one_of_the_choices(tmp_path, key):
    task = load(tmp_path, f"choices: [Oslo, Bern, Rome], answer: {key}, split: test")
    assert task.answer.whitelist == (("B",),)
    assert task.request == "Which one?\n\nA. Oslo\nB. Bern\nC. Rome"
    assert task.split == "test"


@pytest.mark.parametrize(
    ("fields", "letter"),
    [
        ("choices: [A, B, AB, O], answer: B", "B"),
        ("choices: [O, A, B, AB], answer: (B)", "B"),
        ("choices: [Co, CO], answer: CO", "B"),
        ("choices: [4, 2, 1], answer: 1", "C"),
        ("choices: [E. coli, B. subtilis, C. difficile], answer: E. coli", "A"),
    ],
)
def test_choices_that_look_like_labels(tmp_path, fields, letter):
    assert load(tmp_path, fields).answer.whitelist == ((letter,),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("choices: [O, A, B, AB], answer: B", r"write \(B\) or \(C\)"),
        ("choices: [Oslo, Bern], answer: C", "neither a letter from A to B nor one of the choices"),
        ("choices: [Oslo, Bern], answer: B. Oslo", "neither a letter"),
        ("choices: [Oslo], answer: A", "give 2 to 26"),
        ("choices: [Oslo, Bern], references: [Oslo]", "with choices, give one answer"),
        ("choices: [Oslo, Bern], answer: {whitelist: [A, B]}", "with choices, give one answer"),
    ],
)
def test_an_answer_that_names_no_single_choice_is_refused(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, fields)


def test_the_choices_and_their_order_are_part_of_the_task(tmp_path):
    variants = ["answer: A", "choices: [Oslo, Bern], answer: A", "choices: [Bern, Oslo], answer: A"]
    assert len({task_hash(load(tmp_path, fields)) for fields in variants}) == 3


@pytest.mark.parametrize("rule", ["given", "corrected", "strict"])
def test_no_rule_looks_for_the_letter_as_a_word(tmp_path, rule):
    task = load(tmp_path, "choices: [Oslo, Bern, Rome], answer: A")
    assert grade_answer("Oslo", task, rule).passed
    assert not grade_answer("This is a hard one. Answer: B", task, rule).passed
