import json
import shutil
import signal
import subprocess
import threading
from collections import Counter

import psutil
import pytest

from harnesses.cli import main
from harnesses.storage.run_folder import RunFolder
from tests.support.model_server import ModelServer
from tests.support.runs import Finished, calculating, command, compare, sums, write

AGENT = """
from helper import ADVICE
from harnesses import Message

async def run(trial, tries: int = 1):
    reply = await trial.chat([Message.system(ADVICE), Message.user(trial.prompt)], trial.tools)
    return (await trial.run_calls(reply.tool_calls)).parts[0].text
"""


def stop_midway(folder, server, arguments, how, after):
    """Start a run, and signal it while the model holds back its reply to a request."""
    reached, release = threading.Event(), threading.Event()

    def script(seen):
        if seen.number >= after:
            reached.set()
            release.wait()
        return calculating(seen)

    server.play(script)
    with subprocess.Popen(
        command(*arguments), cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert reached.wait(120)
            workers = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(how)
            # The workers hold the pipes too, so this returns only once they have ended.
            stdout, stderr = run.communicate(timeout=120)
        finally:
            release.set()
            run.kill()
    assert workers
    return Finished(run.returncode, stdout, stderr, folder / "out")


def test_a_run_that_is_killed_interrupted_and_torn_finishes_with_no_trial_repeated(tmp_path):
    with ModelServer(calculating) as server:
        arguments = ["--tasks", sums(tmp_path, 10), "--harness", "react", "react,as=again", "--concurrency", 2]
        arguments += ["--model", server.spec()]
        stop_midway(tmp_path, server, arguments, signal.SIGKILL, after=5)
        killed = stop_midway(tmp_path, server, arguments, signal.SIGKILL, after=9).lines
        with (tmp_path / "out/trials.jsonl").open("a") as trials:
            trials.write('{"task": "t9", "clus')
        interrupted = stop_midway(tmp_path, server, arguments, signal.SIGINT, after=9)
        assert interrupted.status == 130
        assert "--out out" in interrupted.stderr
        assert "Traceback" not in interrupted.stderr
        before = interrupted.lines
        assert 0 < len(killed) < len(before) < 20
        assert sum(count == 1 for count in Counter(line["task"] for line in before).values()) <= 2
        server.play(calculating)
        run = compare(tmp_path, *arguments)
        assert len(server.requests) == 2 * (20 - len(before))
    assert run.status == 0
    assert run.lines[: len(before)] == before
    assert len(run.lines) == len(run.trials) == 20
    assert {(trial["score"], trial["model_calls"]) for trial in run.trials} == {(1, 2)}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    write(folder / "agent.py", AGENT)
    write(folder / "helper.py", "ADVICE = 'Think.'")
    sums(folder, 2)
    with ModelServer(calculating) as server:
        run = compare(
            folder, "--tasks", "tasks.json", "--harness", "agent.py:run,as=a", "--model", server.spec(as_="m")
        )
    assert run.status == 0, run.stderr
    return folder


@pytest.fixture
def moved(first_run, tmp_path, monkeypatch):
    shutil.copytree(first_run, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def again(*more, harness="agent.py:run,as=a", model=""):
    model = f"openai/scripted,base_url=http://127.0.0.1:1/v1,as=m{model}"
    return main(["compare", "--tasks", "tasks.json", "--harness", harness, "--model", model, "--out", "out", *more])


def test_a_moved_folder_is_extended_from_another_port(moved):
    sums(moved, 3)
    with ModelServer(calculating) as server:
        harnesses = ["--harness", "agent.py:run,as=a", "react", "--repeats", 2]
        run = compare(moved, "--tasks", "tasks.json", *harnesses, "--model", server.spec(as_="m"))
    assert run.status == 0, run.stderr
    assert len(run.lines) == len(run.trials) == 12
    assert len(server.requests) == 4 + 6 * 2


def test_a_part_of_the_run_leaves_the_rest_in_the_summary(moved):
    assert again("--only", "t1") == 0
    assert json.loads((moved / "out/summary.json").read_text())["cells"][0]["tasks"] == 2


@pytest.mark.parametrize(
    ("flags", "given", "edit", "named"),
    [
        (["--max-model-calls", "9"], {}, None, "max_model_calls was 50 and is now 9"),
        ([], {"model": ",temperature=1"}, None, "temperature was not set and is now 1"),
        ([], {"harness": "agent.py:run,tries=2,as=a"}, None, "tries was 1 and is now 2"),
        ([], {"harness": "react,as=a"}, None, "name was agent.py:run and is now react"),
        ([], {}, ("agent.py", "parts[0]", "parts[-1]"), "Harness a: the content of agent.py was edited"),
        ([], {}, ("helper.py", "Think", "Guess"), "Harness a: the content of helper.py was edited"),
        ([], {}, ("tasks.json", "Compute 11 * 3", "Find 11 * 3"), "Task t1"),
    ],
)
def test_a_change_under_the_same_label_is_refused_and_nothing_is_lost(moved, capsys, flags, given, edit, named):
    if edit:
        path = moved / edit[0]
        path.write_text(path.read_text().replace(*edit[1:]))
    before = [(moved / "out" / name).read_bytes() for name in ("run.json", "trials.jsonl")]
    assert again(*flags, **given) == 2
    error = capsys.readouterr().err
    assert named in error
    assert "--out" in error
    assert before == [(moved / "out" / name).read_bytes() for name in ("run.json", "trials.jsonl")]


def test_a_second_process_is_refused(moved):
    with RunFolder.locked(moved / "out"):
        run = compare(moved, "--tasks", "tasks.json", "--harness", "noop")
    assert run.status == 2
    assert "Another process" in run.stderr


def test_a_damaged_line_is_named(moved, capsys):
    trials = moved / "out/trials.jsonl"
    trials.write_text("{oops\n" + trials.read_text())
    assert again() == 2
    assert "line 1" in capsys.readouterr().err


def test_a_folder_of_other_files_is_not_written_to(moved, capsys):
    assert again("--out", ".") == 2
    assert "holds other files" in capsys.readouterr().err
    assert not (moved / "run.json").exists()
