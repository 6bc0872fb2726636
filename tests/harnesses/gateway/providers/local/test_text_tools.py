"""How the local provider translates tool calls for a template without tools. A script stands in for llama.cpp."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.messages import Image, Message, Tool, ToolCall, ToolResult
from harnesses.gateway.call import Request
from harnesses.gateway.model import Model
from harnesses.gateway.providers.local.server import ServedSettings
from harnesses.gateway.providers.local.text_tools import read_calls, write_with_tools
from tests.support.model_server import ModelServer, Say

TOOLS = (Tool("mcp__gta__OCR", "Read an image.", {"type": "object"}),)
CALL = '{"name": "mcp__gta__OCR", "arguments": {"image": "a.png"}}'
HISTORY = (
    Message.system("Be brief."),
    Message.user("What does it say?"),
    Message("assistant", (ToolCall("1", "mcp__gta__OCR", '{"image": "a.png"}'),)),
    Message.results(ToolResult("EXIT", call_id="1")),
)


async def complete(*script, messages=HISTORY, tool_format="list", **request):
    with ModelServer(*script) as server:
        where = {"base_url": server.url, "server_key": "key", "tool_format": tool_format}
        model = Model(ServedSettings(provider="local", name="m", label="m", **where))
        completion = await model.complete(Request(messages, TOOLS, **request))
        await model.aclose()
    return completion, server.requests


def calls(message):
    return [(call.name, call.arguments) for call in message.tool_calls]


async def test_tools_calls_and_results_travel_as_text():
    completion, (seen,) = await complete(f"<tool_call>[{CALL}, {CALL}]</tool_call>")
    assert calls(completion.message) == [("mcp__gta__OCR", '{"image": "a.png"}')] * 2
    assert len({call.id for call in completion.message.tool_calls}) == 2
    system, _, assistant, results = (message["content"] for message in seen.messages)
    assert '<tools>[{"type": "function", "function": {"name": "mcp__gta__OCR"' in system
    assert system.endswith("Be brief.")
    assert (assistant, results, seen.tools) == (f"<tool_call>[{CALL}]</tool_call>", "mcp__gta__OCR returned:\nEXIT", [])


async def test_a_turn_without_calls_shows_the_results_and_not_the_format():
    completion, (seen,) = await complete("It says EXIT.", tool_choice="none")
    assert (completion.message.text, "EXIT" in seen.text, "tool_call" in seen.text) == ("It says EXIT.", True, False)


@pytest.mark.parametrize("no_call", ["<tool_call>[]</tool_call>", "[]", ""])
async def test_no_call_is_followed_by_the_answer_and_both_are_metered(no_call):
    completion, _ = await complete(Say(no_call, usage=(300, 5), cached=200), Say("EXIT.", usage=(40, 3), cached=10))
    usage = completion.usage
    assert completion.message.text == "EXIT."
    assert (usage.calls, usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1, 340, 210, 8)


async def test_one_call_where_parallel_calls_are_off():
    completion, _ = await complete(f"<tool_call>[{CALL}, {CALL}]</tool_call>", parallel_calls=False)
    assert len(completion.message.tool_calls) == 1


async def test_a_template_with_tools_gets_them_untranslated():
    completion, (seen,) = await complete(Say(calls=[("mcp__gta__OCR", {})]), tool_format="template")
    assert (seen.tools, seen.results, "tool_call" in seen.text) == (["mcp__gta__OCR"], ["EXIT"], False)
    assert calls(completion.message) == [("mcp__gta__OCR", "{}")]


async def test_images_are_dropped_and_that_is_recorded():
    picture = Image(b"png")
    messages = (Message.user("See?", picture), HISTORY[2], Message.results(ToolResult("a.png", False, "1", (picture,))))
    completion, (seen,) = await complete("No.", messages=messages, tool_format="template")
    assert (completion.dropped, seen.images) == (("images",), [])


@pytest.mark.parametrize(
    ("written", "text", "names"),
    [
        (f"Let me look.\n<tool_call>[\n{CALL}\n]</tool_call>", "Let me look.", ["mcp__gta__OCR"]),
        (f"<tool_call>{CALL}</tool_call><tool_call>{CALL}</tool_call>", "", ["mcp__gta__OCR"] * 2),
        (f"<tool_call>[{CALL}]", "", ["mcp__gta__OCR"]),
        (f"<tool_call>[{CALL},]</tool_call>", "", ["mcp__gta__OCR"]),
        ("<tool_call>[7]</tool_call>", "", ["unnamed"]),
        ("No tool fits.", "No tool fits.", []),
    ],
)
def test_the_ways_in_which_calls_are_written(written, text, names):
    read = read_calls(Message.assistant(written))
    assert (read.text, [call.name for call in read.tool_calls]) == (text, names)


def test_a_list_that_breaks_off_keeps_its_whole_calls_and_shows_the_broken_one():
    reply = replace(Message.assistant(f'<tool_call>[{CALL}, {{"name": "Sum", "arguments": {{"a":'), truncated=True)
    read = read_calls(reply)
    assert calls(read) == [("mcp__gta__OCR", '{"image": "a.png"}'), ("Sum", '{"a":')]
    assert read.truncated


@given(st.text(min_size=1), st.dictionaries(st.text(), st.text() | st.integers() | st.just("</tool_call>")))
def test_any_call_that_is_written_reads_back(name, arguments):
    call = ToolCall("1", name, json.dumps(arguments))
    (read,) = read_calls(write_with_tools([Message("assistant", (call,))], TOOLS)[-1]).tool_calls
    assert (read.name, json.loads(read.arguments)) == (name, arguments)


async def test_in_the_tagged_format_each_call_and_result_has_its_tags_and_the_template_lists_the_tools():
    written = f"<tool_call>\n{CALL}\n</tool_call>"
    completion, (sent,) = await complete(f"I will look.\n{written}\n{written}", tool_format="tags")
    assert calls(completion.message) == [("mcp__gta__OCR", '{"image": "a.png"}')] * 2
    assert completion.message.text == "I will look."
    assert [(message["role"], message["content"]) for message in sent.body["messages"]] == [
        ("system", "Be brief."),
        ("user", "What does it say?"),
        ("assistant", written),
        ("user", "<tool_response>\nEXIT\n</tool_response>"),
    ]
    given = sent.body["chat_template_kwargs"]
    assert ([tool["function"]["name"] for tool in given["tools"]], given["enable_thinking"]) == ([TOOLS[0].name], False)
    assert "tools" not in sent.body


async def test_a_tagged_turn_without_tools_lists_none_and_keeps_a_late_system_message():
    messages = (*HISTORY, Message.system("Answer now."))
    completion, (sent,) = await complete("EXIT", messages=messages, tool_format="tags", tool_choice="none")
    assert (completion.message.text, sent.body["chat_template_kwargs"]["tools"]) == ("EXIT", [])
    assert "system" not in [message["role"] for message in sent.body["messages"][1:]]  # The template would drop it.
    assert "Answer now." in sent.text
