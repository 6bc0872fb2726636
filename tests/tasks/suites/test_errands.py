"""The errands suite: each chain runs and leads to its answer, and pasting what the tools give does not."""

import re
from collections import Counter
from pathlib import Path

import pytest

import tasks
from mcp_tools.core.hashes import file_hash
from tasks.answers import passes_corrected, passes_official, passes_strict
from tasks.load import load_tasks
from tests.support.runs import compare
from tests.support.tools import connect

FOLDER = Path(tasks.__file__).parent / "suites" / "errands"
TOOLS = {"OCR", "ReadCSV", "ReadXLSX", "ReadPDF", "Calculator"}
# What a solver brings: the 100 of a percentage, the days of a week, and a number that a prompt spells out.
KNOWN = {"museum": {100}, "refund": {100}, "final-mark": {100}, "coupon": {100}, "steps": {7}, "dinner": {6}}


@pytest.fixture(scope="module")
def suite():
    return load_tasks("errands")


def calls(task):
    return task.chain[:-1]


def readings(task):
    return [step.text for step in calls(task) if step.tool != "Calculator"]


def without_boxes(text):
    return re.sub(r"^\([\d, ]+\) ", "", text, flags=re.MULTILINE)


def words(text):
    """OCR's boxes may move by a pixel from one processor to another."""
    return without_boxes(text).split()


def numbers(text):
    return {float(number.replace(",", "")) for number in re.findall(r"(?<=\$)\d,\d{3}|\d+(?:\.\d+)?", text)}


def test_tasks_are_graded_by_the_calls_of_their_chains(suite):
    assert Counter(task.scenario for task in suite) == {"1 call": 16, "2 calls": 16, "3 calls": 10, "4 calls": 6}
    for task in suite:
        assert len(calls(task)) == int(task.scenario[0]), task.id
        assert {step.tool for step in calls(task)} <= set(task.tools) <= TOOLS, task.id
        assert 2 <= len(task.tools) <= 4, task.id
        assert not re.search(r"ocr|csv|xlsx|pdf|calculat", task.prompt, re.IGNORECASE), task.id


def test_no_two_tasks_share_a_file_or_an_answer(suite):
    hashes = [file_hash(file.source) for task in suite for file in task.files]
    assert len(set(hashes)) == len(hashes)
    assert len({task.answer.whitelist[0][0] for task in suite}) == len({task.cluster for task in suite}) == 48


def test_each_chain_reads_all_its_files_and_computes_only_from_what_it_was_given(suite):
    for task in suite:
        read = [name for step in calls(task) if step.tool != "Calculator" for name in step.arguments.values()]
        assert sorted(read) == sorted(file.path for file in task.files), task.id
        given = numbers(without_boxes("\n".join([task.prompt, *readings(task)]))) | KNOWN.get(task.id, set())
        assert numbers(calls(task)[-1].arguments.get("expression", "")) <= given, task.id


def test_the_answer_is_in_the_last_result_and_nowhere_before_it(suite):
    for task in suite:
        *earlier, last = calls(task)
        assert passes_corrected(without_boxes(last.text).replace(",", "; "), task.answer), task.id
        assert not passes_corrected(task.request, task.answer), task.id
        assert not any(passes_corrected(step.text, task.answer) for step in earlier), task.id


async def test_readers_and_the_calculator_give_what_the_chains_say(suite):
    async with connect(FOLDER) as tools:
        for step in (step for task in suite for step in calls(task) if step.tool != "OCR"):
            assert words(await tools.text(step.tool, **step.arguments)) == words(step.text), step.arguments


def test_a_right_answer_passes_every_rule_in_ordinary_wordings(suite):
    for task in suite:
        sentence = task.chain[-1].text
        replies = [sentence, f"I looked into it. {sentence} Let me know if you need anything else."]
        for alias in task.answer.whitelist[0]:
            replies += [alias, f"It is **{alias}**.", f"Final answer: {alias.lower()}", f"$\\boxed{{{alias}}}$"]
        for reply in replies:
            assert passes_strict(reply, task.answer), reply
            assert passes_official(reply, task.answer), reply


def test_pasting_the_files_passes_no_task_under_the_strict_rule_and_needs_no_blacklist(suite):
    for task in suite:
        assert not task.answer.blacklist, task.id
        for texts in (readings(task), readings(task)[::-1]):
            assert not passes_strict("\n\n".join(texts), task.answer), task.id


@pytest.mark.real
def test_reference_solves_every_task_with_the_recorded_results_and_the_floors_solve_none(suite, tmp_path):
    run = compare(tmp_path, "--tasks", "errands", "--harness", "reference", "noop", "echo")
    assert run.status == 0, run.stderr
    scores = Counter((trial["harness"], trial["score"]) for trial in run.trials)
    assert scores == {("reference", 1): 48, ("noop", 0): 48, ("echo", 0): 48}
    for task in suite:
        results = [event.text for event in run.events(task=task.id, harness="reference") if event.type == "tool"]
        assert list(map(words, results)) == [words(step.text) for step in calls(task)], task.id
