"""Patterns in others' trajectories, and what they cost:  GTA_DATA=DIR python -m tests.benchmarks.patterns

DIR holds `tau-bench/` with `labelled_failures.jsonl.gz` and the retail tasks. A trajectory is a list of `messages`.
"""

import gzip
import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from evaluation.messages import Message, Text, ToolCall, ToolResult, Usage
from evaluation.patterns import TrialTrace, patterns_in
from evaluation.patterns.reading import trace_of
from evaluation.patterns.reference import skipped_tools, unasked_calls
from evaluation.records.counts import steps
from evaluation.records.events import ModelEvent, ToolEvent, read_events
from evaluation.records.folder import read_manifest, read_trials
from evaluation.records.grade import Grade
from evaluation.records.manifest import TaskEntry
from evaluation.summary.build import samples_by_cell
from evaluation.summary.losses import rank_patterns
from tasks.task import Step, Task
from tests.benchmarks.report import make_run
from tests.support.made_up_runs import trial

CONVERSATION = TaskEntry(hash="", prompt="", kind="checkpoints", cluster="", has_user=True)


def events_of(messages):
    events, new, waiting = [], [], []
    for message in messages:
        text = message["content"] or ""
        if message["role"] == "assistant":
            waiting = list(message.get("tool_calls") or ())
            calls = (ToolCall("", call["name"], json.dumps(call["arguments"])) for call in waiting)
            reply = Message("assistant", (Text(text), *calls))
            events.append(ModelEvent(at=0, seconds=0, new=tuple(new), sent=(), reply=reply, usage=Usage()))
            new = []
        elif message["role"] == "tool":
            error = "failed" if text.startswith("Error") else None
            events.append(ToolEvent(at=0, seconds=0, text=text, error=error, **waiting.pop(0)))
            new.append(Message.results(ToolResult(text)))
        else:
            new.append(Message.user(text))
    return events


def labelled_failures(data):
    """Chance is that of a step drawn at random being one that a pattern marks."""
    tasks = json.loads((data / "tau_bench/envs/retail/tasks_test.json").read_text())
    lines = list(map(json.loads, gzip.decompress((data / "labelled_failures.jsonl.gz").read_bytes()).splitlines()))
    hits, chance, marks, names, users = 0, 0, 0, Counter(), 0
    for line in lines:
        chain = [Step(tool=each["name"], arguments=each["kwargs"]) for each in tasks[int(line["task"])]["actions"]]
        task, events = Task.model_construct(chain=chain, environment=True), events_of(line["messages"])
        made = steps(events)
        grade = Grade(score=0, solved=False, skipped=skipped_tools(task, made), unasked=unasked_calls(task, made))
        record = trial(line["task"], "agent", 0, kind="checkpoints", grade=grade)
        shown = patterns_in(trace := TrialTrace(record, events, CONVERSATION))
        roles = [message["role"] for message in line["messages"][: line["decisive_message"] + 1]]
        marks += len(marked := set(shown.values()))
        if roles[-1] == "user":
            users += 1
            continue
        hits += roles.count("assistant") in marked
        names.update(name for name, step in shown.items() if step == roles.count("assistant"))
        chance += len(marked) / trace.last_step
    print(f"A pattern is on the labelled step in {hits} of {len(lines)} failures; chance gives {chance:.1f}: {names}")
    print(f"Patterns mark {marks / len(lines):.1f} steps of a trial. In {users}, the labelled message is the user's.")


def processor_time(count):
    """All that a report does for patterns, on traces that it has parsed already."""
    with tempfile.TemporaryDirectory() as name:
        make_run(folder := Path(name), count)
        manifest, trials, shown, spent = read_manifest(folder), read_trials(folder), {}, 0
        for each in trials:
            events, start = read_events(folder / each.dir), time.process_time()
            shown[each.key] = patterns_in(trace_of(folder, manifest, each, events))
            spent += time.process_time() - start
        start = time.process_time()
        rank_patterns(samples_by_cell(trials, manifest, manifest.analysis), shown)
        print(f"Finding patterns: {spent:.1f} s of CPU. Ranking them: {time.process_time() - start:.1f} s.")


if __name__ == "__main__":
    if data := os.environ.get("GTA_DATA"):
        labelled_failures(Path(data, "tau-bench"))
    processor_time(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
