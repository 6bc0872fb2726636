"""`--faults`: the room at the tool door by itself, and then whole runs."""

import json
from collections import Counter
from types import SimpleNamespace

import pytest
from reportlab.pdfgen.canvas import Canvas

from evaluation.records.conditions import Conditions
from evaluation.records.events import ToolEvent
from evaluation.records.trial import TrialKey
from harnesses.cli import main
from harnesses.execution.clock import CallClock
from harnesses.execution.faults import Faults
from harnesses.execution.job import Job
from harnesses.study.config import StudyConfig
from mcp_tools.core.outcome import Outcome, Picture
from tasks.errors import InputError
from tests.support.model_server import ModelServer
from tests.support.runs import Finished, calculating, compare, sums, write

WHOLE = Outcome("0123456789" * 4, images=(Picture("image/png", ""),))


async def called(rates, names, task="t", repeat=0, harness="h", result=WHOLE):
    """For each call: its fault, its outcome, whether it reached the tool, and its time."""
    job = Job(TrialKey(task, harness, "m", repeat), "", (), (), None, Conditions(faults=rates), "", like_repeat=repeat)
    faults, calls = Faults(job), []
    for name in names:
        call, watch = SimpleNamespace(ran=False), CallClock(0, lambda: 0)

        async def run(call=call):
            call.ran = True
            return result

        call.outcome, call.fault = await faults.call(name, run, watch)
        call.seconds = watch.charged
        calls.append(call)
    return calls


async def test_each_kind_comes_at_its_rate_and_does_what_it_says():
    calls = await called("error=0.2,timeout=0.1,empty=0.15,truncated=0.05", "a" * 4000)
    shares = {kind: count / len(calls) for kind, count in Counter(call.fault for call in calls).items()}
    assert shares == pytest.approx(
        {None: 0.5, "error": 0.2, "timeout": 0.1, "empty": 0.15, "truncated": 0.05}, abs=0.02
    )
    seen = {(call.fault, call.ran, call.outcome.error, call.seconds) for call in calls}
    assert seen == {
        *((kind, True, None, 0) for kind in (None, "empty", "truncated")),
        ("error", False, "failed", 0),
        *(("timeout", ran, "failed", 30) for ran in (True, False)),
    }
    assert {call.outcome for call in calls if call.fault == "empty"} == {Outcome("")}
    cut = [call.outcome for call in calls if call.fault == "truncated"]
    assert all(10 <= len(each.text) < 30 and WHOLE.text.startswith(each.text) and not each.images for each in cut)


async def test_a_tool_that_is_down_stays_down_and_the_others_work():
    calls = await called("down=0.05", "a" * 200 + "b")
    first = [call.fault for call in calls].index("down")
    assert first > 0
    assert {(call.fault, call.ran) for call in calls[first:-1]} == {("down", False)}
    assert calls[-1].outcome == WHOLE


async def test_faults_depend_on_the_task_the_repeat_and_the_tool_but_not_on_the_harness_or_other_calls():
    async def faults(names="a" * 30, **how):
        return [call.fault for call in await called("error=0.5", names, **how)]

    assert await faults() == await faults(harness="other") == (await faults("ab" * 30))[::2]
    assert await faults() not in (await faults(task="u"), await faults(repeat=1), await faults("b" * 30))


async def test_reading_a_skill_never_fails():
    assert [call.fault for call in await called("error=1", ["ReadSkill", "OCR"])] == [None, "error"]


def test_the_plan_counts_the_verdict_on_the_loss(capsys):
    assert main(["compare", "--dry-run", "--limit", "2", "--harness", "echo", "noop", "--faults", "error=0.2"]) == 0
    assert "among 3 comparisons" in " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize("kind", ["timeout", "empty", "truncated"])
async def test_a_real_outage_is_not_hidden(kind):
    outage = Outcome("The backend is down.", "backend")
    ran = [call for call in await called(f"{kind}=1", "a" * 20, result=outage) if call.ran]
    assert {(call.outcome, call.fault) for call in ran} == {(outage, None)}


@pytest.mark.parametrize(
    ("rates", "cause"),
    [
        ("eror=0.2", "'eror' is no kind of fault"),
        ("0.2", "Write KIND=RATE"),
        ("error=20%", "from 0 to 1"),
        ("error=20", "from 0 to 1"),
        ("error=nan", "from 0 to 1"),
        ("error=0,2", "no kind of fault"),
        ("error=0", "more than 0"),
        ("error=0.6,down=0.6", "at most 1"),
        ("error=0.1,error=0.2", "twice"),
    ],
)
def test_wrong_rates_are_refused(rates, cause):
    with pytest.raises(InputError, match=f"--faults: .*{cause}"):
        StudyConfig.read({"faults": rates})


@pytest.mark.parametrize("rates", ["empty=.1, error=0.20,down=0", {"empty": 0.1, "error": 0.2}])
def test_the_same_rates_are_stored_in_one_spelling(rates):
    assert StudyConfig.read({"faults": rates}).conditions.faults == "error=0.2,empty=0.1"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--faults error=0.2 --stop-early", "leave out --stop-early"),
        ("--faults error=0.2 --mode step", "calls no tool"),
        ("--harness react,as=a+faults", "needs --faults"),
    ],
)
def test_what_faults_cannot_go_with_is_refused(flags, cause, capsys):
    assert main(["compare", "--dry-run", *flags.split()]) == 2
    assert cause in capsys.readouterr().err


