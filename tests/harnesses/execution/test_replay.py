"""One recorded run on a model that never says the same twice, and all that can be done with it."""

import json
import shutil
import subprocess
import sys
import time
import zipfile

import pytest

from harnesses.cli import main
from tests.support.manual import ROOT
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import calculating, command, compare, sums, write

FIVE_CALLS = """
import asyncio
from contextlib import suppress
from pathlib import Path
from harnesses import ContextOverflow, Message
from wording import FIRST

KEY = "sk-left-in-the-source-0123456789"

async def run(trial, notes: Path, last: str = "Sum up.", wait: bool = False):
    def ask(text):
        return trial.chat([Message.user(text)], stop=["###"])

    with suppress(ContextOverflow):
        await ask("Too long.")
    drafts = await asyncio.gather(ask(FIRST), ask(FIRST))
    if wait:
        breakpoint()
    plan = await ask(f"Choose in {trial.workspace}: {[draft.text for draft in drafts]} {notes.read_text()}")
    return (await ask(f"{last} {plan.text}")).text + " " + str(eval(trial.prompt.split("Compute")[1].splitlines()[0]))
"""
PROGRAM = """#!{python}
import json, os, sys, urllib.request
said = f"I work in {{os.getcwd()}} with {{os.environ['MCP_URL']}} and {{os.environ['HOME']}}."
body = json.dumps({{"model": "m", "messages": [{{"role": "user", "content": said}}]}}).encode()
headers = {{"authorization": "Bearer " + os.environ["OPENAI_API_KEY"], "content-type": "application/json"}}
url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
reply = urllib.request.urlopen(urllib.request.Request(url, body, headers))
print(json.load(reply)["choices"][0]["message"]["content"])
"""
JUDGED = {
    "id": "judged",
    "prompt": "Compute 2 * 3",
    "files": ["sign.png"],
    "tools": ["Calculator", "OCR"],
    "checkpoints": [{"id": "c", "requirements": "Good."}],
}
MINE = "agents/mine.py:run,notes=notes.txt"
HARNESSES = [
    "react",
    "langgraph",
    "feedback,rounds=2,as=told",
    "feedback,mode=retry,rounds=2,as=retry",
    "echo",
    f"{MINE},as=mine",
    "command,run=agent.py,as=program",
]
SAME = ("status", "cause", "answer", "score", "model_calls", "tool_calls", "input_tokens", "output_tokens", "cost_usd")


def model(seen):
    if seen.body["model"] == "judge":
        return json.dumps({"score": seen.number % 7, "analysis": "So so."})
    if seen.text == "Too long.":
        return Fault.overflow()
    if seen.text == "Draft.":
        time.sleep(0.3 if seen.number % 2 else 0.1)
    if seen.tools and not seen.results:
        return calculating(seen)
    return Say(f"{' '.join(seen.results)} (reply r{seen.number}x)", usage=(100 + seen.number, 10))


def records(run):
    return {(trial["task"], trial["harness"]): [trial[name] for name in SAME] for trial in run.trials}


@pytest.fixture(scope="module")
def server():
    with ModelServer(model) as running:
        yield running


