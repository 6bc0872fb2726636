"""A valid conversation gets its reply from any server, in the fewest changes of form."""

import json
import random
import re
import sys
from dataclasses import replace

import pytest

from evaluation.messages import Message, Reasoning, Tool, ToolCall, ToolResult
from harnesses.execution.step_mode import predict_steps
from harnesses.gateway.call import Request, RequestRefused
from harnesses.gateway.dialects.learnt import RunDialects
from harnesses.gateway.dialects.schemas import basic_parameters
from harnesses.gateway.model import Model
from tasks.task import Step, Task
from tests.support.gateway import CALCULATOR, HELLO, Stopwatch, each_api, settings
from tests.support.model_quirks import OPAQUE, QUIRKS, refusal
from tests.support.model_server import APIS, Fault, ModelServer, Say
from tests.support.runs import compare, sums, write

STRICT = replace(CALCULATOR, parameters={**CALCULATOR.parameters, "additionalProperties": False})
THOUGHTS = {
    "chat": {"reasoning": "Private."},
    "responses": {"type": "reasoning", "id": "rs", "summary": [{"text": "Private."}]},
    "anthropic": {"type": "thinking", "thinking": "Private.", "signature": "s"},
}
ONLY_IN = {
    "chat": {"reasoning-field", "signed-calls", "no-null-content", "other-max-tokens", "responses-api"},
    "responses": {"alternating-roles"},
    "anthropic": {"no-cache-markers"},
}
NOT_IN = {"chat": set(), "responses": {"no-stop"}, "anthropic": {"no-cache-key"}}


def quirks_of(api):
    others = {name for other, names in ONLY_IN.items() if other != api for name in names}
    return [name for name in QUIRKS if name not in others | NOT_IN[api]]


def combinations(api, count):
    # A server that wants reasoning back does not also refuse it.
    names, draw = [name for name in quirks_of(api) if name != "no-reasoning"], random.Random(api)
    drawn = [draw.sample(names, 3) for _ in range(count)]
    return [*drawn, [name for name in names if name != "responses-api"]]


def conversation(api):
    call = Message("assistant", (Reasoning(api, THOUGHTS[api]), ToolCall("call_0", "Calculator", "{}")))
    result = Message.results(ToolResult("42", call_id="call_0"))
    messages = (
        Message.system("Rules."),
        Message.user("One."),
        Message.user("Two."),
        call,
        result,
        Message.user("End."),
    )
    return Request(messages, (STRICT,), stop=("Response:",))


@pytest.mark.parametrize("opaque", [False, True], ids=["in known words", "in unknown words"])
@each_api
async def test_exactly_the_needed_dialects_are_learnt_and_then_cost_nothing(server, connect, api, opaque):
    for quirks in [*([name] for name in quirks_of(api)), *combinations(api, 3)]:
        server.play(lambda seen, quirks=quirks: refusal(seen, quirks, opaque=opaque) or "Hi.")
        model = connect(server.spec(api, max_tokens=99))
        completion = await model.complete(conversation(api))
        assert (completion.message.text, completion.usage.calls) == ("Hi.", 1), quirks
        needed = model.dialects.form - ({"alternating-roles"} if "responses-api" in quirks else set())
        assert needed == set(quirks) or ("responses-api" in quirks and needed < set(quirks))
        before = len(server.requests)
        await model.complete(conversation(api))
        [seen] = server.requests[before:]
        assert seen.results == ["42"]
        assert re.search(r"Rules\.\s*One\.\s*Two\..*End\.$", seen.text, re.DOTALL)


async def test_a_dialect_that_only_another_makes_necessary(server, connect):
    quirks = ["no-system-role", "alternating-roles"]
    server.play(lambda seen: refusal(seen, quirks, opaque=True) or "Hi.")
    model = connect(server.spec("responses"))
    await model.complete(Request((Message.system("Rules."), *HELLO.messages)))
    assert model.dialects.form == set(quirks)


async def test_experiments_cost_the_run_and_not_the_trial(server):
    server.play(lambda seen: refusal(seen, ["no-system-role"], opaque=True) or "Hi.")
    spent, clock = [], Stopwatch()
    model = Model(settings(server.spec(input_price=1e4, output_price=0)), spend=spent.append)
    completion = await model.complete(conversation("chat"), clock)
    await model.aclose()
    answered = [seen for seen in server.requests if not refusal(seen, ["no-system-role"], opaque=True)]
    assert (completion.usage.cost_usd, sum(spent)) == (1, len(answered))
    assert len(answered) == 4  # The control, all dialects at once, and two steps of the search.
    assert len(clock.adjustments) == len(server.requests) + 1  # Each is given back, and then the reply is charged.


