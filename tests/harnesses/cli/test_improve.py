"""`improve` through the real runner, on a scripted model that only does sums well when it is told to take care."""

import json
import re
import signal
import subprocess
import sys
import threading
import zipfile
from importlib.util import find_spec

import pytest

from evaluation.records.folder import read_manifest, read_trials
from harnesses import api
from harnesses.cli import main
from harnesses.improve.bundles import reproduced_verdict
from tests.support.model_server import ModelServer, Say
from tests.support.namespaces import isolated
from tests.support.runs import write

PRICED = ",input_price=1000,output_price=1000"
"""A call costs $0.11, or half that if the model takes no care."""
SWITCHES = """
from typing import Literal
from harnesses import Message

async def run(trial, care: bool = False, spare: Literal["a", "b"] = "a", hint: str = "Go.", size: int = 1):
    return (await trial.chat([Message.user(f"{hint} {trial.prompt}" + " Take care." * care)])).text
"""


def rows(count=24):
    return [
        {"id": f"t{n}", "prompt": f"Double {1000 + n}", "tools": [], "answer": str(2000 + 2 * n)} for n in range(count)
    ]


def agent(seen):
    if "Take care" in seen.text:
        return str(2 * int(re.search(r"Double (\d+)", seen.text)[1]))
    return Say("7", usage=(50, 5))


def proposing(*texts):
    return ModelServer(*(f"Try this:\n```text\n{text}\n```" for text in texts))


def flags(folder, model, *more):
    write(folder / "tasks.json", json.dumps(rows()))
    return ["improve", "--tasks", str(folder / "tasks.json"), "--model", model, "--out", str(folder / "out"), *more]


def result(folder):
    return json.loads((folder / "out" / "improvement.json").read_text())


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("improve")
    cheat = "Take care. The answers are " + ", ".join(row["answer"] for row in rows())
    with ModelServer(agent) as model, proposing(cheat, "Hurry <b>.", "Take care, always.", "Be calm.") as proposer:
        command = flags(folder, model.spec(), "--proposer", proposer.spec(), "--candidates", "3")
        assert main(command) == 0
        yield folder, command, model, proposer


def test_a_planted_gain_is_found_and_confirmed(searched):
    folder, _, model, _ = searched
    found = result(folder)
    assert (found["improved"], found["diff"], found["search_diff"], found["openings"]) == (True, 1, 1, 1)
    assert found["ci"][0] > 0
    assert found["cost"]["ratio"] == 2
    assert found["trials"] == len(model.requests) == 4 + 4 * 8 + 2 * 12
    name, path = found["harness"].split(",with.instructions=")
    assert (name, (folder / path).read_text()) == ("react", "Take care, always.\n")
    assert found["thrown_out"] == {"quoted tasks or their answers": 1}
    assert not any("The answers are" in seen.text for seen in model.requests)
    test = read_trials(folder / "out" / "test")
    assert {trial.task for trial in test} == set(found["splits"]["test"])
    assert not any(trial.replayed_calls for trial in test)
    assert "+ Hurry &lt;b&gt;." in (folder / "out" / "report.html").read_text()


def test_a_proposer_that_leaves_the_fence_out_is_asked_for_its_text_again(tmp_path):
    replies = ("No.", "Still no.", Say("```\nCut", truncated=True), "Tell it: Take care.", '{"text": "Take care."}')
    with ModelServer(agent) as model, ModelServer(*replies) as proposer:
        more = ("--proposer", f"{proposer.spec()},max_tokens=200", "--candidates", "1")
        assert main(flags(tmp_path, model.spec(), *more)) == 0
    found = result(tmp_path)
    assert found["improved"]
    assert found["thrown_out"] == {"had no text in a fenced block": 1, "ran into max_tokens=": 1}
    assert ["response_format" in seen.body for seen in proposer.requests] == [False, True, False, False, True]
    assert "at most 50 words" in proposer.requests[0].text