@pytest.fixture(scope="module")
def study(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write(folder / "tasks.json", json.dumps([*json.loads(sums(folder, 1).read_text()), JUDGED]))
    shutil.copy(ROOT / "tasks/suites/starter/receipt.png", folder / "sign.png")
    for name, text in {
        "agents/mine.py": FIVE_CALLS,
        "agents/wording.py": "FIRST = 'Draft.'",
        "notes.txt": "Be brief.",
    }.items():
        write(folder / name, text)
    write(folder / "agent.py", PROGRAM.format(python=sys.executable)).chmod(0o755)
    flags = [
        "--tasks",
        "tasks.json",
        "--model",
        server.spec(temperature=1, input_price=1, output_price=2),
        "--judge",
        server.spec(name="judge"),
    ]

    def run(*more, out):
        server.play(model)
        return compare(folder, *flags, *more, out=out)

    run.folder, run.flags = folder, flags
    run.first = run("--harness", *HARNESSES, out="first")
    assert run.first.status == 0, run.first.stderr
    return run


def test_an_unchanged_run_asks_no_model_and_gives_the_same_records(study, server):
    again = study("--harness", *HARNESSES, "--replay", "first", out="again")
    assert (again.status, server.requests) == (0, []), again.stderr
    assert records(again) == records(study.first)
    assert all(trial["replayed_calls"] == trial["model_calls"] for trial in again.trials)
    assert again.trial(task="t0", harness="mine")["seconds"] >= 0.1
    assert not (again.folder / "spent.txt").exists()
    assert "which saved" in again.stdout
    assert "replayed recorded replies" in again.json("summary.json")["comparisons"][0]["verdict"]


def test_editing_the_last_step_pays_for_one_call_in_five(study, server):
    edited = study("--harness", f"{MINE},last=Answer.", "--only", "t0", "--replay", "first,harness=mine", out="edited")
    assert (edited.trial()["model_calls"], edited.trial()["replayed_calls"], len(server.requests)) == (5, 4, 1)


def test_a_fork_is_live_from_its_call_also_in_repeats_that_were_not_recorded(study, server):
    flags = "--harness", f"{MINE},as=mine", "--only", "t0", "--replay", "first", "--fork-at", 4, "--repeats", 3
    assert [trial["replayed_calls"] for trial in study(*flags, out="forked").trials] == [3, 3, 3]
    assert len(server.requests) == 6


def test_replay_only_needs_no_model_and_names_the_difference(study):
    flags = (
        "--tasks",
        "tasks.json",
        "--harness",
        "react",
        f"{MINE},last=Answer.,as=mine",
        "--replay",
        "first",
        "--replay-only",
    )
    run = compare(study.folder, *flags, out="only")
    assert run.status == 1, run.stderr
    assert records(run)["judged", "react"] == records(study.first)["judged", "react"]
    differing = run.trial(task="t0", harness="mine")
    assert differing["score"] is None
    assert all(words in differing["error"] for words in ("Model call 5", "'Sum up.", "'Answer."))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fork-at", "2"], "needs --replay"),
        (["--replay", "absent"], "no run folder or bundle"),
        (["--replay", "first", "--harness", "react,as=new"], "harness=LABEL"),
        (["--replay", "first,harness=mien"], "Did you mean mine"),
        (["--replay", "first", "--model", "openai/other"], "Give it the same settings|no replies of"),
        (["--replay", "first", "--out", "first"], "choose another folder"),
        (["--replay", "notes.txt"], "is no bundle"),
    ],
)
def test_a_mistake_is_named(study, flags, message, monkeypatch, capsys):
    monkeypatch.chdir(study.folder)
    given = study.flags if "--model" not in flags else [*study.flags[:2], *study.flags[4:]]
    assert main(["compare", *given, *flags, "--dry-run"]) == 2
    error = capsys.readouterr().err
    assert any(words in error for words in message.split("|"))


def test_debug_stops_at_a_breakpoint_and_at_an_exception_and_leaves_the_run_alone(study, server):
    server.play(model)
    before = (study.first.folder / "trials.jsonl").read_bytes()
    write(study.folder / "broken.py", "async def run(trial):\n    secret = 6 * 7\n    raise KeyError('oops')\n")
    flags = (
        "--harness",
        f"{MINE},wait=true,as=mine",
        "broken.py:run",
        "--only",
        "t0",
        "--replay",
        "first,harness=react",
        "--debug",
    )
    typed = "p len(drafts) * 111\nc\np secret * 100\nc\n"
    done = subprocess.run(
        command(*study.flags, *flags, out="first"), cwd=study.folder, input=typed, capture_output=True, text=True
    )
    assert (done.returncode, server.requests) == (0, []), done.stderr
    assert all(words in done.stdout for words in ("(Pdb) 222", "(Pdb) 4200", "model call 5 (replayed)", "KeyError"))
    assert (study.first.folder / "trials.jsonl").read_bytes() == before


@pytest.fixture(scope="module")
def bundle(study, tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "study.zip"
    assert main(["export", str(study.first.folder), "--format", "bundle", "--out", str(path)]) == 0
    return path


def reproduce(bundle, out):
    program = [sys.executable, "-m", "harnesses", "reproduce", bundle.name, "--out", out]
    return subprocess.run(program, cwd=bundle.parent, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True)


def test_a_bundle_holds_no_key_and_no_path_and_reproduces_elsewhere(study, bundle, capsys):
    with zipfile.ZipFile(bundle) as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"Be brief." in everything
    assert (b"sk-left" in everything, bytes(study.folder) in everything) == (False, False)
    done = reproduce(bundle, "out")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "14 scores and 21 verdicts equal" in done.stdout
    assert main(["analyze", str(bundle), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cells"] == study.first.json("summary.json")["cells"]


def test_a_score_that_was_tampered_with_is_named(bundle):
    with zipfile.ZipFile(bundle) as honest, zipfile.ZipFile(forged := bundle.with_name("forged.zip"), "w") as archive:
        for member in honest.infolist():
            content = honest.read(member)
            archive.writestr(
                member,
                content.replace(b'"score":1.0', b'"score":0.5', 1) if member.filename == "trials.jsonl" else content,
            )
    done = reproduce(forged, "forged")
    assert done.returncode == 1
    assert all(words in done.stderr for words in ("on task t0", "0.5 in the bundle, and here 1", "gta-harness 0."))


def test_a_damaged_or_oversized_bundle_is_refused(bundle, tmp_path, capsys, monkeypatch):
    (cut := tmp_path / "cut.zip").write_bytes(bundle.read_bytes()[:-100])
    assert main(["reproduce", str(cut), "--out", str(tmp_path / "out")]) == 2
    assert "is damaged" in capsys.readouterr().err
    monkeypatch.setattr("harnesses.storage.bundle.MOST_BYTES", 1000)
    assert main(["analyze", str(bundle)]) == 2
    assert "over a bundle's limit" in capsys.readouterr().err
