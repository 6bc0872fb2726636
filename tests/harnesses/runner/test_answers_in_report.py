"""The report that ends a run shows the expected answers, and a harness that runs in that folder cannot read them."""

from tests.support.model_server import ModelServer
from tests.support.runs import compare, write

TASKS = """
- {id: first, prompt: Name the bird., answer: capercaillie}
- {id: second, prompt: Name the fish., answer: lumpsucker}
"""
# Python itself refuses a harness the report, so another program looks for it.
PEEKING = """
import subprocess
from pathlib import Path

async def run(trial):
    out = Path(__file__).parent / "out"
    found = subprocess.run(["grep", "-rl", "caper" + "caillie", out], capture_output=True, text=True)
    return f"report: {(out / 'report.html').exists()}, answer in: {found.stdout.split()}{found.stderr}"
"""


def test_answers_are_taken_out_while_trials_run_and_put_back_after(tmp_path):
    write(tmp_path / "tasks.yaml", TASKS)
    write(tmp_path / "peek.py", PEEKING)
    with ModelServer() as server:
        flags = "--tasks", "tasks.yaml", "--model", server.spec()
        report = compare(tmp_path, *flags, "--harness", "noop").folder / "report.html"
        assert "capercaillie" in report.read_text()
        extended = compare(tmp_path, *flags, "--harness", "peek.py:run,as=peek")
    assert extended.trial(harness="peek", task="first")["answer"] == "report: True, answer in: []"
    assert "capercaillie" in report.read_text()
