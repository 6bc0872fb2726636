import resource

import pytest

from evaluation.records.folder import read_trials
from evaluation.records.trial import TrialRecord
from harnesses.storage.run_folder import RunFolder
from tests.support.namespaces import isolated, mount_memory
from tests.support.runs import compare, sums, write

WRITES = """
from contextlib import suppress

async def run(trial, size: int):
    with suppress(OSError):
        (trial.workspace / "made.bin").write_bytes(bytes(size))
        return str(eval(trial.prompt.removeprefix("Compute")))
    return "I could not save it."
"""


def test_a_line_that_does_not_fit_is_taken_back(tmp_path):
    def record(task):
        return TrialRecord(task=task, cluster=task, harness="h", model="m", status="completed", score=1, dir="d")

    folder, limits = RunFolder(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    folder.append(record("first"))
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / "trials.jsonl").stat().st_size + 100, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            folder.append(record("second"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    folder.append(record("third"))
    assert [trial.task for trial in read_trials(tmp_path)] == ["first", "third"]


def fills_both_disks(folder):
    write(folder / "mine.py", WRITES)
    flags = ["--tasks", sums(folder, 12), "--harness", f"mine.py:run,size={2**21}", "--concurrency", 2]
    flags += ["--model", "openai/uncalled,base_url=http://127.0.0.1:1/v1"]
    disk, scratch = folder / "disk", folder / "scratch"

    def attempt():
        return compare(folder, *flags, out=disk / "out", env={"TMPDIR": str(scratch)})

    mount_memory(disk, "9m")
    mount_memory(scratch, "1500k")
    run = attempt()
    assert (run.status, run.lines) == (1, []), run
    assert f"No space left on device: '{scratch}'" in run.stderr, run

    mount_memory(scratch, "100m")
    run = attempt()
    before = run.lines
    assert (run.status, len(run.stderr.splitlines())) == (1, 1), run
    assert "No space left on device" in run.stderr, run
    assert 0 < len(before) < 12

    mount_memory(disk, "100m")
    run = attempt()
    assert run.status == 0, run
    assert run.lines[: len(before)] == before
    assert [line["score"] for line in run.lines] == [1] * 12
    assert {(run.folder / line["dir"] / "workspace/made.bin").stat().st_size for line in run.lines} == {2**21}
    assert not list(scratch.iterdir())


@pytest.mark.real
def test_a_full_disk_stops_the_run_costs_no_harness_its_score_and_resumes(tmp_path):
    isolated(fills_both_disks, tmp_path)


FILLS_ONCE = """
import tempfile
from contextlib import suppress
from pathlib import Path

async def run(trial, mark: str):
    if Path(mark).exists():
        return "22"
    Path(mark).touch()
    with tempfile.TemporaryFile(buffering=0) as filler:
        with suppress(OSError):
            while filler.write(bytes(2**20)):
                pass
        await trial.call_tool("Calculator", {"expression": "1 / 0"})
    return "I could not."
"""


def fills_the_disk_for_a_moment(folder):
    write(folder / "mine.py", FILLS_ONCE)
    mount_memory(scratch := folder / "scratch", "9m")
    flags = ["--tasks", sums(folder, 1), "--harness", f"mine.py:run,mark={folder / 'mark'}"]
    run = compare(folder, *flags, "--model", "openai/no,base_url=http://127.0.0.1:1/v1", env={"TMPDIR": str(scratch)})
    assert (run.status, run.trial()["score"]) == (0, 1), run


@pytest.mark.real
def test_a_trial_that_met_a_briefly_full_disk_runs_again(tmp_path):
    isolated(fills_the_disk_for_a_moment, tmp_path)
