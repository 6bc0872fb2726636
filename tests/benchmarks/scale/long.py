"""Long trials: the processor time of 300 calls with 6 KB results, and what a trial is charged for 5,000 files."""

import json
import sys
from statistics import median

from tests.benchmarks.scale.measure import HERE, compare_command, lines, measure, processor_seconds, row, scripted_model

CALLS, RESULT_BYTES, TRIALS = 300, 6000, 4
FILES, CALLS_AMONG_FILES = 5000, 40
READ = {"file": "pages/#.txt"}
WRITE = {"filename": "table-#.csv", "data_str": "[[#]]"}
LIMITS = ["--max-model-calls", 2 * CALLS, "--max-tool-calls", 2 * CALLS]


def long(folder, arguments):
    (folder / "pages").mkdir()
    for number in range(FILES):
        line = f'Page {number} has a line of "plain" text, like the others.\n'
        text = (line * RESULT_BYTES)[: RESULT_BYTES if number < CALLS else 50]
        (folder / f"pages/{number}.txt").write_text(f"{text}\nend{number}")
    with scripted_model() as url:
        many_calls(folder, url, max(1, round(TRIALS * arguments.size)))
        print()
        many_files(folder, url)


def many_calls(folder, url, trials):
    tasks = write_tasks(folder, trials, "ReadText", READ, CALLS, files=CALLS)
    agent = folder / "agent"
    agent.write_text(f"#!{sys.executable}\n{(HERE / 'outside_loop.py').read_text()}")
    agent.chmod(0o755)
    bare, solved = processor_seconds([sys.executable, HERE / "bare_loop.py", tasks, url, 1])
    assert int(solved) == trials
    row(f"{trials} trials of {CALLS} calls", "processor seconds", "times the bare loop")
    row("a bare loop on the `openai` SDK", f"{bare:.1f}", 1)
    for name, options in {"react": "", "langgraph": "", "command": f",run={agent}"}.items():
        command = compare_command(tasks, url, 1, out := folder / name, harnesses=[name + options])
        seconds, _ = processor_seconds([*command, *LIMITS], without=agent if options else None)
        assert [(line["score"], line["tool_calls"]) for line in lines(out)] == [(1, CALLS)] * trials
        row(f"`{name}`", f"{seconds:.1f}", f"{seconds / bare:.2f}")


def many_files(folder, url):
    row(f"seconds charged for {CALLS_AMONG_FILES} calls among {FILES:,} files", "`react`", "`langgraph`")
    for tool, given in {"ReadText": READ, "CsvFileGenerator": WRITE}.items():
        tasks = write_tasks(folder, 3, tool, given, CALLS_AMONG_FILES, files=FILES)
        measure(compare_command(tasks, url, 1, out := folder / tool, harnesses=["react", "langgraph"]))
        found = lines(out)
        assert {(line["status"], line["tool_calls"]) for line in found} == {("completed", CALLS_AMONG_FILES)}
        charged = ([line["seconds"] for line in found if line["harness"] == name] for name in ("react", "langgraph"))
        row(tool, *(f"{median(seconds):.2f}" for seconds in charged))


def write_tasks(folder, count, tool, arguments, calls, files):
    task = {
        "prompt": f"Call the tool {calls} times with {json.dumps(arguments)}",
        "files": [f"pages/{number}.txt" for number in range(files)],
        "tools": [tool],
        "answer": f"end{calls - 1}",
    }
    (path := folder / f"{tool}-{files}.json").write_text(json.dumps([{"id": f"t{n}", **task} for n in range(count)]))
    return path
