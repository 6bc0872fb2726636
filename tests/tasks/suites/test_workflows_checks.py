"""The suite's checks take right work in any layout, and turn away wrong work."""

import re
from datetime import date, timedelta
from functools import cache
from itertools import combinations
from pathlib import Path
from types import SimpleNamespace

import pytest
from PIL import Image

from tasks.load import load_tasks
from tasks.suites.workflows.checks.artwork import shows
from tasks.suites.workflows.checks.rota import DAYS, SHIFTS, Duty, rules_kept
from tasks.suites.workflows.documents import csv_file, pdf_file, xlsx_file
from tasks.suites.workflows.instance import call, html_table
from tasks.suites.workflows.templates import TEMPLATES
from tasks.suites.workflows.templates.shift_rota import RULES
from tests.support import workflow_layouts
from tests.support.workflow_layouts import check, pptx_file, reference_rows, source, word_file
from tests.support.workflows import facts_missed, lay_out, lost, replay, score

PICTURED = ("event-poster", "sale-teaser")
each_template = pytest.mark.parametrize("name", TEMPLATES)


@cache
def task_of(name):
    return load_tasks(f"workflows,templates={name}")[0]


def expected(task):
    """Each leaf that holds a value, with that value and a wrong one."""
    for leaf in task.leaves():
        held = leaf.check
        if held.number:
            yield leaf.id, held.number.value, wrong(held.number.value)
        elif held.choice:
            yield leaf.id, held.choice.value[0], held.choice.rivals[-1][0]
        elif held.cells:
            values = [cell.value[0] if isinstance(cell.value, tuple) else cell.value for cell in held.cells]
            spoiled = [*values[:-1], wrong(values[-1])]
            yield (leaf.id, values, spoiled) if len(values) > 1 else (leaf.id, values[0], spoiled[0])
        elif notes := held.arguments.get("notes"):
            yield leaf.id, notes, [note + 1 for note in notes]
        elif held.file.endswith((".png", ".mp4")) and held.without:
            yield leaf.id, held.text[0][0], held.without[0]


def wrong(value):
    if not isinstance(value, str):
        return value + 1
    if re.fullmatch(r"[\d-]{10}", value):
        return str(date.fromisoformat(value) + timedelta(1))
    return "06:01" if ":" in value else "Unknown"


def deliver(task, workspace, files):
    lay_out(task, workspace)
    for name, content in files.items():
        (workspace / name).write_bytes(content)
    return workspace


def laid_out_otherwise(task, workspace, **changes):
    values = {leaf: right for leaf, right, _ in expected(task)} | changes
    return deliver(task, workspace, getattr(workflow_layouts, task.cluster.replace("-", "_"))(task, values))


@each_template
async def test_the_tools_give_the_facts_and_the_reference_solution_scores_ten(name, tmp_path):
    task = task_of(name)
    assert facts_missed(task, await replay(task, tmp_path, task.chain)) == []
    assert {step.tool for step in task.chain} - {None} <= set(task.tools)
    assert score(task, tmp_path) == 10


@each_template
def test_a_right_deliverable_in_another_layout_loses_nothing(name, tmp_path):
    assert lost(task_of(name), laid_out_otherwise(task_of(name), tmp_path)) == set()


@pytest.mark.parametrize("name", [name for name in TEMPLATES if name != "win-back"])
def test_one_wrong_value_loses_that_checkpoint(name, tmp_path):
    task = task_of(name)
    cases = list(expected(task))
    # Reading a picture takes a second, and a long table's cells are all checked alike.
    for leaf, _, value in cases[-1:] if name in PICTURED else [*cases[:-2][:2], *cases[-2:]]:
        assert lost(task, laid_out_otherwise(task, tmp_path / leaf, **{leaf: value})) == {leaf}


@pytest.mark.parametrize("leaf", ["lapsed", "spend", "consent", "bounces", "moves"])
def test_one_person_too_many_or_too_few_loses_that_rule_of_the_mailing(leaf, tmp_path):
    task = task_of("win-back")
    rows, case = reference_rows(task), check(task, leaf).arguments
    assert lost(task, laid_out_otherwise(task, tmp_path, rows=[*rows, (case["unwanted"][-1], 10)])) == {leaf}
    fewer = [row for row in rows if row[0] != case["wanted"][0]]
    assert lost(task, laid_out_otherwise(task, tmp_path, rows=fewer)) == {leaf}


def test_a_wrong_voucher_or_a_second_copy_loses_that_checkpoint(tmp_path):
    task = task_of("win-back")
    first, *rest = reference_rows(task)
    assert lost(task, laid_out_otherwise(task, tmp_path, rows=[(first[0], 15), *rest])) == {"vouchers"}
    assert lost(task, laid_out_otherwise(task, tmp_path, rows=[first, first, *rest])) == {"once"}


