"""One run of many harnesses, each of which does one thing to its budget, its tools or its workspace."""

import json

import pytest

from evaluation.records.events import ModelEvent, ToolEvent
from tests.support.model_server import ModelServer, Say
from tests.support.runs import compare, write

HARNESSES = """
import asyncio, os, sys
from harnesses import Image, Message, ToolCall

async def chats_for_ever(trial):
    while True:
        await trial.chat([Message.user("hi")])

async def chats_at_once(trial):
    await asyncio.gather(*(trial.chat([Message.user("hi")]) for _ in range(10)))
    return "42"

async def swallows_the_refusal(trial):
    (trial.workspace / "made.txt").write_text("x")
    for _ in range(20):
        try:
            await trial.call_tool("Calculator", {"expression": "1"})
        except Exception:
            pass
    return "42"

async def uses_the_client(trial):
    result = await trial.mcp.call_tool("Calculator", {"expression": "6 * 7"})
    return result.content[0].text

async def bad_calls(trial):
    calls = [ToolCall(str(n), "Calculator", text) for n, text in enumerate(['{"a":', "", "null", "[]"])]
    calls += [ToolCall("4", "Calculater", "{}"), ToolCall("5", "OCR", '{"image": "a.png"}')]
    return " ".join(f"{part.call_id}{part.is_error}" for part in (await trial.run_calls(calls)).parts)

async def too_many_at_once(trial):
    calls = [ToolCall(str(n), "Calculator", '{"expression": "42"}') for n in range(3)]
    return "|".join(part.text for part in (await trial.run_calls(calls)).parts)

async def raises(trial):
    raise ValueError("the answer is 42")

async def leaks(trial):
    trial.note("request", "https://me:invented-password@host/v1?api_key=invented-query")
    raise ValueError("refused: invented-key-2")

async def exits(trial):
    sys.exit(3)

async def exits_in_a_task(trial):
    await asyncio.create_task(exits(trial))

async def returns_a_message(trial):
    return await trial.chat([Message.user("hi")])

async def handles_files(trial):
    (trial.workspace / "in/changed.txt").write_text("new")
    (trial.workspace / "new.txt").write_text("new")
    (trial.workspace / "inside.txt").symlink_to("new.txt")
    (trial.workspace / "outside.txt").symlink_to(__file__)
    (trial.workspace / "root").symlink_to(os.path.dirname(__file__))
    os.mkfifo(trial.workspace / "pipe")
    return trial.prompt

async def long_talk(trial):
    messages = [Message.user("start", Image(b"\\xff" * 100))]
    for turn in range(20):
        messages += [await trial.chat(messages, trial.tools), Message.user(f"turn {turn} \\ud83d" + "x" * 1000)]
    return "half a pair \\ud83d"

async def leaves_a_call_behind(trial):
    task = asyncio.create_task(trial.chat([Message.user("hi")]))
    while trial.remaining.model_calls == 50:
        await asyncio.sleep(0)
    task.cancel()
    return "42"

async def reviews_unasked(trial):
    return str(await trial.review("42"))

async def looks_for_keys(trial):
    return str([name for name in ("OPENAI_API_KEY", "MY_GATEWAY") if name in os.environ])
"""

