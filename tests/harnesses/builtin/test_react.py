from pathlib import Path

import pytest

from harnesses import Tool
from harnesses.builtin.react import LAST_TURN
from harnesses.builtin.text_protocol import parse
from harnesses.testing import call, try_harness
from tests.support.model_server import ModelServer, Say
from tests.support.runs import calculating, compare, sums

EXAMPLE = Path(__file__).parents[3] / "docs/examples/my_agent.py"
TOOLS = [Tool("Calculator", "", {"required": ["expression"]}), Tool("DrawBox", "", {"required": ["image", "bbox"]})]
SUM = ("Calculator", {"expression": "1+1"})


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ('Thought: add\nAction: Calculator\nAction Input: {"expression": "1+1"}', SUM),
        ('Action: Calculator Action Input: {"expression": "1+1"}', SUM),
        ('**Action:** `Calculator`\n\n**Action Input:**\n```json\n{"expression":\n "1+1"}\n```\nNow I wait.', SUM),
        ("Action: Calculator\nAction Input: {'expression': '1+1'}", SUM),
        ("Action: Calculator\nAction Input: 1+1", SUM),
        ('Action: Calculator\nAction Input: "1+1"', SUM),
        ("Action: Calculator\nAction Input: 1+1\n\nResult: 3", SUM),
        ("Action: Calculator\nAction Input: 1+1\nAction Output:\n3", SUM),
        ('Action: DrawBox\nAction Input: {"text": "a\nResult: b"}', ("DrawBox", {"text": "a\nResult: b"})),
        ('Action: Calculator\nAction Input: {"expression": "1+1"}\nFinal Answer: 3', SUM),
        ('Action: Calculator\nAction Input: {"expression":', ("Calculator", '{"expression":')),
        ("Action: DrawBox\nAction Input: a.png", ("DrawBox", "a.png")),
        ("Action: Search", ("Search", {})),
        ("Thought: done\nFinal Answer: 2\nmetres", "2\nmetres"),
        ("Action: None\nFinal Answer: 2", "2"),
        ("Final Answer: take this\nAction: Calculator", "take this\nAction: Calculator"),
        ("It is 2.", None),
        ("Action: Calculator\nInput: 1+1", None),
    ],
)
def test_the_text_protocol_is_read_as_models_write_it(reply, step):
    assert parse(reply, TOOLS) == step


def model(seen):
    """Task t0 takes one step of two calls. On t1 it goes on until it is told to answer, and on t2 even then."""
    text = "Action Input" in seen.text
    responses = seen.results or [line for line in seen.text.splitlines() if line.startswith("Response: 2")]
    if ("11 * 2" in seen.text and responses) or ("11 * 3" in seen.text and LAST_TURN in seen.text):
        answer = responses[0] if "11 * 2" in seen.text else "33"
        return f"Thought: 99 is wrong\nFinal Answer: {answer}" if text else answer
    if text:
        return 'Action: Calculator\nAction Input: {"expression": "11*2"}\nResponse: 7\nFinal Answer: 7'
    return Say(calls=[("Calculator", {"expression": "11*2"}), ("Calculator", {"expression": "1"})])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("react")
    harnesses = ["react", "react,protocol=text", "react,turns=3", "react,max-total-tokens=400"]
    harnesses += ["react,max-tool-calls=4"]
    with ModelServer(model) as server:
        arguments = ["--harness", *harnesses, "--model", server.spec(), "--max-model-calls", 5]
        return compare(folder, "--tasks", sums(folder, 3), *arguments)


def test_both_protocols_use_a_tool_and_answer(run):
    native, text = run.trial(task="t0", harness="react"), run.trial(task="t0", harness="react,protocol=text")
    assert (native["answer"], native["model_calls"], native["tool_calls"]) == ("22", 2, 2)
    assert (text["answer"], text["model_calls"], text["tool_calls"]) == ("Response: 22", 2, 1)


@pytest.mark.parametrize(
    ("harness", "calls"),
    [
        ("react", 5),
        ("react,protocol=text", 5),
        ("react,turns=3", 3),
        ("react,max-total-tokens=400", 3),
        ("react,max-tool-calls=4", 3),
    ],
)
def test_the_last_turn_asks_for_the_answer_whichever_limit_is_near(run, harness, calls):
    trial = run.trial(task="t1", harness=harness)
    assert (trial["status"], trial["score"], trial["model_calls"]) == ("completed", 1, calls)
    assert trial["conduct"]["turn_limit"] == (harness == "react,turns=3")


def test_a_run_that_ends_on_a_call_has_no_answer(run):
    assert {trial["answer"] for trial in run.trials if trial["task"] == "t2"} == {""}
    assert run.trial(task="t2", harness="react")["status"] == "budget"


def test_options_are_recorded_with_their_defaults(run):
    assert run.json("run.json")["harnesses"]["react"]["options"] == {"protocol": "native", "turns": None}


def test_the_example_harness_is_short_and_works(tmp_path):
    with ModelServer(calculating) as server:
        run = compare(tmp_path, "--tasks", sums(tmp_path), "--harness", f"{EXAMPLE}:run", "--model", server.spec())
    assert [trial["score"] for trial in run.trials] == [1, 1]
    assert len(EXAMPLE.read_text().splitlines()) <= 15


def test_results_of_parallel_calls_come_back_in_one_message_and_the_last_turn_forbids_more():
    sums = [call("Calculator", expression="1+1"), call("Calculator", expression="2+2")]
    tried = try_harness("react", [sums, "2 and 4"], tools=["Calculator"], max_model_calls=2)
    _, _, results, told = tried.requests[-1].messages
    assert ([part.text for part in results.parts], told.text) == (["2", "4"], LAST_TURN)
    assert ([request.tool_choice for request in tried.requests], tried.answer) == (["auto", "none"], "2 and 4")