HARNESSES = """
import re

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harnesses import Message

async def retries(trial):
    messages = [Message.user(trial.prompt)]
    while (reply := await trial.chat(messages, trial.tools)).tool_calls:
        for _ in range(8):
            if not (results := await trial.run_calls(reply.tool_calls)).parts[0].is_error:
                break
        messages += [reply, results]
    return reply.text

async def over_http(trial):
    urls, sum = await trial.urls(), re.search(r"\\d+ \\* \\d+", trial.prompt)[0]
    async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {urls.token}"}) as http:
        async with Client(streamable_http_client(urls.mcp, http_client=http)) as client:
            return [(await client.call_tool("Calculator", {"expression": sum})).content[0].text for _ in range(3)][-1]
"""
RATES = ("--faults", "error=0.4,timeout=0.2")


def met(run, harness, task, repeat=0):
    events = run.events(harness=harness, task=task, repeat=repeat)
    return [event.fault for event in events if isinstance(event, ToolEvent)]


def results(run):
    return {(trial["task"], trial["harness"]): (trial["score"], trial["faults"]) for trial in run.trials}


def test_a_harness_that_retries_loses_less_in_a_run_that_is_resumed_and_reproduced(tmp_path):
    sums(tmp_path, 20)
    write(tmp_path / "mine.py", HARNESSES)
    with ModelServer(calculating) as server:
        flags = ["--tasks", "tasks.json", "--harness", "mine.py:retries,as=retries", "react", "--model", server.spec()]
        compare(tmp_path, *flags)
        run = compare(tmp_path, *flags, *RATES)
        changed = compare(tmp_path, *flags, "--faults", "error=0.1")
    assert run.status == 0, run.stderr
    assert changed.status == 2
    assert "faults was error=0.4,timeout=0.2 and is now error=0.1" in changed.stderr
    assert "retries loses" in run.stdout
    assert "!" not in run.stdout
    summary = run.json("summary.json")
    retries, react = summary["robustness"]
    assert (retries["clean"], react["clean"]) == (1, 1)
    assert retries["loss"] < react["ci"][0]
    assert retries["faults"] > react["faults"] == react["loss"]
    assert summary["comparisons"][1]["winner"] == summary["loss_comparisons"][0]["winner"] == "retries+faults"
    assert {trial["status"] for trial in run.trials} == {"completed"}
    assert not any(trial["faults"] for trial in run.trials if "+" not in trial["harness"])
    assert all(met(run, "react+faults", f"t{n}") == met(run, "retries+faults", f"t{n}")[:1] for n in range(20))
    # The model is asked again only where it sees a fault.
    assert len(server.requests) == 2 * 2 * 20 + sum(trial["score"] == 0 for trial in run.trials)

    assert main(["export", str(run.folder), "--format", "bundle", "--out", str(bundle := tmp_path / "run.zip")]) == 0
    assert main(["reproduce", str(bundle), "--out", str(tmp_path / "again")]) == 0
    assert results(Finished(0, "", "", tmp_path / "again")) == results(run)


def test_shared_first_rounds_outside_clients_and_forks_meet_the_same_faults(tmp_path):
    sums(tmp_path, 4)
    write(tmp_path / "mine.py", HARNESSES)
    arms = ["mine.py:over_http,as=http", "feedback,mode=retry,as=one", "feedback,mode=retry,as=two"]
    with ModelServer(calculating) as server:
        flags = ["--tasks", "tasks.json", "--model", server.spec(), "--harness"]
        run = compare(tmp_path, *flags, *arms, *RATES)
        forking = ["--replay", "out", "--fork-at", 2, "--repeats", 2]
        fork = compare(tmp_path, *flags, "feedback,mode=retry,as=one+faults", *forking, out="fork")
    assert (run.status, fork.status) == (0, 0), run.stderr + fork.stderr
    faults = {task: met(run, "http+faults", task) for task in ("t0", "t1", "t2", "t3")}
    assert any(each[0] != each[1] for each in faults.values())
    for task, expected in faults.items():
        assert met(run, "one+faults", task) == met(run, "two+faults", task) == expected
        assert met(fork, "one+faults", task, repeat=1) == expected
        assert met(run, "one", task) == met(run, "two", task) == [None] * 3
    notes = Counter(getattr(event, "topic", "") for trial in run.trials for event in run.events(dir=trial["dir"]))
    assert notes["shared"] == 2 * len(faults)


def test_a_fault_never_enters_the_cache_of_tool_results(tmp_path):
    page = Canvas(str(tmp_path / "note.pdf"))
    page.drawString(72, 720, "The code is 4711.")
    page.save()
    task = {"id": "t", "prompt": "Read it.", "files": ["note.pdf"], "tools": ["ReadPDF"], "answer": "4711"}
    write(tmp_path / "tasks.json", json.dumps([task]))
    compare(tmp_path, "--tasks", "tasks.json", "--harness", "echo,as=echo+faults", "--faults", "empty=1")
    run = compare(tmp_path, "--tasks", "tasks.json", "--harness", "echo")
    [faulted], [clean] = run.events(harness="echo+faults"), run.events(harness="echo")
    assert (faulted.text, faulted.cached, clean.cached) == ("", False, True)
    assert "The code is 4711." in clean.text
