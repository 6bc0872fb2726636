"""Opens the report of a large made-up run:  python -m tests.benchmarks.report [TRIALS]

Five harnesses, five models and two repeats. Each trial has five model calls, four tool calls and a deliverable.
"""

import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from evaluation.messages import Message, ToolCall, ToolResult, Usage
from evaluation.records.events import EVENTS, ModelEvent, ToolEvent, event_line
from tests.support.made_up_runs import random_trials, write_run


def trace(generator):
    def words(count):
        return " ".join(f"w{generator.randrange(2000)}" for _ in range(count))

    events, new = [], (Message.system(words(200)), Message.user(words(60)))
    for turn in range(5):
        call, result = ToolCall(str(turn), "OCR", '{"image": "a.png"}'), words(150)
        reply = Message("assistant", (call,)) if turn < 4 else Message.assistant(words(40))
        events.append(ModelEvent(at=turn, seconds=1, new=new, sent=(), reply=reply, usage=Usage(1, 900, 0, 40)))
        if turn < 4:
            events.append(ToolEvent(at=turn, seconds=1, name="OCR", arguments={}, text=result, call_id=call.id))
            new = (Message.results(ToolResult(result, call_id=call.id)),)
    return b"".join(map(event_line, events))


def make_run(folder, count):
    trials = random_trials(count // 50, [f"harness-{n}" for n in range(5)], [f"model-{n}" for n in range(5)], 2)
    traces = [trace(random.Random(seed)) for seed in range(50)]
    for number, trial in enumerate(trials):
        (folder / trial.dir / "workspace").mkdir(parents=True)
        (folder / trial.dir / "workspace/notes.md").write_text("Notes. " * 100)
        (folder / trial.dir / EVENTS).write_bytes(traces[number % 50])
    write_run(folder, [trial.model_copy(update={"deliverables": ("notes.md",)}) for trial in trials])


def browse(report):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable")
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector("#cost .canvas svg")
        seconds = time.perf_counter() - start
        cpu = next(m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "ProcessTime")
        print(f"open {report.stat().st_size / 1e6:.1f} MB: {seconds:.1f} s ({cpu:.1f} s of the page's CPU)")
        start = time.perf_counter()
        page.locator("button.task").first.click()
        page.locator(".timeline").nth(4).wait_for()
        print(f"open five traces: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        make_run(Path(name), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
        subprocess.run([sys.executable, "-m", "harnesses", "report", name], check=True, stdout=subprocess.DEVNULL)
        browse(Path(name) / "report.html")
