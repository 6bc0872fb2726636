import json

import pytest

from tests.support.model_server import Fault, ModelServer, Say
from tests.support.runs import compare, write

MINE = """
import asyncio
from contextlib import suppress
from harnesses import Message, RequestRefused, Tool

async def run(trial):
    word = trial.prompt
    if word == "never_started":
        raise KeyError(word)
    if word == "disk":
        await trial.call_tool("No space left on device", {})
        raise OSError(28, "No space left on device")
    if word == "budget_time":
        await asyncio.sleep(600)
    while word == "budget_tool_calls":
        await trial.call_tool("Calculator", {"expression": "1"})
    while word.startswith("budget_"):
        await trial.chat([Message.user(word)])
    if word == "swallowed":
        with suppress(RequestRefused):
            await trial.chat([Message.user("overflow")])
        return "I gave up."
    if word == "turn_limit":
        trial.note("turn_limit")
    reply = await trial.chat([Message.user(word)], [Tool("Shell", "Runs commands.", {"type": "object"})])
    return reply.text if word != "crashed" else 1 / 0
"""
CAUSES = ["answered", "never_started", "crashed", "overflow", "reply_cut", "refused", "turn_limit"]
CAUSES += ["budget_model_calls", "budget_tool_calls", "budget_tokens", "budget_cost", "budget_time"]
EXPECTED = {cause: cause for cause in CAUSES} | {"swallowed": "overflow", "disk": "crashed"}


def model(seen):
    if "Go on" in seen.text:
        return "7" if seen.body.get("tool_choice") == "none" else Say(calls=[("Calculator", {"expression": "1"})])
    replies = {
        "overflow": Fault.overflow(),
        "refused": Fault(400, "This request was flagged.", "content_filter"),
        "reply_cut": Say("It is", truncated=True),
        "budget_tokens": Say("7", usage=(5000, 0)),
        "budget_cost": Say("7", usage=(10, 2000)),
    }
    return replies.get(seen.text, "7")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes")
    write(folder / "mine.py", MINE)
    tasks = [{"id": word, "prompt": word, "tools": ["Calculator"], "answer": "7"} for word in [*EXPECTED, "Go on"]]
    write(folder / "tasks.json", json.dumps(tasks))
    with ModelServer(model) as server:
        flags = ["--tasks", "tasks.json", "--model", server.spec(input_price=0, output_price=1000), "--timeout", 6]
        flags += ["--max-model-calls", 3, "--max-tool-calls", 5, "--max-total-tokens", 4000, "--max-cost", 1]
        return compare(folder, *flags, "--harness", "mine.py:run,as=mine", "react")


def test_each_ending_has_its_cause(run):
    assert {word: run.trial(task=word, harness="mine")["cause"] for word in EXPECTED} == EXPECTED
    assert run.trial(task="Go on", harness="react")["cause"] == "forced_answer"


def test_words_about_a_full_disk_do_not_make_one(run):
    assert (run.status, run.trial(task="disk", harness="mine")["score"]) == (0, 0)


def test_tools_of_its_own_are_recorded_although_never_called(run):
    assert run.trial(task="answered", harness="mine")["conduct"]["own_tools_offered"] == ["Shell"]
    assert run.json("run.json")["concurrency"] == 8
