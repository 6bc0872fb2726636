"""The provider and llama.cpp together, on SmolLM2-135M-Instruct."""

import asyncio
import json
import pickle
import subprocess
import sys
from dataclasses import replace

import httpx2
import psutil
import pytest

from evaluation.messages import Message, Tool, ToolCall, ToolResult
from harnesses.execution.clock import TrialClock
from harnesses.gateway.call import ContextOverflow, ModelUnusable, Request
from harnesses.gateway.model import Model, served
from harnesses.gateway.providers.local import kernels
from harnesses.gateway.settings import ModelSettings
from tasks.spec import Spec

pytestmark = pytest.mark.real

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
OPTIONS = "threads=1,context_window=1024,max_tokens=80"
MODEL = f"local/{REPOSITORY},{OPTIONS}"
TOOL_TEMPLATE = (
    "{% if tools %}<|im_start|>system\nTools:\n{% for t in tools %}{{ t | tojson }}\n{% endfor %}"
    "<|im_end|>\n{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content or '' }}"
    "{% for c in m.tool_calls or [] %}<call>\n"
    '{"name": "{{ c.function.name }}", "arguments": {{ c.function.arguments | tojson }}}\n</call>{% endfor %}'
    "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
DESCRIBING_TEMPLATE = (
    "{% if tools %}<|im_start|>system\nCall these inside <tool_call> tags:\n{% for t in tools %}{{ t | tojson }}\n"
    "{% endfor %}<|im_end|>\n{% endif %}{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content or '' }}"
    "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
QUESTION = (Message.user("What is the capital of France?"),)
CITY = {"type": "object", "properties": {"city": {"enum": ["Oslo", "Lima"]}}, "required": ["city"]}


def parse(text):
    return ModelSettings.parse(Spec.parse(text))


async def complete(settings, *messages, **request):
    model = Model(settings)
    try:
        return await model.complete(Request(messages or QUESTION, **request))
    finally:
        await model.aclose()


def servers(parent):
    return [child for child in parent.children() if child.cmdline() and child.cmdline()[-1].endswith("child.py")]


@pytest.fixture(scope="module")
def settings():
    with served(parse(MODEL)) as settings:
        yield pickle.loads(pickle.dumps(settings))


async def test_it_answers_and_meters_cached_tokens_at_no_cost(settings):
    first, second = await complete(settings), await complete(settings)
    assert "Paris" in first.message.text
    assert first.usage.cached_tokens < second.usage.cached_tokens == second.usage.input_tokens - 1
    assert (first.usage.output_tokens > 0, first.usage.cost_usd) == (True, 0)


@pytest.fixture
def batching():
    with served(replace(parse(MODEL), calls_at_once=8)) as settings:
        yield settings


async def test_a_trial_keeps_its_prompt_while_others_with_the_same_start_take_its_slot(batching):
    start = Message.system("Answer in one word. " * 30)

    async def rereads(number):
        asked = Message.user(f"{number} " + "What is the capital of France? " * 8)
        first = await complete(replace(batching, max_tokens=8), start, asked)
        second = await complete(replace(batching, max_tokens=8), start, asked, first.message, Message.user("Why?"))
        return second.usage.cached_tokens < first.usage.input_tokens

    assert sum(await asyncio.gather(*map(rereads, range(8)))) <= 2  # The last may move to a slot that has come free.


async def test_calls_run_side_by_side_and_each_is_charged_as_if_alone(batching):
    async def charged(model):
        with (clock := TrialClock()).call() as watch:
            reply = await model.complete(Request((Message.user("Count from 1 to 100, with commas."),)), watch)
        assert reply.usage.output_tokens == 8
        assert reply.seconds <= clock.elapsed
        return reply.seconds, watch.exchanges

    assert batching.concurrency == 8
    model = Model(replace(batching, max_tokens=8))
    alone, crowded = await charged(model), await asyncio.gather(*(charged(model) for _ in range(9)))
    await model.aclose()
    assert alone[0] > 8 * batching.pace.writing > 0
    assert [seconds for seconds, _ in crowded] == [alone[0]] * 9


def test_the_compiled_kernels_are_those_that_run(settings):
    if not (libraries := kernels.compiled()):
        pytest.skip("`gta-harness compile` has not been run")
    (server,) = servers(psutil.Process())
    assert set(map(str, libraries)) <= {mapped.path for mapped in server.memory_maps()}
    code = "import ctypes, sys; [ctypes.CDLL(each, ctypes.RTLD_GLOBAL) for each in sys.argv[1:]]; import xllamacpp"
    bound = subprocess.run(
        [sys.executable, "-c", code, *libraries], env={"LD_DEBUG": "bindings"}, capture_output=True, text=True
    ).stderr.splitlines()
    (binding,) = (line for line in bound if "`ggml_backend_cpu_reg'" in line and "file " + sys.prefix in line)
    assert f"to {libraries[-1]}" in binding


async def test_a_stop_sequence_ends_the_writing(settings):
    whole, stopped = await complete(settings), await complete(settings, stop=(" France",))
    assert whole.message.text.startswith(f"{stopped.message.text} France")
    assert stopped.usage.output_tokens < whole.usage.output_tokens


async def test_the_output_limit_is_reported(settings):
    assert (await complete(replace(settings, max_tokens=2))).message.truncated


async def test_a_schema_is_enforced(settings):
    reply = await complete(settings, schema={**CITY, "additionalProperties": False})
    assert json.loads(reply.message.text)["city"] in ("Oslo", "Lima")


@pytest.mark.parametrize("name", ["mcp__gta__Look-up.v2", 'say "é"\\'])
async def test_a_required_call_names_a_real_tool(settings, name):
    reply = await complete(settings, tools=(Tool(name, "Look up a city.", CITY),), tool_choice="required")
    assert len(reply.message.tool_calls) >= 1
    assert reply.message.tool_calls[0].name == name


async def test_an_overflow_is_the_typed_error(settings):
    assert settings.context_window == 1024
    with pytest.raises(ContextOverflow, match="1024"):
        await complete(settings, Message.user("word " * 2000))


def test_it_listens_on_loopback_and_wants_its_key(settings):
    (server,) = servers(psutil.Process())
    assert {socket.laddr.ip for socket in server.net_connections() if socket.status == "LISTEN"} == {"127.0.0.1"}
    assert httpx2.post(f"{settings.base_url}/chat/completions", json={}, trust_env=False).status_code == 401
    assert settings.server_key not in f"{settings!r} {settings.entry()} {server.cmdline()} {server.environ()}"


async def test_it_is_quiet_and_a_dead_server_stops_the_run(settings, capfd):
    with served(parse(MODEL)) as second:
        await complete(second)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(ModelUnusable, match="server has stopped"):
        await complete(second)


def test_it_ends_when_the_run_is_killed(settings):
    code = (
        "import sys; from harnesses.gateway.model import *; from tasks.spec import Spec\n"
        f"with served(ModelSettings.parse(Spec.parse({MODEL!r}))): print(flush=True); sys.stdin.read()"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        (server,) = servers(psutil.Process(run.pid))
        run.kill()
    _, alive = psutil.wait_procs([server], timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@pytest.mark.parametrize(
    ("template", "tool_format"),
    [(TOOL_TEMPLATE, "template"), (DESCRIBING_TEMPLATE, "tags")],
    ids=["writes", "describes"],
)
async def test_a_chat_template_with_tools_is_used_whether_it_writes_calls_or_describes_them(
    tmp_path, monkeypatch, template, tool_format
):
    from huggingface_hub import hf_hub_download

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(hf_hub_download(REPOSITORY, name))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": template}))
    # The model never learnt this template, so an earlier turn shows it the form.
    messages = (
        Message.user("Weather in Oslo?"),
        Message("assistant", (ToolCall("1", "Weather", '{"city": "Oslo"}'),)),
        Message.results(ToolResult("rain", call_id="1")),
        Message.assistant("Rain."),
        Message.user("Weather in Lima?"),
    )
    with served(parse(f"local/{tmp_path},{OPTIONS}")) as settings:
        tools = (Tool("Weather", "Today.", {**CITY, "additionalProperties": False}),)
        reply = await complete(settings, *messages, tools=tools, tool_choice="required")
    call = reply.message.tool_calls[0]
    assert (settings.tool_format, call.name, list(json.loads(call.arguments))) == (tool_format, "Weather", ["city"])