@each_api
async def test_no_dialect_mends_an_invalid_conversation(server, connect, api):
    server.play("Hi.")
    model, valid = connect(server.spec(api)), conversation(api)
    with pytest.raises(RequestRefused):
        await model.complete(replace(valid, messages=(*valid.messages[:4], valid.messages[5])))
    assert not model.dialects.form


async def test_a_template_that_objects_with_a_500(server, connect):
    said = Fault(500, "Jinja Exception: System role not supported")
    server.play(lambda seen: said if refusal(seen, ["no-system-role"], opaque=True) else "Hi.")
    assert (await connect(server.spec()).complete(conversation("chat"))).message.text == "Hi."


@each_api
async def test_any_name_that_mcp_allows_comes_back_as_it_was(server, connect, api):
    names = ["stock.count", "stock_count", "stock/count", "库存", "在庫", "a" * 70 + "1", "a" * 70 + "2"]
    schema = {"type": "object", "properties": {"page[size]": {"type": "integer"}}, "required": ["page[size]"]}

    def script(seen):
        if "page[size]" in json.dumps(seen.body):
            return Fault(400, OPAQUE)
        return Say(calls=[(name, {"page_size_": 2}) for name in seen.tools])

    server.play(script)
    model, request = connect(server.spec(api)), Request(HELLO.messages, tuple(Tool(n, "", schema) for n in names))
    reply = (await model.complete(request)).message
    assert [(call.name, call.arguments) for call in reply.tool_calls] == [(n, '{"page[size]": 2}') for n in names]
    results = Message.results(*(ToolResult("1", call_id=call.id) for call in reply.tool_calls))
    await model.complete(replace(request, messages=(*request.messages, reply, results)))
    assert all(json.dumps(server.requests[-1].messages).count(f'"{name}"') == 1 for name in server.requests[-1].tools)