def test_each_rule_of_the_rota_can_be_broken_and_none_is_kept_more_cheaply():
    task = task_of("shift-rota")
    shop = check(task, "cheapest").arguments["shop"]
    rota = {Duty(name, DAYS.index(day), SHIFTS.index(shift)) for day, shift, name in reference_rows(task, "Rota")}
    nearby = [rota - {duty} | {duty._replace(name=name)} for duty in rota for name in shop["staff"]]
    nearby += [rota - {a, b} | {a._replace(name=b.name), b._replace(name=a.name)} for a, b in combinations(rota, 2)]
    broken = {frozenset(rule for rule, kept in rules_kept(other, shop).items() if not kept) for other in nearby}
    for rule in ("cover", "keys", "absences", "hours", "rest", "cheapest"):
        assert {rule, "cheapest"} in broken
    together = [duty.name for duty in rota if duty[1:] == (0, 0)]
    assert not rules_kept(rota, shop | {"apart": together})["apart"]
    assert not any(rules_kept(other, shop | {"bill": shop["bill"] - 0.05})["cheapest"] for other in nearby)


def test_a_rota_with_a_gap_loses_cover_and_one_that_is_nearly_empty_loses_all(tmp_path):
    task = task_of("shift-rota")
    duties = reference_rows(task, "Rota")
    gap = lost(task, laid_out_otherwise(task, tmp_path, duties=duties[1:]))
    assert {"cover", "cheapest"} <= gap <= {"cover", "cheapest", "keys", "hours"}
    assert lost(task, laid_out_otherwise(task, tmp_path, duties=duties[:2])) == {*RULES, "cheapest"}


async def test_the_wrong_scene_with_no_caption_earns_only_its_size(tmp_path):
    task = task_of("sale-teaser")
    cut = next(step.arguments for step in task.chain if step.tool == "VideoClip")
    start = 0 if cut["start_time"] else cut["end_time"]
    await replay(
        task, tmp_path, [call("VideoClip", **cut | {"start_time": start, "end_time": start + 2, "filename": "teaser"})]
    )
    assert lost(task, tmp_path) == {"scene", "length", "music", "price", "code"}


def test_a_poster_on_other_artwork_is_told_from_one_on_the_given(tmp_path):
    ours, other = load_tasks("workflows,templates=event-poster,instances=2")
    thumbnail = check(ours, "artwork").arguments["thumbnail"]
    Image.new("RGB", (720, 900), "navy").save(tmp_path / "plain.png")
    paths = source(ours, "artwork.png"), source(other, "artwork.png"), tmp_path / "plain.png"
    assert [shows(SimpleNamespace(path=path), thumbnail) for path in paths] == [True, False, False]


WRITERS = {
    ".csv": lambda lines, rows: csv_file([*([line] for line in lines), *rows]),
    ".xlsx": lambda lines, rows: xlsx_file({"Sheet": [*([line] for line in lines), *rows]}),
    ".docx": lambda lines, rows: word_file(*lines, *filter(None, [rows[:40]])),
    ".pdf": lambda lines, rows: pdf_file(*lines, *filter(None, [rows[:40]])),
    ".pptx": lambda lines, rows: pptx_file(["Title"], ["Text", *lines], ["Table", *filter(None, [rows[:40]])]),
    ".html": lambda lines, rows: f"<body><p>{'<p>'.join(lines)}{html_table(rows) if rows else ''}".encode(),
}
each_document = pytest.mark.parametrize(
    "name", [name for name in TEMPLATES if name not in (*PICTURED, "practice-track")]
)


def document(task, workspace, lines, rows=()):
    name = next(task.leaves()).check.file
    return deliver(task, workspace, {name: WRITERS[Path(name).suffix](lines, rows)})


@each_document
def test_a_document_that_only_repeats_the_prompt_scores_nothing(name, tmp_path):
    assert score(task_of(name), document(task_of(name), tmp_path, task_of(name).prompt.split("\n\n"))) == 0


@each_document
def test_a_document_that_lists_every_plausible_value_scores_low(name, tmp_path):
    task = task_of(name)
    lines, guesses = [], []
    for leaf in task.leaves():
        held = leaf.check
        if number := held.number:
            label, values = number.label[0][0], [f"{number.value + off:.2f}" for off in range(-3, 4)]
            lines += [f"{label}: {', '.join(values)}.", *(f"The {label} is {value}." for value in values)]
        if choice := held.choice:
            lines += [f"{choice.label[0][0]}: {option[0]}." for option in (choice.value, *choice.rivals)]
        listed = [*(group[0] for group in held.text), *held.without]
        listed += [*held.arguments.get("wanted", ()), *held.arguments.get("unwanted", ())]
        lines += [f"Perhaps {', '.join(listed)}."] if listed else []
        for cell in held.cells:
            value = cell.value[0] if isinstance(cell.value, tuple) else cell.value
            row = " ".join(group[0] for group in cell.row)
            guesses.append((row, cell.column[0].rstrip("*"), f"{value} or {wrong(value)}"))
    assert score(task, document(task, tmp_path, lines, guesses and [("Row", "Column", "Value"), *guesses])) < 3


def test_pasting_the_whole_handbook_earns_no_fact(tmp_path):
    task = task_of("welcome-sheet")
    assert score(task, document(task, tmp_path, [page.read_text() for page in task.corpus.iterdir()])) < 2
