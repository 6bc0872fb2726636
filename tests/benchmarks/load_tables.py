"""How the time and memory of loading a table of tasks grow with its rows.

Each figure is from a fresh process, after its imports: processor time, and the growth of its peak resident memory.
"""

import csv
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl
from arro3.core import Array, DataType, Table
from arro3.io import write_parquet

from tasks.load import load_tasks

SIZES = (5_000, 50_000)
FORMATS = ("csv", "jsonl", "parquet", "xlsx")
COLUMNS = ("id", "question", "answer", "topic", "split")
REPEATS = 3


def write(path, size):
    rows = [
        (f"q{n}", f"A depot holds {n} crates, and 17 leave. How many stay?", str(n - 17), f"topic {n % 9}", "test")
        for n in range(size)
    ]
    match path.suffix:
        case ".csv":
            with path.open("w", newline="") as file:
                csv.writer(file).writerows([COLUMNS, *rows])
        case ".jsonl":
            path.write_text("".join(json.dumps(dict(zip(COLUMNS, row, strict=True))) + "\n" for row in rows))
        case ".parquet":
            columns = {name: Array([row[at] for row in rows], DataType.string()) for at, name in enumerate(COLUMNS)}
            write_parquet(Table.from_pydict(columns), path)
        case ".xlsx":
            book = openpyxl.Workbook(write_only=True)
            sheet = book.create_sheet()
            for row in (COLUMNS, *rows):
                sheet.append(row)
            book.save(path)


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def measure(path):
    load_tasks(str(path.with_stem("1")))
    before, start = peak_megabytes(), time.process_time()
    count = len(load_tasks(str(path)))
    print(json.dumps([time.process_time() - start, peak_megabytes() - before, count]))


def in_child(*arguments):
    return subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True, capture_output=True).stdout


def main():
    print("| table |", " | ".join(f"{size:,} rows" for size in SIZES), "|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            write(Path(folder, f"1.{suffix}"), 1)
            cells = []
            for size in SIZES:
                # A child starts with its parent's peak, so the parent must stay small.
                in_child("write", path := Path(folder, f"{size}.{suffix}"), size)
                seconds, megabytes, count = min(json.loads(in_child("measure", path)) for _ in range(REPEATS))
                assert count == size
                cells.append(f"{seconds:.2f} s, {megabytes:.0f} MB")
            print(f"| {suffix} |", " | ".join(cells), "|")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", path, size]:
            write(Path(path), int(size))
        case ["measure", path]:
            measure(Path(path))
        case _:
            main()
