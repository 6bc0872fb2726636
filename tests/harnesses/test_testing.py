import pytest

from harnesses import ContextOverflow, Message
from harnesses.api import InputError
from harnesses.testing import call, try_harness
from tests.support.manual import ROOT, blocks


async def loop(trial):
    messages = [Message.user(trial.prompt)]
    while (reply := await trial.chat(messages, trial.tools)).tool_calls:
        messages += [reply, await trial.run_calls(reply.tool_calls)]
    trial.note("done", "yes")
    (trial.workspace / "out.txt").write_text(reply.text)
    return reply.text


def test_the_example_in_the_manual_passes(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "docs/examples")
    (example,) = [block for block in blocks("docs/harnesses.md", "python") if "try_harness" in block]
    exec(example, names := {})
    names["test_it_uses_the_calculator"]()


async def test_it_runs_real_tools_also_inside_a_running_loop():
    replies = [["Two calls.", call("ReadText", file="a/b.txt"), call("Calculator", expression="6*7")], "Done."]
    tried = try_harness(loop, replies, files={"a/b.txt": "six"})
    assert (tried.answer, sorted(tried.results), tried.notes) == ("Done.", ["42", "six"], [("done", "yes")])
    assert tried.files == {"a/b.txt": b"six", "out.txt": b"Done."}
    _, asked, results = tried.requests[1].messages
    assert len({each.id for each in asked.tool_calls} & {each.call_id for each in results.parts}) == 2


def test_the_budget_ends_it_without_an_answer():
    tried = try_harness(loop, lambda _: call("Calculator", expression="1"), max_model_calls=3)
    assert (tried.answer, len(tried.requests)) == (None, 3)
    with pytest.raises(InputError, match="max-model-calls"):
        try_harness(loop, [], max_model_calls=-1)


def test_errors_reach_the_test():
    with pytest.raises(ContextOverflow):
        try_harness(loop, [ContextOverflow("too long")])
    with pytest.raises(AssertionError, match="model call 2, and the script has no reply left"):
        try_harness("langgraph", [call("Calculator", expression="1")])
