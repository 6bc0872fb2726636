"""`why --fork`, on trials of four calls whose slips are certain to lose."""

import json
import shutil

import pytest

from evaluation.records.folder import read_trials
from harnesses.api import InputError, compare, why
from harnesses.cli import main
from tests.support.model_server import Fault, ModelServer
from tests.support.runs import write
from tests.support.slips import Slipping, slip_tasks

MINE = """
from harnesses.builtin import react

async def run(trial):
    return await react.run(trial)
"""


@pytest.fixture
def server():
    with ModelServer(Slipping(4, before=1, after=0, hopeless=0)) as server:
        yield server


@pytest.fixture
def lose(tmp_path, server, monkeypatch):
    """Makes a run whose trials are all lost. From then on the model does not slip."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))

    def lose(slips=None, options=(), harness="react", **settings):
        tasks, model = slip_tasks(tmp_path, slips or {"a": 2}), server.spec(**dict(options))
        compare(tasks=tasks, harness=harness, model=model, out=tmp_path / "run", quiet=True, **settings)
        server.script.planting = False
        server.requests.clear()
        return tmp_path / "run"

    return lose


def fork(run, harness="react", **settings):
    return why(run, fork=True, harness=harness, quiet=True, **settings).decisive


def test_the_command_finds_each_step_leaves_the_run_as_it_was_and_pays_once(lose, server, capsys):
    run = lose({"early": 1, "middle": 2, "last": 4, "hopeless": 0}, {"seed": 7, "input_price": 1, "output_price": 1})
    files = [run / name for name in ("trials.jsonl", "run.json", "summary.json", "spent.txt")]
    before = [file.read_bytes() for file in files]
    command = ["why", str(run), "--fork", "--harness", "react"]
    assert main([*command, "--dry-run"]) == 0
    assert "cost about $0.14" in " ".join(capsys.readouterr().err.split())
    assert not server.requests
    assert not (run / "forks").exists()

    assert main([*command, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["decisive"]
    assert [(each["task"], each["step"], each["before"], each["after"]) for each in found] == [
        ("early", 1, 1, 0),
        ("middle", 2, 1, 0),
        ("last", 4, 1, 0),
        ("hopeless", None, None, None),
    ]
    assert sum(each["live_calls"] for each in found) == len(server.requests)
    assert not any("seed" in request.body for request in server.requests)
    assert [file.read_bytes() for file in files] == before

    server.requests.clear()
    assert main([*command, "--only", "middle,hopeless"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "middle: Model call 2 of 4 is decisive." in said
    assert "hopeless: No single step." in said
    assert not server.requests
    assert "Model call 4 of 4 is decisive" in (run / "report.html").read_text()


def test_each_repeat_is_forked_from_its_own_recording(lose, server):
    model = server.script

    def slips_later_in_the_second_repeat(seen):
        seen.body = json.loads(json.dumps(seen.body).replace("slip 2", "slip 3" if seen.number >= 4 else "slip 2"))
        return model(seen)

    server.play(slips_later_in_the_second_repeat)
    run = lose(repeats=2, concurrency=1)
    model.planting = False
    assert [(each["repeat"], each["step"]) for each in fork(run)] == [(0, 2), (1, 3)]


def test_rollouts_of_a_faulted_arm_meet_its_faults(lose):
    run = lose({"a": 4}, faults="error=0.6")
    assert fork(run, "react+faults", rollouts=4)[0]["step"] == 4
    (met,) = {trial.faults for trial in read_trials(run) if trial.harness == "react+faults"}
    assert met > 0
    assert {trial.faults for trial in read_trials(next((run / "forks").iterdir()))} == {met}


def test_a_limit_on_the_cost_stops_the_search_and_a_higher_one_goes_on(lose, server):
    run = lose(options={"input_price": 1000, "output_price": 0}, max_run_cost=0.9)  # Ten cents a call.
    (found,) = fork(run, concurrency=1)
    assert len(server.requests) in (5, 6)
    assert found["step"] is None
    assert "--max-run-cost" in found["unfinished"]
    (found,) = fork(run, max_run_cost=20)
    assert (found["step"], found["before"], found["unfinished"]) == (2, 1, None)


def test_rollouts_that_an_outage_spoils_are_no_failures(lose, server):
    run, model = lose(options={"retries": 0}), server.script
    server.play(lambda seen: Fault(500) if seen.number % 9 == 4 else model(seen))
    (found,) = fork(run)
    assert (found["step"], found["before"], found["after"]) == (2, 1, 0)
    assert "infra_error" in (run / "forks/react/trials.jsonl").read_text()


def test_rollouts_that_leave_the_recording_before_their_fork_do_not_count(lose, tmp_path, capsys):
    clock = """
    import time
    from harnesses import Message

    async def run(trial):
        for _ in range(4):
            await trial.chat([Message.user(f"{trial.prompt} {time.time()}")])
        return "41"
    """
    run = lose(harness=f"{write(tmp_path / 'clock.py', clock)}:run,as=clock")
    assert main(["why", str(run), "--fork", "--harness", "clock", "--json"]) == 1
    (found,) = json.loads(capsys.readouterr().out)["decisive"]
    assert (found["step"], found["rollouts"]) == (None, 0)
    assert "left the recording at model call 1" in found["unfinished"]


def test_a_run_at_temperature_0_needs_another_model_to_take_over(lose, server):
    run = lose(options={"temperature": 0})
    with pytest.raises(InputError, match=r"temperature 0.*--with"):
        fork(run)
    with ModelServer(server.script) as other:
        (found,) = fork(run, with_=other.spec("anthropic", "strong", temperature=0))
    assert (found["step"], found["taken_over_by"]) == (2, "anthropic/strong,temperature=0")
    assert {each["rollouts"] for each in found["curve"]} == {1}
    assert other.requests
    assert not server.requests


def test_an_edited_harness_is_forked_as_it_was_and_an_edited_task_is_refused(lose, tmp_path):
    run = lose(harness=f"{write(tmp_path / 'mine.py', MINE)}:run,as=mine")
    write(tmp_path / "mine.py", "raise SystemExit")
    assert fork(run, "mine")[0]["step"] == 2
    slip_tasks(tmp_path, {"a": 3})
    with pytest.raises(InputError, match=r"Task a .* edited"):
        fork(run, "mine")


def test_the_folder_does_not_decide_where_a_key_goes_unless_it_is_trusted(lose, server, tmp_path, monkeypatch):
    run = shutil.copytree(lose(), tmp_path / "copy")
    monkeypatch.setenv("MY_KEY", "sk-of-the-reader-0123456789")
    with ModelServer(server.script) as other:
        stored = json.loads((run / "run.json").read_text())
        stored["flags"]["model"] = [other.spec(key_env="MY_KEY")]
        (run / "run.json").write_text(json.dumps(stored))
        assert fork(run, rollouts=4)[0]["step"] == 2
        shutil.rmtree(run / "forks")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another user"))
        with pytest.raises(InputError, match="--trust"):
            fork(run)
        assert not other.requests
        assert fork(run, rollouts=4, trust=True)[0]["step"] == 2
        assert other.requests


def test_bad_flags_are_named(lose, capsys):
    run = lose()
    for flags, message in {
        "--fork": "--fork needs --harness",
        "--rollouts 3": "--rollouts needs --fork",
        "--fork --harness react --rollouts 0": "--rollouts: expected",
        "--fork --harness react --only b": "no task b",
    }.items():
        assert main(["why", str(run), *flags.split()]) == 2
        assert message in capsys.readouterr().err
