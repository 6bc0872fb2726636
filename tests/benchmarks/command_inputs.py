"""What the rows of `commands` work on. Each input is made when a row first names it."""

import csv
import json
import random
import shlex
import shutil
import sys
from functools import cached_property
from pathlib import Path

import openpyxl
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tests.benchmarks.report import make_run
from tests.benchmarks.scale import long
from tests.benchmarks.scale.measure import measure, write_tasks
from tests.support.odd_servers import on_stdio
from tests.support.runs import write

SHOP = Path(__file__).parents[2] / "docs/examples/shop"


def command_line(text):
    """`text` is the words after `gta-harness`, or a call of `api`."""
    if "api." in text:
        return [sys.executable, "-c", f"import asyncio; from harnesses import api; {text}"]
    return [sys.executable, "-m", "harnesses", *shlex.split(text)]


class Inputs:
    def __init__(self, folder, size, model, other_model):
        """`model` does sums and reads pages. `other_model` judges, proposes and answers `doctor`."""
        self.folder, self.size, self.model, self.other_model = folder, size, model, other_model
        self.out = folder / "out"
        folder.mkdir()

    def __getitem__(self, name):
        return getattr(self, name)

    def made_by(self, text, name):
        measure(command_line(f"{text.format_map(self)} --out {self.folder / name}"))
        return self.folder / name

    def tasks_with(self, name, **shared):
        tasks = [{"id": f"t{n}", "prompt": f"Job {n}.", "tools": [], "answer": "4", **shared} for n in range(self.size)]
        return write(self.folder / f"{name}.json", json.dumps(tasks))

    def files(self, name, count, length):
        for number in range(count):
            write(self.folder / f"{name}/{number}.txt", random.Random(number).randbytes(length // 2).hex())
        return name

    @cached_property
    def sums(self):
        return write_tasks(self.folder, self.size // 2)[0]

    @property
    def one_task(self):
        return write_tasks(self.folder, 1)[0]

    @cached_property
    def search_tasks(self):
        """Half cannot be solved, so that the proposer has lost trials to read."""
        sums = json.loads(write_tasks(self.folder, self.size)[0].read_text())
        tasks = sums[::2] + [task | {"answer": "1"} for task in sums[1::2]]
        return write(self.folder / "search.json", json.dumps(tasks))

    @cached_property
    def study(self):
        return f"--tasks {self.sums} --harness react react,as=twin --model {self.model} --concurrency 32"

    @cached_property
    def keywords(self):
        return f"tasks='{self.sums}', harness=['react', 'react,as=twin'], model='{self.model}', concurrency=32"

    @cached_property
    def run(self):
        return self.made_by("compare {study}", "run")

    @cached_property
    def bundle(self):
        return self.made_by("export {run} --format bundle", "run.zip")

    @cached_property
    def made_up_run(self):
        make_run(self.folder / "made-up", self.size)
        return self.folder / "made-up"

    @cached_property
    def judged_tasks(self):
        leaves = [{"id": f"c{n}", "requirements": f"It gives digit {n} of the product."} for n in range(3)]
        sums = json.loads(write_tasks(self.folder, self.size)[0].read_text())
        tasks = [{key: task[key] for key in ("id", "prompt", "tools")} | {"checkpoints": leaves} for task in sums]
        return write(self.folder / "judged.json", json.dumps(tasks))

    @cached_property
    def judged_run(self):
        return self.made_by("compare --tasks {judged_tasks} --harness react --model {model} --judge {other_model}", "j")

    @cached_property
    def long_run(self):
        self.files("pages", self.size, long.RESULT_BYTES)
        tasks = long.write_tasks(self.folder, 1, "ReadText", long.READ, self.size, files=self.size)
        limits = " ".join(map(str, long.LIMITS))
        return self.made_by(f"compare --tasks {tasks} --harness react langgraph --model {{model}} {limits}", "long")

    def scores(self, harnesses, tasks):
        luck = random.Random(0).random
        rows = (
            f"t{t},h{h},m,{int(luck() < 0.3 + 0.4 * h / harnesses)}\n" for h in range(harnesses) for t in range(tasks)
        )
        return write(self.folder / f"scores-{harnesses}.csv", "task,harness,model,score\n" + "".join(rows))

    @property
    def many_harnesses(self):
        return self.scores(self.size, 500)

    @property
    def many_scores(self):
        return self.scores(5, self.size // 5)

    @property
    def sharing_a_corpus(self):
        return self.tasks_with("corpus", corpus=self.files("pages", 800, 500))

    @property
    def sharing_a_state(self):
        return self.tasks_with("state", state=self.files("pages", 800, 500))

    @property
    def large_state(self):
        return self.tasks_with("large", state=self.files("large", 30, 100_000))

    @property
    def plain_server(self):
        python, script = shlex.split(on_stdio(self.folder, ""))
        return self.tasks_with("plain", servers={"plain": {"command": python, "args": [script]}})

    @property
    def shop(self):
        shutil.copytree(SHOP, self.folder / "shop")
        server = {"command": "python", "args": ["${TASK_DIR}/shop/shop.py"]}
        return self.tasks_with("shop", state="shop/seed", servers={"shop": server})

    @cached_property
    def table(self):
        """Without its suffix: the same tasks are there in each format."""
        header, path = ("id", "prompt", "answer", "split"), self.folder / "table"
        rows = [(f"q{n}", f"Of {n} crates, 17 leave. How many stay?", str(n - 17), "test") for n in range(self.size)]
        with path.with_suffix(".csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *rows])
        lines = [json.dumps(dict(zip(header, row, strict=True))) for row in rows]
        write(path.with_suffix(".jsonl"), "\n".join(lines))
        write(path.with_suffix(".yaml"), "".join(f"- {line}\n" for line in lines))
        columns = {name: Array([row[at] for row in rows], DataType.string()) for at, name in enumerate(header)}
        write_parquet(Table.from_pydict(columns), path.with_suffix(".parquet"))
        sheet = (book := openpyxl.Workbook(write_only=True)).create_sheet()
        for row in (header, *rows):
            sheet.append(row)
        book.save(path.with_suffix(".xlsx"))
        return path

    @property
    def huge_yaml(self):
        (path := self.folder / "huge.yaml").write_text("- {id: t, prompt: Add., answer: 4, tools: []}\n" * self.size)
        return path
