"""Each part of langgraph: what its absence changes, and that it changes nothing until the part would have acted."""

import inspect
import json
import os
from pathlib import Path

import pytest

from harnesses import ContextOverflow
from harnesses.builtin.langgraph import files, prompts
from harnesses.builtin.langgraph.calls import READ_ONLY
from harnesses.loading.bind import bind
from harnesses.testing import call, try_harness
from mcp_tools.core.workspace import NamedOutput, Output
from mcp_tools.server.catalog import all_tools
from tasks.spec import Spec

PARTS = ["planning", "replanning", "repeat_guard", "review", "compaction", "argument_schemas"]
SUM, READ = call("Calculator", expression="6*7"), call("ReadText", file="in.txt")
WRITE = call("CsvFileGenerator", filename="out.csv", data_str="[[1]]")
WRONG = [call("Calculator", expression="(" * count) for count in (1, 2, 3)]


def plan(*tools):
    return json.dumps({"steps": [{"tool": tool, "goal": "it"} for tool in tools]})


def step(made):
    return json.dumps({"arguments": json.loads(made.arguments)})


def run(script, off=None, style="conversation", **more):
    replies = iter(script)
    return try_harness(
        f"langgraph,style={style}" + (f",{off}=false" if off else ""),
        lambda _: next(replies, "42"),
        tools=["Calculator", "ReadText", "CsvFileGenerator"],
        **more,
    )


def said(tried):
    return "\n".join(message.text for request in tried.requests for message in request.messages)


def shared(one, other):
    """How many requests the two have in common before the first that differs."""
    pairs = enumerate(zip([*one.requests, None], [*other.requests, None], strict=False))
    return next(place for place, (a, b) in pairs if a != b or a is None)


def test_the_parts_are_its_only_boolean_options():
    options = bind(Spec.parse("langgraph"), Path.cwd()).options
    assert [name for name, value in options.items() if value is True] == PARTS


@pytest.mark.parametrize(
    ("style", "script", "acting"),
    [
        ("conversation", [SUM], {"planning"}),
        ("guided", [plan("Calculator"), step(SUM)], {"planning", "argument_schemas"}),
    ],
)
def test_a_part_that_never_acts_changes_no_request(style, script, acting):
    whole = run(script, style=style)
    assert {part for part in PARTS if run(script, part, style).requests != whole.requests} == acting


def test_without_planning_a_conversation_asks_for_no_plan_and_may_answer_at_once():
    tried = run(["42"], "planning")
    assert [message.role for message in tried.requests[0].messages] == ["system", "user"]
    assert (tried.answer, len(tried.requests), tried.notes) == ("42", 1, [])


def test_without_planning_a_guided_model_chooses_one_tool_at_a_time():
    script = [plan("ReadText", "CsvFileGenerator"), step(READ), plan("Calculator"), step(SUM), plan()]
    tried = run(script, "planning", "guided", files={"in.txt": "six"})
    assert ([name for name, _ in tried.calls], tried.answer) == (["ReadText", "Calculator"], "42")
    assert tried.requests[2].schema["properties"]["steps"]["maxItems"] == 1


@pytest.mark.parametrize(
    ("style", "script", "common", "advice"),
    [
        ("conversation", WRONG, 3, prompts.KEEPS_FAILING),
        ("conversation", [SUM, SUM], 2, prompts.GOES_IN_CIRCLES),
        ("guided", [plan("Calculator"), *map(step, WRONG[:2])], 3, prompts.STEP_FAILED),
    ],
)
def test_without_replanning_trouble_brings_no_new_plan(style, script, common, advice):
    whole, without = run(script, style=style), run(script, "replanning", style)
    assert (shared(whole, without), advice in said(whole), advice in said(without)) == (common, True, False)
    assert without.answer == "42"


def test_without_the_guard_every_repeat_is_run():
    script = [SUM, SUM, [SUM, SUM]]
    whole, without = run(script), run(script, "repeat_guard")
    assert (shared(whole, without), len(whole.calls), without.results) == (2, 1, ["42"] * 4)


@pytest.mark.parametrize(
    ("style", "script", "common"),
    [("conversation", [WRITE, "41"], 2), ("guided", [plan("Calculator"), step(SUM), "41"], 2)],
)
def test_without_the_review_the_first_answer_stands(style, script, common):
    whole, without = (run(script, off, style, files={"in.txt": "six"}) for off in (None, "review"))
    assert (shared(whole, without), whole.answer, without.answer) == (common, "42", "41")


@pytest.mark.parametrize("style", ["conversation", "guided"])
def test_without_compaction_a_long_result_is_sent_whole(style):
    script = [READ] if style == "conversation" else [plan("ReadText"), step(READ)]
    given = {"files": {"in.txt": "word " * 3000}, "context_window": 4000}
    whole, without = (run(script, off, style, **given) for off in (None, "compaction"))
    assert shared(whole, without) == len(script)
    assert ("characters left out" in said(whole), "characters left out" in said(without)) == (True, False)


def test_without_compaction_an_overflow_ends_the_trial():
    script = [SUM, ContextOverflow("long")]
    assert run(script).answer == "42"
    with pytest.raises(ContextOverflow):
        run(script, "compaction")


def test_without_argument_schemas_only_the_schema_of_a_step_goes():
    script = [plan("Calculator"), f"Here it is: {step(SUM)}"]
    whole, without = run(script, style="guided"), run(script, "argument_schemas", "guided")
    assert [request.messages for request in whole.requests] == [request.messages for request in without.requests]
    assert ([bool(request.schema) for request in without.requests], without.results) == ([True, False, False], ["42"])


def test_the_workspace_is_not_looked_through_after_a_tool_that_cannot_write(monkeypatch):
    walk, looks = files._walk, []
    monkeypatch.setattr(files, "_walk", lambda *where: looks.append(where) or walk(*where))
    run([call("Calculator", expression=str(number)) for number in range(10)])
    assert len(looks) == 2, "once at the start, and once for the draft"


def test_no_tool_that_is_taken_for_read_only_makes_files_or_runs_code():
    for name in READ_ONLY:
        tool = all_tools()[name]
        supplied = {each.annotation for each in inspect.signature(tool.function).parameters.values()}
        assert (tool.work != "sandboxed", supplied & {Output, NamedOutput}) == (True, set()), name


async def test_a_snapshot_lists_files_in_order_and_follows_no_link_to_a_folder(tmp_path):
    for name in ("a/z.txt", "a.txt", "a b/c.txt", ".hidden"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    for name, target in {"loop": ".", "broken": "nowhere", "self": "self", "link.txt": "a.txt"}.items():
        (tmp_path / name).symlink_to(target)
    first = await files.snapshot(tmp_path)
    assert list(first) == [".hidden", "a/z.txt", "a b/c.txt", "a.txt", "link.txt"]
    assert await files.snapshot(tmp_path, first) is first
    os.utime(tmp_path / "a/z.txt", (0, 0))
    assert files.made(await files.snapshot(tmp_path, first), first) == ["a/z.txt"]
