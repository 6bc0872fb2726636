from types import SimpleNamespace

import pytest

from evaluation.messages import Message, Tool, ToolCall, Usage
from evaluation.records.counts import conduct
from evaluation.records.events import MessageNumbers, ModelEvent
from evaluation.records.trial import TrialRecord
from evaluation.summary.server_notes import server_notes

LOG = "A line of the log. " * 400  # About 2,400 tokens.


def trial(*turns):
    """Each turn is what the user adds, the input tokens that the server counts, and the reply."""
    numbers, messages, events = MessageNumbers(), (), []
    for said, tokens, reply in turns:
        reply = Message.assistant(reply) if isinstance(reply, str) else reply
        new, sent = numbers.request(messages := (*messages, Message.user(said)))
        numbers.add(reply)
        messages += (reply,)
        tools = None if events else (Tool("Calculator", "", {}),)
        events.append(ModelEvent(at=0, seconds=0, new=new, sent=sent, tools=tools, reply=reply, usage=Usage(1, tokens)))
    fixed = {"task": "t", "cluster": "t", "harness": "h", "model": "m", "status": "completed", "score": 0, "dir": ""}
    counts = {"model_calls": len(turns), "input_tokens": sum(tokens for _, tokens, _ in turns)}
    return TrialRecord(**fixed, **counts, conduct=conduct(events, ["Calculator"]))


def said(*trials):
    return " ".join(server_notes({("h", "m"): SimpleNamespace(model="m", trials=trials)}))


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>\n{"name": "Calculator", "arguments": {}}\n</tool_call>',
        "Let me see.\n<tool_call>\n<function=Calculator>\n<parameter=expression>",
        "[TOOL_CALLS]Calculator[ARGS]{}",
        '```json\n{"name": "Calculator", "parameters": {}}\n```',
    ],
)
def test_calls_left_in_the_text(text):
    assert "--tool-call-parser" in said(trial(("?", 50, text)))
    parsed = Message("assistant", (ToolCall("1", "Calculator", "{}"),))
    assert not said(trial(("?", 50, parsed), ("Last turn.", 70, text)))


def test_a_cut_prompt():
    assert "OLLAMA_CONTEXT_LENGTH" in said(trial((LOG, 90, "What?")))
    assert "cut the prompt" in said(trial((LOG * 3, 7200, "a"), (LOG, 7210, "b")))


def test_healthy_counts_and_counts_that_never_vary_are_no_evidence():
    assert not said(trial((LOG, 2400, "I used the Calculator."), (LOG, 4800, "b")), trial(("-" * 9000, 200, "a")))
    assert not said(trial((LOG, 100, "a"), (LOG, 100, "b")))
    assert not said(trial((LOG, 100, "a")), trial(("Short.", 100, "a")))


def test_an_unknown_stop_reason_is_named():
    assert "'tired'" in said(trial(("?", 50, Message("assistant", (), stop_reason="tired"))))
