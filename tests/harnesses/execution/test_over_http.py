"""The two doors over HTTP, as a Python harness with its own clients meets them in one real run."""

import json
from pathlib import Path

import pytest

from tests.support.model_server import ModelServer
from tests.support.runs import calculating, compare, sums, write

EXAMPLE = Path(__file__).parents[3] / "docs" / "examples" / "sdk_agent.py"

HARNESSES = """
    import asyncio, json, urllib.error, urllib.request
    from pathlib import Path

    import anthropic

    HERE = Path(__file__).parent
    CHAT = {"model": "x", "max_tokens": 9, "messages": [{"role": "user", "content": "5 * 5"}]}
    CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}

    def post(url, token, body):
        headers = {"content-type": "application/json", "accept": "application/json, text/event-stream"}
        headers |= {"authorization": f"Bearer {token}"} if token else {}
        try:
            with urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers)) as reply:
                return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def tool(urls, token, name="Calculator"):
        return post(urls.mcp, token, CALL | {"params": {"name": name, "arguments": {"expression": "6*7"}}})

    def chat(urls, token):
        return post(urls.openai + "/chat/completions", token, CHAT)

    def knock(urls, token):
        return [tool(urls, token)[0], chat(urls, token)[0], post(urls.anthropic + "/v1/messages", token, CHAT)[0]]

    async def first(trial):
        urls = await trial.urls()
        (HERE / "token").write_text(urls.token)
        return json.dumps({"same": urls == await trial.urls(), "own": knock(urls, urls.token), "token": urls.token})

    async def second(trial):
        urls = await trial.urls()
        tokens = {"none": None, "wrong": "sk-wrong", "ended": (HERE / "token").read_text()}
        unlisted = tool(urls, urls.token, "OCR")[1]
        return json.dumps({**{name: knock(urls, token) for name, token in tokens.items()}, "unlisted": unlisted})

    async def greedy(trial, door: str):
        urls = await trial.urls()
        for _ in range(5):
            (chat if door == "model" else tool)(urls, urls.token)
        await asyncio.sleep(600)

    async def on_anthropic(trial):
        urls = await trial.urls()
        async with anthropic.AsyncAnthropic(base_url=urls.anthropic, api_key=urls.token) as client:
            reply = await client.messages.create(**CHAT)
        return reply.content[0].text
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("doors")
    write(folder / "own.py", HARNESSES)
    harnesses = [
        *(f"own.py:{name},as={name}" for name in ("first", "second", "on_anthropic")),
        "own.py:greedy,door=model,max-model-calls=2,as=model-budget",
        "own.py:greedy,door=tool,max-tool-calls=3,as=tool-budget",
        f"{EXAMPLE},as=example",
    ]
    with ModelServer(lambda seen: calculating(seen) if seen.tools else "Hello.") as server:
        arguments = ["--tasks", sums(folder, 1), "--model", server.spec(), "--concurrency", 1]
        finished = compare(folder, *arguments, "--harness", *harnesses)
    assert finished.status == 0, finished.stderr
    finished.requests = server.requests
    return finished


def test_a_trials_own_token_opens_both_doors_and_is_never_written_down(run):
    trial = run.trial(harness="first")
    assert json.loads(trial["answer"]) == {"same": True, "own": [200, 200, 200], "token": "[hidden]"}
    assert (trial["model_calls"], trial["tool_calls"]) == (2, 1)


@pytest.mark.parametrize("token", ["none", "wrong", "ended"])
def test_any_other_token_gets_401_and_costs_nothing(run, token):
    trial = run.trial(harness="second")
    assert json.loads(trial["answer"])[token] == [401, 401, 401]
    assert trial["model_calls"] == 0


def test_a_tool_that_the_task_does_not_offer_is_a_failed_call(run):
    trial = run.trial(harness="second")
    assert '"isError":true' in json.loads(trial["answer"])["unlisted"]
    assert (trial["tool_calls"], trial["conduct"]["invalid_calls"]) == (1, 1)


def test_budgets_hold_for_a_client_that_ignores_refusals(run):
    model, tool = run.trial(harness="model-budget"), run.trial(harness="tool-budget")
    assert (model["status"], model["model_calls"]) == ("budget", 2)
    assert (tool["status"], tool["tool_calls"]) == ("budget", 3)


def test_code_on_the_official_sdks_plugs_in(run):
    example = run.trial(harness="example")
    assert (example["score"], example["model_calls"], example["tool_calls"]) == (1, 2, 1)
    assert run.trial(harness="on_anthropic")["answer"] == "Hello."


def test_the_records_equal_what_the_provider_saw(run):
    assert sum(trial["model_calls"] for trial in run.trials) == len(run.requests)
    assert sum(trial["input_tokens"] for trial in run.trials) == 100 * len(run.requests)
    assert {seen.body["model"] for seen in run.requests} == {"scripted"}
