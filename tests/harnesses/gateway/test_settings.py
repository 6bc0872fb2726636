import pickle
from importlib import import_module

import pytest

from harnesses.gateway.call import Tokens
from harnesses.gateway.wire import anthropic
from mcp_tools.core.secrets import scrub
from tasks.errors import InputError
from tests.support.gateway import settings
from tests.support.model_formats import BODIES, EVENTS
from tests.support.model_server import Say

MILLION_EACH = Tokens(1_000_000, 1_000_000)


def test_a_compatible_server():
    model = settings("openai/qwen3:8b,base_url=http://localhost:11434/v1,temperature=0,as=qwen")
    assert (model.provider, model.name, model.label, model.temperature) == ("openai", "qwen3:8b", "qwen", 0)
    assert (model.key(), model.priced, model.context_window, model.concurrency) == (None, False, None, None)
    assert pickle.loads(pickle.dumps(model)) == model


def test_a_local_model_is_free_greedy_and_takes_one_call_at_a_time():
    model = settings("local/HuggingFaceTB/SmolLM2-1.7B-Instruct,threads=2")
    assert model.label == "local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
    assert (model.price.cost(MILLION_EACH), model.temperature, model.concurrency) == (0, 0, 1)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("openai/m,base_url=http://127.0.0.1:1/v1", "openai/m,base_url=http://127.0.0.1:2/v1,retries=1,key_env=K"),
        ("local//one/m.gguf", "local/../other/m.gguf,threads=1"),
    ],
)
def test_ports_and_paths_change_neither_label_nor_entry(one, other):
    assert (settings(one).label, settings(one).entry()) == (settings(other).label, settings(other).entry())


@pytest.mark.parametrize(
    "option",
    ["temperature=0", "top_p=0.5", "seed=0", "max_tokens=9", "reasoning=low", "api=responses", "extra.top_k=5"],
)
def test_what_changes_a_result_changes_label_and_entry(option):
    changed = settings(f"openai/gpt-5,{option}")
    assert changed.label == f"openai/gpt-5,{option}"
    assert changed.entry() != settings("openai/gpt-5").entry()


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("gpt-5", "Write openai/NAME"),
        ("openai/", "Write openai/NAME"),
        ("antropic/claude", "Did you mean anthropic?"),
        ("openai/m,temprature=0", "Did you mean temperature?"),
        ("openai/m,temperature=hot", "a number from 0 to 2, not 'hot'"),
        ("openai/m,temperature=nan", "a number from 0 to 2"),
        ("openai/m,retries=-1", "a whole number from 0 up"),
        ("openai/m,as=", "takes a value"),
        ("openai/m,quant=Q4_0", "It is for local/ models"),
        ("openai/m,base_url=localhost:11434", "a URL such as"),
        ("openai/m,base_url=http://localhost:port", "a URL such as"),
        ("openai/m,input_price=1", "both input_price= and output_price="),
        ("openai/m,price_as=openai/nothing", "the price list has no"),
        ("openai/m,api=responses,seed=1", "takes no seed"),
        ("openai/m,extra.messages=1", "does not write itself"),
        ("openai/m,extra.a=1,extra.a.b=2", "already has a value"),
        ("anthropic/m,thinking=64000", "max_tokens= must be above"),
        ("openai/m,header.api-key=sk-private", "takes the name of an environment variable"),
        ("openai/m,base_url=sk-private", "a URL such as"),
        ("openai/m,api_key=sk-private", "key_env="),
        ("openai/m,key_env=sk-private", "the name of the environment variable"),
    ],
)
def test_bad_input_gets_one_line_without_the_key(spec, says):
    with pytest.raises(InputError) as caught:
        settings(spec)
    assert says in str(caught.value)
    assert "\n" not in str(caught.value)
    assert "sk-private" not in str(caught.value)


def test_keys(monkeypatch):
    model = settings("anthropic/claude-sonnet-4-5")
    with pytest.raises(InputError, match="set the environment variable ANTHROPIC_API_KEY"):
        model.check()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "“made-up”")
    with pytest.raises(InputError, match="Copy the key again"):
        model.check()
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-key\n")
    assert model.key() == "made-up-key"
    assert b"made-up-key" not in pickle.dumps(settings("anthropic/claude-sonnet-4-5"))


def test_listed_prices_and_windows():
    sonnet = settings("anthropic/claude-sonnet-4-5")
    assert sonnet.price.cost(Tokens(1000, 100)) == pytest.approx((1000 * 3 + 100 * 15) / 1e6)
    assert sonnet.price.cost(Tokens(1000, 0, 0, 600, 400)) == pytest.approx((400 * 3 + 200 * 3.75 + 400 * 6) / 1e6)
    assert sonnet.context_window == 200_000
    assert settings("anthropic/claude-sonnet-4-5,context_window=5000").context_window == 5000
    assert all(settings(f"anthropic/claude-{name}-5-6").priced for name in ("opus", "sonnet"))
    assert not settings("openai/no-such-model").priced


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(("tier", "factor"), [("priority", 2), ("flex", 0.5), ("default", 1), ("unheard-of", 1)])
def test_a_call_costs_what_the_tier_that_served_it_does(api, tier, factor):
    wire, price = import_module(f"harnesses.gateway.wire.{api}"), settings("openai/gpt-5").price
    body = BODIES[api](Say("Hi.", usage=(1000, 100)), "m", 1) | {"service_tier": tier}
    events = [event | {"service_tier": tier} for event in EVENTS[api](body) if isinstance(event, dict)]
    for reply in (body, wire.join_stream(events)):
        assert price.cost(wire.read_reply(reply)[1]) == pytest.approx(factor * price.cost(Tokens(1000, 100)))


def test_anthropic_names_its_stop_sequence_and_its_speed():
    body = BODIES["anthropic"](Say("Hi.", usage=(1000, 100)), "m", 1) | {"stop_sequence": "END"}
    body["usage"]["speed"] = "fast"
    message, tokens = anthropic.read_reply(body)
    price = settings("anthropic/claude-opus-5-5").price
    assert (message.stop_sequence, price.cost(tokens) > price.cost(Tokens(1000, 100))) == ("END", True)


def test_a_base_url_is_priced_by_its_host_or_by_the_user():
    own = "openai/gpt-5,base_url=https://models.example/v1"
    assert (settings(own).priced, settings(own).context_window) == (False, None)
    assert settings(f"{own},price_as=openai/gpt-5").price == settings("openai/gpt-5").price
    assert settings(f"{own},input_price=1,output_price=2").price.cost(MILLION_EACH) == 3
    assert settings("openai/deepseek-chat,base_url=https://api.deepseek.com/v1").price.seller == "deepseek"


def test_scrub(monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "0123456789abcdef")
    monkeypatch.setenv("ODD_NAME", "fedcba9876543210")
    monkeypatch.setenv("SOME_KEY", "the")
    settings("openai/m,key_env=ODD_NAME").check()
    text = "the 0123456789abcdef fedcba9876543210 http://me:p@ss@host/v1?api_key=abc&n=1 sk-proj-abcdefghijklmnop"
    assert scrub(text) == "the [hidden] [hidden] http://[hidden]@host/v1?api_key=[hidden]&n=1 [hidden]"
    assert scrub("task-with-a-rather-long-name") == "task-with-a-rather-long-name"