OPTIONS = {
    "chats_for_ever": ",max-model-calls=3",
    "chats_at_once": ",max-model-calls=4",
    "swallows_the_refusal": ",max-tool-calls=2",
    "too_many_at_once": ",max-tool-calls=2",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trials")
    write(folder / "mine.py", HARNESSES)
    write(folder / "in/same.txt", "old")
    write(folder / "in/changed.txt", "old")
    task = {"id": "<b>/..", "prompt": "?", "files": ["in/same.txt", "in/changed.txt"], "tools": ["Calculator"]}
    write(folder / "tasks.json", json.dumps([{**task, "answer": "42"}]))
    names = [line.split()[2].partition("(")[0] for line in HARNESSES.splitlines() if line.startswith("async def")]
    harnesses = [f"mine.py:{name},as={name}{OPTIONS.get(name, '')}" for name in names]
    harnesses += ["mine.py:chats_for_ever,as=tokens,max-total-tokens=250", "mine.py:chats_for_ever,as=cost,max-cost=1"]
    keys = {"OPENAI_API_KEY": "invented-key-1", "MY_GATEWAY": "invented-key-2"}
    with ModelServer(Say("hello", cached=80)) as server:
        model = server.spec(input_price=4000, output_price=20000, key_env="MY_GATEWAY")
        finished = compare(folder, "--tasks", "tasks.json", "--harness", *harnesses, "--model", model, env=keys)
    assert finished.status == 0, finished.stderr
    assert sum(trial["model_calls"] for trial in finished.trials) == len(server.requests)
    return finished


@pytest.mark.parametrize(
    ("harness", "model_calls", "tool_calls", "limit"),
    [
        ("chats_for_ever", 3, 0, "3 model calls"),
        ("chats_at_once", 4, 0, "4 model calls"),
        ("tokens", 3, 0, "250 tokens"),
        ("cost", 2, 0, "$1"),
        ("swallows_the_refusal", 0, 2, "2 tool calls"),
    ],
)
def test_a_budget_ends_the_trial_and_the_refused_call_is_not_counted(run, harness, model_calls, tool_calls, limit):
    trial = run.trial(harness=harness)
    assert (trial["status"], trial["answer"], trial["score"]) == ("budget", "", 0)
    assert (trial["model_calls"], trial["tool_calls"]) == (model_calls, tool_calls)
    assert limit in trial["error"]


def test_tokens_and_cost_are_metered(run):
    trial = run.trial(harness="chats_for_ever")
    assert (trial["input_tokens"], trial["cached_tokens"], trial["output_tokens"]) == (300, 240, 30)
    assert trial["cost_usd"] == pytest.approx(1.8)


def test_files_outlast_a_budget(run):
    assert run.trial(harness="swallows_the_refusal")["deliverables"] == ["made.txt"]


def test_the_mcp_client_is_the_same_recorded_door(run):
    trial = run.trial(harness="uses_the_client")
    assert (trial["score"], trial["tool_calls"]) == (1, 1)


def test_bad_calls_give_error_results_and_count_as_failed(run):
    trial = run.trial(harness="bad_calls")
    assert trial["answer"] == "0True 1True 2True 3True 4True 5True"
    assert (trial["tool_calls"], trial["conduct"]["tool_errors"], trial["conduct"]["invalid_calls"]) == (6, 6, 6)
    events = {event.call_id: event for event in run.events(harness="bad_calls") if isinstance(event, ToolEvent)}
    assert events["0"].arguments == '{"a":'
    assert "Did you mean Calculator?" in events["4"].text


def test_parallel_calls_past_the_budget_are_not_run(run):
    trial = run.trial(harness="too_many_at_once")
    assert trial["answer"] == "42|42|Not run: no tool calls are left."
    assert (trial["status"], trial["tool_calls"], trial["conduct"]["repeated_calls"]) == ("completed", 2, 1)


@pytest.mark.parametrize(
    ("harness", "error"),
    [
        ("raises", "ValueError: the answer is 42"),
        ("exits", "SystemExit: 3"),
        ("exits_in_a_task", "SystemExit: 3"),
        ("returns_a_message", "returned Message"),
        ("reviews_unasked", "uses_review"),
    ],
)
def test_an_error_is_never_an_answer(run, harness, error):
    trial = run.trial(harness=harness)
    assert (trial["status"], trial["answer"], trial["score"]) == ("harness_error", "", 0)
    assert error in trial["error"]


def test_the_user_sees_their_own_traceback(run):
    assert 'raise ValueError("the answer is 42")' in run.stderr
    assert "execute.py" not in run.stderr


def test_deliverables_are_new_or_changed_files_and_never_lead_outside(run):
    trial = run.trial(harness="handles_files")
    assert trial["answer"] == "?\n\nFiles: in/same.txt, in/changed.txt"
    assert trial["deliverables"] == ["in/changed.txt", "inside.txt", "new.txt"]
    kept = run.folder / trial["dir"] / "workspace"
    assert kept.resolve().is_relative_to(run.folder.resolve() / "trials")
    assert sorted(path.name for path in kept.iterdir()) == ["in", "inside.txt", "new.txt"]
    assert (run.folder.parent / "in/changed.txt").read_text() == "old"


def test_the_trace_holds_each_message_once_and_every_request_whole(run):
    trial = run.trial(harness="long_talk")
    assert (trial["answer"], trial["conduct"]["images_sent"]) == ("half a pair ?", 1)
    assert (run.folder / trial["dir"] / "events.jsonl").read_text().count("x" * 1000) == 19
    messages = []
    for event in run.events(harness="long_talk"):
        assert isinstance(event, ModelEvent)
        messages += event.new
        request = [message for start, stop in event.sent for message in messages[start:stop]]
        messages.append(event.reply)
    assert [message.text[:7] for message in request[-3:]] == ["turn 17", "hello", "turn 18"]
    assert len(request) == 39


def test_a_call_that_the_harness_walks_away_from_is_still_metered(run):
    trial = run.trial(harness="leaves_a_call_behind")
    assert (trial["status"], trial["model_calls"], trial["input_tokens"]) == ("completed", 1, 100)


def test_a_key_in_an_error_or_a_url_is_never_written(run):
    assert run.trial(harness="leaks")["error"] == "ValueError: refused: [hidden]"
    assert not [path for path in run.folder.rglob("*") if path.is_file() and b"invented-" in path.read_bytes()]


def test_a_harness_is_handed_no_key(run):
    assert run.trial(harness="looks_for_keys")["answer"] == "[]"
