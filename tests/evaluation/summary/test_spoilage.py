import pytest

from evaluation.messages import Message, Tool, ToolCall, Usage
from evaluation.records.counts import conduct
from evaluation.records.events import MessageNumbers, ModelEvent
from evaluation.records.trial import TrialRecord
from evaluation.summary.build import summarize
from evaluation.summary.spoilage import Spoilage, spoiled
from tests.support import made_up_runs

LOG = "A line of the log. " * 400  # About 2,400 tokens.


def trial(*turns, window=None):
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
    return TrialRecord(**fixed, **counts, conduct=conduct(events, ["Calculator"], window))


def said(*trials):
    return " ".join(filter(None, map(Spoilage(trials).reason, trials)))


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
    assert not said(trial(("?", 50, parsed)), trial(("?", 50, text)))


def test_a_tool_that_another_harness_ran_from_the_text_does_not_show_a_parser():
    left = trial(("?", 50, "[TOOL_CALLS]Calculator[ARGS]{}"))
    from_text = trial(("?", 50, "Action: Calculator")).model_copy(update={"harness": "text", "tool_calls": 1})
    assert spoiled([left, from_text]).keys() == {left.key}


def test_a_cut_prompt():
    assert "OLLAMA_CONTEXT_LENGTH" in said(trial((LOG, 90, "What?")))
    assert "cut the prompt" in said(trial((LOG * 3, 7200, "a"), (LOG, 7210, "b")))
    assert "cut the prompt" in said(trial((LOG * 4, 4096, "a")), trial((LOG * 5, 4096, "a")))


def test_a_prompt_beyond_the_window_that_the_harness_knew_is_its_own_overflow():
    assert not said(trial((LOG * 3, 90, "What?"), window=4096))
    assert said(trial((LOG * 3, 90, "What?"), window=32768))


def test_once_a_cut_has_done_harm_the_cut_trials_that_succeeded_go_too():
    failed = trial((LOG, 90, "What?"))
    solved = trial((LOG, 91, "637")).model_copy(update={"task": "u", "score": 1})
    assert (len(spoiled([solved])), len(spoiled([solved, failed]))) == (0, 2)


def test_healthy_counts_and_counts_that_never_vary_are_no_evidence():
    assert not said(trial((LOG, 2400, "I used the Calculator."), (LOG, 4800, "b")), trial(("-" * 9000, 200, "a")))
    assert not said(trial((LOG, 100, "a"), (LOG, 100, "b")))
    assert not said(trial((LOG, 100, "a")), trial(("Short.", 100, "a")))


def test_an_unknown_stop_reason_is_named():
    assert "'tired'" in summarize([trial(("?", 50, Message("assistant", (), stop_reason="tired")))]).notes[0]


ENDED = "AgentFailed: The program ended with exit status"


@pytest.mark.parametrize(
    ("error", "calls", "remedy"),
    [
        ("ModuleNotFoundError: No module named 'x'", 0, "Install"),
        ("ImportError: cannot import name 'y' from 'x'", 3, "Install"),
        (f"{ENDED} 1: Traceback ... ModuleNotFoundError: No module named 'x'", 0, "allow=PATH"),
        (f"{ENDED} 127: sh: agent: not found", 0, "allow=PATH"),
        (f"{ENDED} 1: the tool said ModuleNotFoundError", 2, None),
        (f"{ENDED} 1: ZeroDivisionError", 0, None),
        ("ValueError: ImportError", 0, None),
        ("PermissionError: [Errno 13] Permission denied: 'tasks.json'", 0, None),
    ],
)
def test_a_failed_import_is_the_set_up_and_a_crash_is_the_harness(error, calls, remedy):
    found = said(made_up_runs.trial("t", "h", 0, status="harness_error", error=error, model_calls=calls))
    assert remedy in found if remedy else not found