def test_a_basic_schema_keeps_every_argument_and_says_the_rest_in_words():
    node = {"type": "object", "properties": {"next": {"$ref": "#/$defs/Node"}, "n": {"type": ["integer", "null"]}}}
    schema = {
        "$defs": {"Node": node},
        "properties": {"name": {"type": "string", "pattern": r"\p{L}+"}, "all": {"type": "array"}},
        "allOf": [{"properties": {"tree": {"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]}}}],
        "oneOf": [{"properties": {"id": {"const": "a"}}, "required": ["id"]}, {"required": ["name"]}],
    }
    basic = basic_parameters(schema)
    assert basic.keys() == {"type", "properties", "description"}
    assert basic["properties"] == {
        "name": {"type": "string", "description": r'Also, as JSON Schema: {"pattern": "\\p{L}+"}'},
        "all": {"type": "array", "items": {"type": "string"}},
        "id": {"type": "string", "enum": ["a"]},
        "tree": {
            "type": "object",
            "properties": {"next": {"type": "object", "properties": {}}, "n": {"type": "integer"}},
        },
    }


async def test_thinking_that_an_edit_made_stale_is_left_out_of_that_conversation_alone(server, connect):
    def script(seen):
        if "Edited." in seen.text and "Private." in json.dumps(seen.messages):
            return Fault(
                400, "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
            )
        return "Hi."

    server.play(script)
    model, whole = connect(server.spec("anthropic")), conversation("anthropic")
    edited = replace(whole, messages=(Message.system("Edited."), *whole.messages[1:]))
    later = Message("assistant", (Reasoning("anthropic", {"type": "thinking", "thinking": "Later."}),))
    assert (await model.complete(edited)).dropped == ("earlier reasoning, which the server refused",)
    await model.complete(replace(edited, messages=(*edited.messages, later, Message.user("More."))))
    await model.complete(whole)
    assert [re.findall(r"Private|Later", json.dumps(seen.messages)) for seen in server.requests] == [
        ["Private"],
        [],
        ["Later"],
        ["Private"],
    ]
    assert not model.dialects.form


async def test_a_stop_sequence_inside_reasoning_does_not_end_the_reply(server, connect):
    server.play(lambda seen: "<think>Then comes " if "stop" in seen.body else "<think>Response: x</think>A Response: B")
    assert (await connect(server.spec()).complete(replace(HELLO, stop=("Response:",)))).message.text == "A "


async def test_step_mode_on_a_server_that_wants_signed_calls(server, connect):
    server.play(lambda seen: refusal(seen, ["signed-calls"], opaque=False) or "It is 6.")
    model = connect(server.spec())

    async def chat(messages, tools=(), tool_choice="auto"):
        return (await model.complete(Request(tuple(messages), tuple(tools), tool_choice))).message

    chain = [Step(tool="Calculator", arguments={"expression": "2*3"}, text="6"), Step(text="6")]
    steps = await predict_steps(Task(id="t", prompt="?", cluster="t", tools=["Calculator"], chain=chain), chat)
    assert steps[1] == Step(text="It is 6.")


async def test_a_run_keeps_what_was_learnt_and_starts_from_what_was_kept(server):
    server.play(lambda seen: refusal(seen, ["no-system-role", "no-stop"], opaque=False) or "Hi.")
    kept = []
    known = RunDialects({"m": ["no-stop"]}, {"m": "scripted"}, lambda dialects: kept.append(dialects))
    model = Model(settings(server.spec()), dialects=known.of("m"))
    await model.complete(conversation("chat"))
    await model.aclose()
    assert (kept, len(server.requests)) == ([{"m": ("no-stop", "no-system-role")}], 2)


AGENT = f"""#!{sys.executable} -IS
import json, os, socket, sys
host, port = os.environ["OPENAI_BASE_URL"].split("/")[2].split(":")
tool = {{"name": "my.Calculator", "parameters": {{"type": "object", "additionalProperties": True}}}}
messages = [{{"role": "system", "content": "Be brief."}}, {{"role": "user", "content": sys.stdin.read()}}]
while True:
    body = json.dumps({{"messages": messages, "tools": [{{"type": "function", "function": tool}}]}})
    with socket.create_connection((host, int(port))) as http:
        head = f"Authorization: Bearer {{os.environ['OPENAI_API_KEY']}}\\r\\nContent-Length: {{len(body)}}"
        http.sendall(f"POST /v1/chat/completions HTTP/1.0\\r\\n{{head}}\\r\\n\\r\\n{{body}}".encode())
        reply = json.loads(http.makefile("rb").read().partition(b"\\r\\n\\r\\n")[2])["choices"][0]["message"]
    if not reply.get("tool_calls"):
        sys.exit(print(reply["content"]))
    [call] = reply["tool_calls"]
    assert call["function"]["name"] == "my.Calculator"
    value = str(eval(json.loads(call["function"]["arguments"])["expression"]))
    messages += [reply, {{"role": "tool", "tool_call_id": call["id"], "content": value}}]
    messages.append({{"role": "user", "content": "Go on."}})
"""


def solving(seen):
    """Right only when it has been shown the task and a tool's result."""
    results = seen.results or re.findall(r"Response: (\d+)", seen.text)
    if results:
        return Say(f"Final Answer: {results[-1]}", thinking="Private.")
    if not (asked := re.search(r"11 \* \d+", seen.text)):
        return "OK"
    if seen.tools:
        return Say(calls=[(seen.tool_named("Calculator"), {"expression": asked[0]})], thinking="Private.")
    return Say(f'Thought: so\nAction: Calculator\nAction Input: {{"expression": "{asked[0]}"}}', thinking="Private.")


def test_every_harness_scores_behind_every_dialect_as_on_a_plain_server(tmp_path):
    servers = [(api, quirks) for api in APIS for quirks in ([], *([n] for n in quirks_of(api)), *combinations(api, 2))]

    def script(seen):
        number = int(seen.body["model"][1:])
        return refusal(seen, servers[number][1], opaque=number % 2) or solving(seen)

    write(tmp_path / "agent.py", AGENT).chmod(0o755)
    harnesses = ["react,max-model-calls=2", "react,protocol=text", "langgraph", "command,run=./agent.py"]
    with ModelServer(script) as server:
        models = [server.spec(api, f"m{n}", max_tokens=99, as_=f"m{n}") for n, (api, _) in enumerate(servers)]
        run = compare(tmp_path, "--tasks", sums(tmp_path, 1), "--harness", *harnesses, "--model", *models)
    assert run.status == 0, run.stderr
    outcomes = {(t["harness"], t["status"], t["score"], t["model_calls"], t["tool_calls"]) for t in run.trials}
    assert len(run.trials) == 4 * len(servers)
    assert sorted(outcome[2] for outcome in outcomes) == [1, 1, 1, 1], outcomes
    recorded = run.json("run.json")["dialects"]
    assert recorded["m0"] == ["plain-tool-names"]
    assert recorded["m1"] == ["no-system-role", "plain-tool-names"]
