import json

import pytest

from evaluation.messages import Message, ToolCall
from harnesses.execution.step_mode import predict_steps
from tasks.load import load_tasks
from tasks.task import Step, Task, TaskFile
from tests.support.model_server import ModelServer, Say
from tests.support.runs import compare, write

CHAIN = [
    {"tool": "OCR", "arguments": {"image": "a.png"}, "text": "2 teas at 3"},
    {"tool": "Calculator", "arguments": {"expression": "2*3"}, "text": "6"},
    {"text": "It costs 6."},
]


@pytest.mark.parametrize(
    ("name", "arguments", "failed"),
    [
        ("OCR", '{"image": "a.png"}', False),
        ("OCR", '{"image": "other.png"}', True),
        ("OCR", '{"picture": "a.png"}', True),
        ("OCR", '{"image":', True),
        ("Solver", '{"command": "1"}', True),
    ],
)
async def test_a_call_that_could_not_be_carried_out_is_an_error(tmp_path, name, arguments, failed):
    async def chat(messages, tools=(), tool_choice="auto"):
        return Message("assistant", (ToolCall("1", name, arguments),))

    files = [TaskFile(path="a.png", source=tmp_path)]
    task = Task(id="t", prompt="?", cluster="t", files=files, tools=["OCR"], chain=[Step(**step) for step in CHAIN])
    first, *_ = await predict_steps(task, chat)
    assert (first.tool, first.failed) == (name, failed)


def test_step_mode_shows_the_reference_so_far_and_needs_no_backend(tmp_path):
    write(tmp_path / "a.png", "never opened")
    tools = ["OCR", "Calculator", "GoogleSearch"]
    task = {"id": "t", "prompt": "How much?", "files": ["a.png"], "tools": tools, "answer": 6, "chain": CHAIN}
    write(tmp_path / "tasks.json", json.dumps([task]))
    replies = Say(calls=[("OCR", {"image": "a.png"})]), Say(calls=[("Calculator", {"expression": "3*2"})]), "6"
    with ModelServer(*replies) as server:
        run = compare(tmp_path, "--tasks", "tasks.json", "--mode", "step", "--model", server.spec())
    assert run.status == 0, run.stderr
    assert [seen.results for seen in server.requests] == [[], ["2 teas at 3"], ["2 teas at 3", "6"]]
    assert sorted(server.requests[0].tools) == sorted(tools)
    assert server.requests[-1].body["tool_choice"] == "none"
    assert not any("It costs" in seen.text for seen in server.requests)
    assert run.json("summary.json")["cells"][0]["metrics"] == {
        "InstAcc": 100,
        "ToolAcc": 100,
        "ArgAcc": 50,
        "SummAcc": 100,
    }


async def test_gta_s_own_calls_are_errors_only_where_the_data_is_flawed(gta_data):
    flawed = []
    for task in load_tasks(str(gta_data / "gta-atomic")):

        async def chat(messages, tools=(), tool_choice="auto", task=task):
            step = task.chain[sum(message.role == "assistant" for message in messages)]
            call = ToolCall("1", step.tool, json.dumps(step.arguments))
            return Message("assistant", (call,)) if step.tool else Message.assistant(step.text)

        flawed += [task.id for step in await predict_steps(task, chat) if step.failed]
    assert flawed == ["34", "35"]
