"""Short generated tasks: four questions on one or two files. They are this project's own, and model-written."""

import csv
from collections.abc import Mapping
from pathlib import Path
from random import Random

from mcp_tools.core.hashes import hash_of
from mcp_tools.core.writing import write_whole
from tasks.archives import cached
from tasks.check import Check
from tasks.errors import InputError
from tasks.suites.briefs.brief import Brief, Part, Subject
from tasks.suites.generated import keeping_files, seeds
from tasks.task import Checkpoint, Step, Task, TaskFile

_CHOICES = {"subjects": ("study", "pilot"), "notes": ("some", "none")}
"""The first of each is the default."""
_READERS = (("ReadCSV", "csv_file"), ("ReadText", "file"))


def load(options: Mapping[str, str]) -> list[Task]:
    """An instance of each subject for the first seed, then for the next."""
    numbers = seeds("briefs", options, *_CHOICES)
    use, notes = (_chosen(options, key) for key in _CHOICES)
    with Path(__file__).with_name("subjects.csv").open(encoding="utf-8") as file:
        subjects = [Subject(*row[1:]) for row in csv.reader(file) if row[0] == use]
    return [_task(subject, seed, notes == "some") for seed in numbers for subject in subjects]


def _chosen(options: Mapping[str, str], key: str) -> str:
    if (value := options.get(key, _CHOICES[key][0])) not in _CHOICES[key]:
        raise InputError(f"briefs: {key} must be {' or '.join(_CHOICES[key])}, not {value!r}.")
    return value


def _task(subject: Subject, seed: int, may_have_note: bool) -> Task:
    brief = Brief(subject, Random(f"{subject.thing} {seed}"), may_have_note)
    files, parts = brief.files(), list(enumerate(brief.parts(), 1))
    questions = "".join(f"\n{number}. {part.question}" for number, part in parts)
    return Task(
        id=f"{subject.thing}-{seed}",
        prompt=brief.opening() + questions,
        files=tuple(_kept(name, text) for name, text in files.items()),
        tools=tuple(tool for tool, _ in _READERS),
        cluster=subject.thing,
        scenario="table and note" if len(files) > 1 else "table",
        checkpoints=tuple(_checkpoint(number, part) for number, part in parts),
        chain=(
            *(
                Step(tool=tool, arguments={argument: name}, text=text)
                for (tool, argument), (name, text) in zip(_READERS, files.items(), strict=False)
            ),
            Step(text="\n".join(f"{number}. {part.answer}" for number, part in parts)),
        ),
    )


def _checkpoint(number: int, part: Part) -> Checkpoint:
    rivals = [each for each in part.among if each != part.answer]
    check = Check(
        python=f"{__name__}.check:answers", arguments={"question": number, "value": part.answer, "rivals": rivals}
    )
    return Checkpoint(id=part.kind, requirements=f"This question is answered rightly: {part.question}", check=check)


def _kept(name: str, text: str) -> TaskFile:
    folder = cached("briefs")
    source = folder / hash_of(text)[:16] / name
    with keeping_files("briefs", folder):
        if not source.is_file() or source.read_bytes() != text.encode():
            write_whole(source, text)
    return TaskFile(path=name, source=source)