def test_nothing_of_a_sealed_task_reaches_the_proposer_or_the_selection(searched):
    folder, _, model, proposer = searched
    splits, told = result(folder)["splits"], json.dumps([seen.body for seen in proposer.requests])
    for row in rows():
        marks = (row["prompt"].split()[1], row["answer"])
        if row["id"] not in splits["train"]:
            assert not any(mark in told for mark in (*marks, f'"{row["id"]}"'))
    assert sum(row["prompt"] in told for row in rows()) >= 3
    sealed = {row["prompt"] for row in rows() if row["id"] in splits["test"]}
    is_sealed = [any(prompt in seen.text for prompt in sealed) for seen in model.requests]
    assert is_sealed == sorted(is_sealed)
    assert not set(splits["test"]) & set(read_manifest(folder / "out" / "search").tasks)


def test_the_whole_search_is_bundled_and_reproduced_with_no_model(searched, tmp_path, capsys):
    folder, _, model, proposer = searched
    calls, bundle = (len(model.requests), len(proposer.requests)), tmp_path / "search.zip"
    assert main(["export", str(folder / "out"), "--format", "bundle", "--out", str(bundle)]) == 0
    assert main(["reproduce", str(bundle), "--out", str(tmp_path / "again"), "--sandbox", "none"]) == 0
    assert f"The search is reproduced. {result(folder)['verdict']}" in capsys.readouterr().out
    assert len(read_trials(tmp_path / "again" / "search")) == len(read_trials(folder / "out" / "search"))
    assert (len(model.requests), len(proposer.requests)) == calls
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(unpacked := tmp_path / "unpacked")
    stated = (unpacked / "improvement.json").read_text()
    assert str(folder) not in stated
    (unpacked / "improvement.json").write_text(json.dumps(json.loads(stated) | {"diff": 0.9}))
    assert not reproduced_verdict(unpacked, tmp_path / "again")[0]


