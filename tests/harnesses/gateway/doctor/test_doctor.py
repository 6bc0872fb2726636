"""`doctor` against a scripted server that is sound, and against the same server with one fault at a time."""

import json
import re
from argparse import ArgumentParser
from dataclasses import replace

import pytest

from harnesses.cli import arguments, doctor
from tasks.errors import InputError
from tests.support.gateway import each_api
from tests.support.model_server import Fault, ModelServer, Say
from tests.support.real_servers import findings


def size(*parts):
    return len(json.dumps(parts)) // 4


def sound(seen):
    """A capable model behind a server that counts what it reads."""
    if seen.images:
        say = Say("Orange")
    elif seen.results:
        say = Say(seen.results[0][:30])
    elif seen.tools:
        say = Say(calls=[(seen.tools[0], {"person": name}) for name in ("Ada", "Ben") if name in seen.text])
    elif "Quito" in json.dumps(seen.body):
        say = Say('{"capital": "Lima"}')
    else:
        say = Say("".join(re.findall(r"number is (\d+)", seen.text)) or "OK")
    tokens = size(seen.messages, seen.body.get("tools"))
    return replace(say, usage=(tokens, 5), cached=tokens - 10 if tokens > 1024 else 0)


def weak(seen):
    return replace(sound(seen), text="I am a helpful assistant.", calls=[], cached=0)


def unmetered(script):
    return lambda seen: replace(script(seen), usage=None)


def constant(seen):
    return replace(sound(seen), usage=(100, 10), cached=0)


def seeing(change, script=sound):
    """A server that changes the body before its model reads it."""
    return lambda seen: script(replace(seen, body=seen.body | change(seen.body)))


def newest(body):
    kept = body["messages"]
    while size(kept) > 4096:
        kept = kept[1:]
    return {"messages": kept}


def refusing(when, fault):
    return lambda seen: fault if when(seen) else sound(seen)


def writing(text):
    return lambda seen: replace(sound(seen), text=text, calls=[]) if seen.tools else sound(seen)


def results(seen):
    """However the gateway has written them."""
    return json.dumps(seen.messages).count("locker's number")


def without_results(body):
    return {"messages": [message for message in body["messages"] if message["role"] != "tool"]}


SMALL_WINDOW = refusing(lambda seen: size(seen.messages) > 4096, Fault.overflow())


@pytest.fixture
def examine(capsys):
    def run(script, *flags, api="chat", **options):
        arguments.doctor(parser := ArgumentParser())
        with ModelServer(script) as server:
            run.status = doctor.run(parser.parse_args(["--model", server.spec(api, **options), *flags]))
        run.printed, run.requests = capsys.readouterr().out, server.requests
        return findings(run.printed)

    return run


@each_api
def test_a_sound_server_passes_every_probe_for_the_cost_that_was_announced(examine, api):
    found = examine(sound, api=api, input_price=2, output_price=8, context_window=100_000)
    assert (examine.status, len(found), {mark for mark, _ in found.values()}) == (0, 10, {"ok"})
    assert "$2 for a million input tokens, and $8" in found["price"][1]
    assert "10,000 tokens, sent twice (up to about $0.04" in examine.printed
    assert len(examine.requests) == 11
    assert sum(size(seen.body) for seen in examine.requests) < 25_000