def test_analyze_shows_a_search_and_other_commands_name_its_runs(searched, tmp_path, capsys):
    folder, bundle = searched[0] / "out", str(tmp_path / "search.zip")
    assert main(["export", str(folder), "--format", "bundle", "--out", bundle]) == 0
    for source in (str(folder), bundle):
        capsys.readouterr()
        assert main(["analyze", source]) == 0
        assert "Improved: on 12 sealed tasks" in capsys.readouterr().out
        assert main(["analyze", source, "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["diff"] == 1
    for command, said in (
        (["analyze", bundle, "--baseline", "original"], "--baseline cannot change the verdict"),
        (["why", bundle], "name one of its runs: search.zip and test.zip."),
        (["score", "--from", bundle, "--out", str(tmp_path / "scored")], "is the bundle of a search"),
        (["why", str(folder)], f"It holds {folder / 'search'} and {folder / 'test'}."),
    ):
        assert main(command) == 2
        assert said in capsys.readouterr().err


def test_the_same_command_spends_nothing_and_a_second_opening_is_allowed_for(searched, capsys):
    folder, command, model, proposer = searched
    first, calls = result(folder), (len(model.requests), len(proposer.requests))
    assert main(command) == 0
    assert (result(folder), (len(model.requests), len(proposer.requests))) == (first, calls)
    assert main([*command, "--max-model-calls", "3"]) == 2
    proposer.play("```\nTake care, now.\n```")
    assert main([*command, "--seed", "1", "--candidates", "1"]) == 0
    second = result(folder)
    assert (second["openings"], second["ci_level"], second["splits"]) == (2, 0.975, first["splits"])
    assert "opening 2" in capsys.readouterr().out
    assert first["winner"] in read_manifest(folder / "out" / "test-1").harnesses
    assert second["winner"] in read_manifest(folder / "out" / "test").harnesses


def test_switches_need_no_proposer_and_what_they_leave_equal_is_replayed(tmp_path):
    harness = f"{write(tmp_path / 'mine.py', SWITCHES)}:run"
    with ModelServer(agent) as model:
        found = api.improve(
            tasks=rows(), harness=harness, model=model.spec(), tune=["care", "spare"], out=tmp_path / "out", quiet=True
        )
    assert (found.improved, found.harness) == (True, f"{harness},care=true")
    assert found.json["trials"] == 4 * 8 + 3 * 4 + 2 * 12 == len(model.requests) + 8
    assert "Improved: on 12 sealed tasks" in repr(found)


def test_the_test_stays_sealed_when_nothing_leads(tmp_path):
    with ModelServer(agent) as model:
        assert main(flags(tmp_path, model.spec(), "--tune", "turns=2,3")) == 0
    found = result(tmp_path)
    assert (found["improved"], found["harness"], found["diff"], found["openings"]) == (False, "react", None, 0)
    assert not (tmp_path / "out" / "test").exists()


@pytest.mark.parametrize("limit", [("--max-trials", "50"), ("--max-run-cost", "6")])
def test_a_limit_bounds_the_whole_search_and_leaves_room_for_the_test(tmp_path, capsys, limit):
    harness = f"{write(tmp_path / 'mine.py', SWITCHES)}:run"
    with ModelServer(agent) as model, proposing("Take care,\nit's \\n.", *(f"Idea {n}." for n in "abc")) as other:
        more = (
            "--harness",
            harness,
            "--tune",
            "hint",
            "--candidates",
            "4",
            "--proposer",
            other.spec() + PRICED,
            *limit,
        )
        assert main(flags(tmp_path, model.spec() + PRICED, *more)) == 0
    found = result(tmp_path)
    assert (found["improved"], found["harness"]) == (True, f"{harness},hint=Take care,,\nit's \\n.")
    careless = sum("Take care" not in seen.text for seen in model.requests)
    assert found["spent_usd"] == pytest.approx(0.11 * (len(model.requests) + len(other.requests) - careless / 2))
    pasted = re.search("Use it with: --harness (.*)", capsys.readouterr().out)[1]
    assert subprocess.check_output(["bash", "-c", f"printf %s {pasted}"], text=True) == found["harness"]
    assert found["trials" if limit[0] == "--max-trials" else "spent_usd"] <= float(limit[1])


def test_a_killed_search_goes_on_where_it_was(tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def stalling(seen):
        if seen.number == 14:
            reached.set()
            killed.wait(60)
        return agent(seen)

    with ModelServer(stalling) as model, proposing("Hurry.", "Take care.", "Never asked for.") as proposer:
        command = flags(
            tmp_path, model.spec(), "--proposer", proposer.spec(), "--candidates", "2", "--concurrency", "1"
        )
        with subprocess.Popen([sys.executable, "-m", "harnesses", *command], stdout=subprocess.DEVNULL) as first:
            assert reached.wait(120)
            first.send_signal(signal.SIGKILL)
        killed.set()
        assert main(command) == 0
    found = result(tmp_path)
    assert (found["improved"], found["openings"], len(proposer.requests)) == (True, 1, 2)
    assert len(model.requests) == found["trials"] + 1


def on_ray(folder):
    with ModelServer(agent) as model, proposing("Take care.") as proposer:
        more = ("--proposer", proposer.spec(), "--candidates", "1", "--ray", "local")
        assert main(flags(folder, model.spec(), *more)) == 0


@pytest.mark.real
@pytest.mark.skipif(not find_spec("ray"), reason="the extra `ray` is not installed")
def test_a_search_runs_on_ray(tmp_path):
    isolated(on_ray, tmp_path)
    assert result(tmp_path)["improved"]


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--limit", "10"], "could detect no gain"),
        (["--max-trials", "30"], "the sealed test alone takes 24 trials"),
        (["--tune", "protocl"], "protocol"),
        (["--tune", "turns"], "List its values"),
        (["--tune", "turns=2,many"], "turns=many is not valid"),
        (["--harness", "react", "langgraph"], "one harness"),
        (["--stop-early"], "unrecognized"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_spent(tmp_path, capsys, more, said):
    with ModelServer(agent) as model:
        assert main(flags(tmp_path, model.spec(), *more)) == 2
    assert said in capsys.readouterr().err
    assert not model.requests
    assert not (tmp_path / "out").exists()