@pytest.mark.parametrize(
    ("script", "options", "probe", "words"),
    [
        (
            seeing(newest),
            {},
            "window",
            r"cuts prompts silently: of about 10,\d+ tokens it read [34],\d+.*OLLAMA_CONTEXT",
        ),
        (seeing(newest), {"context_window": 4096}, "window", "cuts prompts silently"),
        (seeing(newest, weak), {}, "window", "cuts prompts silently"),
        (seeing(newest, constant), {}, "window", "seems to cut"),
        (unmetered(seeing(newest)), {}, "window", "seems to cut"),
        (SMALL_WINDOW, {"context_window": 8192}, "window", "told 8,192.*lower context_window="),
        (seeing(lambda _: {"tools": []}), {}, "tool round trip", "drops the tools.*chat template"),
        (seeing(without_results), {}, "tool round trip", "drops tool results"),
        (writing('<tool_call>{"name": "find_locker", "arguments": {}}</tool_call>'), {}, "tool round trip", "parser"),
        (
            writing("<function=find_locker><parameter=person>Ada</parameter></function>"),
            {},
            "tool round trip",
            "parser",
        ),
        (writing('[TOOL_CALLS]find_locker[ARGS]{"person": "Ada"}'), {}, "tool round trip", "parser"),
        (
            refusing(lambda seen: seen.tools, Fault(400, "m does not support tools")),
            {},
            "tool round trip",
            "protocol=text",
        ),
        (
            refusing(lambda seen: results(seen) == 1, Fault(400, "Nein")),
            {},
            "tool round trip",
            "Nein",
        ),
        (
            refusing(lambda seen: results(seen) > 1, Fault(400, "Non")),
            {},
            "parallel calls",
            "Non",
        ),
    ],
)
def test_a_fault_of_the_servers_is_named_alone_and_with_its_remedy(examine, script, options, probe, words):
    found = examine(script, **options)
    assert (examine.status, [name for name, (mark, _) in found.items() if mark == "SPOILS"]) == (1, [probe])
    assert re.search(words, found[probe][1])


@pytest.mark.parametrize(
    ("script", "probe", "words"),
    [
        (weak, "tool round trip", "the model's own doing"),
        (writing("I could call find_locker for you."), "tool round trip", "the model's own doing"),
        (weak, "schema", "does not enforce"),
        (weak, "caching", "None was reported"),
        (sound, "price", "input_price="),
        (constant, "token counts", "do not grow"),
        (unmetered(sound), "token counts", "gives none"),
        (unmetered(weak), "window", "cannot be ruled out"),
        (SMALL_WINDOW, "window", "takes about 2,500 tokens and refuses about 5,000.*context_window="),
        (refusing(lambda seen: seen.images, Fault(500, "image input is not supported")), "image", "vision model"),
        (refusing(lambda seen: "response_format" in seen.body, Fault(400, "No response_format")), "schema", "prompt"),
        (lambda seen: replace(say := sound(seen), calls=say.calls[:1]), "parallel calls", "did not make two"),
    ],
)
def test_what_is_absent_or_the_models_doing_is_only_a_note(examine, script, probe, words):
    mark, text = examine(script)[probe]
    assert (examine.status, mark) == (0, "note")
    assert re.search(words, text)


def test_a_window_that_is_rightly_stated_and_refuses_what_is_longer_is_sound(examine):
    assert examine(SMALL_WINDOW, context_window=4096)["window"][0] == "ok"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Fault(401, "Wrong key invented-key-0123 \x1b[2J[bold]"), r"\[bold\].*MY_KEY"),
        (Fault(404, "model 'm' not found"), "model's name"),
        (Fault(hang_up=True), "server is running"),
    ],
)
def test_nothing_follows_a_first_call_that_fails(examine, monkeypatch, reply, words):
    monkeypatch.setenv("MY_KEY", "invented-key-0123")
    found = examine(reply, key_env="MY_KEY")
    assert (examine.status, list(found)) == (1, ["key"])
    assert re.search(words, found["key"][1])
    assert not re.search("invented-key|\x1b", examine.printed)


def test_a_dialect_is_named_and_spoils_nothing(examine):
    found = examine(refusing(lambda seen: seen.messages[0]["role"] == "system", Fault(400, "Nein")))
    assert (examine.status, found["tool round trip"][0]) == (0, "ok")
    assert re.search(r"needs \S*system", found["dialects"][1])


def test_a_limit_that_reasoning_uses_up_is_named(examine):
    assert "Raise max_tokens=" in examine(Say(thinking="Well,", truncated=True), max_tokens=5)["key"][1]
    assert examine.status == 1


def test_the_long_prompt_can_be_left_out(examine):
    assert examine(seeing(newest), "--probe-tokens", "0")["window"][0] == "note"
    assert max(size(seen.body) for seen in examine.requests) < 1000


@pytest.mark.parametrize(("flags", "options"), [(["--probe-tokens=-1"], {}), ([], {"key_env": "UNSET_KEY"})])
def test_bad_input_is_refused(examine, flags, options):
    with pytest.raises(InputError, match=r"--probe-tokens must|set the environment variable UNSET_KEY"):
        examine(sound, *flags, **options)
