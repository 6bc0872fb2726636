"""The langgraph harness, behind the real doors, with real tools and a scripted model."""

import asyncio
import json
from contextlib import aclosing, closing
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.tracers.langchain import wait_for_all_tracers
from langsmith.utils import get_env_var

from evaluation.records.conditions import Budget, Conditions
from evaluation.records.events import NoteEvent, ToolEvent, read_events
from evaluation.records.trial import TrialKey
from harnesses import ContextOverflow, Tool, ToolCall, ToolResult
from harnesses.builtin import langgraph
from harnesses.builtin.langgraph import journal, prompts
from harnesses.builtin.langgraph.arguments import listed
from harnesses.execution.doors import Doors
from harnesses.execution.in_process import InProcessDoors
from harnesses.execution.job import Job
from harnesses.gateway.model import Model
from harnesses.gateway.settings import ModelSettings
from harnesses.testing import call, try_harness
from harnesses.trial import ModelInfo
from mcp_tools.core.settings import ToolSettings
from mcp_tools.server.toolbox import Toolbox
from tasks.spec import Spec
from tests.support.model_server import APIS, Fault, ModelServer, Say

TOOLS = ("Calculator", "ReadText", "CsvFileGenerator")
SMALL = 8192


@dataclass
class Ran:
    answer: str | Exception
    requests: list
    calls: list
    notes: list
    workspace: Path


@pytest.fixture(scope="module")
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def run(server, tmp_path):
    async def run(
        *script, prompt="Do it.", files=None, tools=TOOLS, api="chat", price="", window=None, style="auto", **limits
    ):
        server.play(*script)
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        (folder / "workspace").mkdir(parents=True)
        for name, text in (files or {}).items():
            (folder / "workspace" / name).write_text(text)
        model = Model(ModelSettings.parse(Spec.parse(server.spec(api) + price)))
        job = Job(
            TrialKey("task", "langgraph", "scripted", 0),
            prompt,
            (),
            tools,
            None,
            Conditions(budget=Budget(**limits)),
            "",
        )
        async with Toolbox(ToolSettings()) as toolbox, aclosing(model):
            doors = Doors(job, folder, model, toolbox)
            backend = InProcessDoors(doors, rounds=None, loopback=None, model=ModelInfo("scripted", window))
            with closing(doors.recorder):
                async with backend.trial() as trial:
                    (answer,) = await asyncio.gather(langgraph.run(trial, style), return_exceptions=True)
        assert doors.meter.stop is None, "it ran into a budget"
        events = read_events(folder)
        calls = [(event.name, event.arguments) for event in events if isinstance(event, ToolEvent)]
        notes = [event.topic for event in events if isinstance(event, NoteEvent)]
        return Ran(answer, server.requests, calls, notes, doors.workspace)

    return run


def calc(expression):
    return ("Calculator", {"expression": expression})


def read(name):
    return ("ReadText", {"file": name})


def table(name, rows='[["a"], [1]]'):
    return ("CsvFileGenerator", {"filename": name, "data_str": rows})


def plan(*tools):
    return json.dumps({"steps": [{"tool": tool, "goal": f"goal {n}"} for n, tool in enumerate(tools)]})


def fill(call):
    return json.dumps({"reasoning": "So.", "arguments": call[1]})


def may_call(seen):
    choice = seen.body.get("tool_choice")
    return bool(seen.tools) and choice not in ("none", {"type": "none"})


def everything(seen):
    return "\n".join([seen.text, *seen.results])


def lines(name, count):
    return "\n".join(f"{name} line {number} says something of little note" for number in range(count))


class TestConversation:
    @pytest.mark.parametrize("api", APIS)
    async def test_the_plan_costs_no_call_of_its_own(self, run, api):
        ran = await run(Say("1. Calculator", [calc("6*7"), calc("6*8")], thinking="Hm."), "42 and 48.", api=api)
        assert (ran.answer, len(ran.requests), ran.notes) == ("42 and 48.", 2, ["plan"])
        assert ran.requests[1].results == ["42", "48"]

    async def test_a_long_workflow_runs_to_its_end_and_only_appends(self, run):
        work = [Say(calls=[calc(f"{n}+1")]) for n in range(40)]
        ran = await run(*work, Say(calls=[table("out.csv")]), "Made out.csv.", "Made out.csv, checked.")
        assert (ran.answer, len(ran.calls), len(ran.requests)) == ("Made out.csv, checked.", 41, 43)
        for before, after in zip(ran.requests, ran.requests[1:], strict=False):
            assert after.messages[: len(before.messages)] == before.messages

    async def test_a_plan_alone_is_not_taken_for_the_answer(self, run):
        ran = await run("1. Use the Calculator.", Say(calls=[calc("6*7")]), "42.")
        assert (ran.answer, ran.calls) == ("42.", [calc("6*7")])

    async def test_a_file_that_was_only_claimed_is_asked_for(self, run):
        script = Say(calls=[calc("1+1")]), "It is in sums.csv.", Say(calls=[table("sums.csv")]), "Now it is."
        ran = await run(*script, prompt="Put 1+1 in sums.csv. See https://example.org/guide.pdf")
        assert "not in the workspace: sums.csv." in ran.requests[2].text
        assert (ran.answer, (ran.workspace / "sums.csv").exists()) == ("Now it is.", True)

    async def test_stopping_before_a_planned_step_is_noticed(self, run):
        ran = await run(Say("1. Calculator 2. CsvFileGenerator", [calc("1+1")]), "Next, the table.", "No need. 2.")
        assert "never used with success: CsvFileGenerator." in ran.requests[2].text
        assert ran.answer == "No need. 2."

    async def test_reviews_end_although_the_file_never_comes(self, run):
        ran = await run(Say(calls=[calc("1+1")]), "I cannot make it.", prompt="Make talk.mp4.")
        assert (ran.answer, len(ran.requests)) == ("I cannot make it.", 4)

    async def test_a_repeat_is_not_run_and_brings_a_new_plan(self, run):
        again = ("Calculator", '{ "expression":  "6*7" }')
        ran = await run(Say(calls=[calc("6*7"), calc("6*7")]), Say(calls=[again]), Say("1. On", [calc("1")]), "42.")
        assert ran.calls == [calc("6*7"), calc("1")]
        assert ran.requests[2].results == ["42", prompts.REPEATED, prompts.REPEATED]
        assert ran.notes == ["plan", "repeat", "repeat", "replan"]

    async def test_a_call_runs_again_once_a_file_has_changed(self, run):
        reading = Say(calls=[read("t.csv")])
        ran = await run(reading, Say(calls=[table("t.csv", '[["new"]]')]), reading, "Done.")
        assert len(ran.calls) == 3
        assert "new" in ran.requests[3].results[-1]

    async def test_a_model_that_goes_in_circles_is_guided_out(self, run):
        def script(seen):
            if seen.tools:
                return Say(calls=[calc("6*7")])
            return plan() if "response_format" in seen.body else "It is 42."

        ran = await run(script)
        assert (ran.answer, len(ran.calls), len(ran.requests)) == ("It is 42.", 1, 5)
        assert "returned:\n42" in ran.requests[-1].text

    async def test_failures_bring_a_new_plan_and_never_the_end(self, run):
        bad = [calc("1/0"), ("Abacus", {}), ("Calculator", '{"a":'), *(calc(f"x{n}") for n in range(5))]
        ran = await run(*(Say(calls=[call]) for call in bad), Say(calls=[calc("6*7")]), "42.")
        assert (ran.answer, ran.notes.count("replan"), ran.calls[-1]) == ("42.", 2, calc("6*7"))

    @pytest.mark.parametrize("spoilt", [Say(""), Say("The answer i", truncated=True)])
    async def test_an_empty_or_cut_reply_is_no_answer(self, run, spoilt):
        assert (await run(Say(calls=[calc("6*7")]), spoilt, "42.", api="anthropic")).answer == "42."

    async def test_pasted_output_is_no_answer(self, run):
        ran = await run(Say(calls=[read("a.txt")]), "1\n2\n3", "The largest is 3.", files={"a.txt": "1\n2\n3"})
        assert ran.answer == "The largest is 3."


class TestContext:
    FILES = {f"{name}.txt": lines(name, 170) for name in "abcde"}
    READS = tuple(Say(f"Finding {name}", [read(name)]) for name in FILES)

    @pytest.mark.parametrize("api", APIS)
    async def test_an_overflow_is_survived_with_the_plan_notes_and_figures(self, run, api):
        def script(seen):
            if len(everything(seen)) > 25_000:
                return Fault.overflow(api)
            return [Say("1. My plan", [calc("1234*2")]), *self.READS[:4], None, "Done."][seen.number]

        ran = await run(script, files=self.FILES, api=api)
        assert (ran.answer, ran.notes.count("recover")) == ("Done.", 1)
        for kept in ("Do it.", "1. My plan", "2468", "Finding a.txt", "a line 0 ", "d line 169"):
            assert kept in ran.requests[-1].text

    async def test_a_long_request_does_not_make_it_cut_every_result_to_nothing(self, run):
        script = *self.READS[:4], Fault.overflow(), Fault.overflow(), Say(calls=[calc("6*7")]), "42."
        ran = await run(*script, prompt=lines("rule", 1000), files=self.FILES)
        sizes = [len(everything(seen)) for seen in ran.requests[4:7]]
        assert sizes[0] > sizes[1] > sizes[2]
        assert ("d line 20 " in ran.requests[6].text, ran.requests[7].results, ran.answer) == (True, ["42"], "42.")

    async def test_a_known_window_is_never_overrun_and_a_cut_result_can_be_had_again(self, run):
        ran = await run(*self.READS, self.READS[0], "Done.", files=self.FILES, window=17_000)
        assert (ran.answer, len(ran.calls), ran.notes) == ("Done.", 5, ["plan", "shorten"])
        assert max(len(everything(seen)) for seen in ran.requests) < 34_000
        assert self.FILES["a.txt"] not in everything(ran.requests[-2])
        assert self.FILES["a.txt"] in ran.requests[-1].results[-1]

    async def test_a_list_of_tools_that_does_not_fit_is_done_without(self, run):
        ran = await run(Fault.overflow(), plan("Calculator"), fill(calc("6*7")), "42.")
        assert (ran.answer, ran.calls) == ("42.", [calc("6*7")])
        assert not any(seen.tools for seen in ran.requests[1:])

    async def test_a_request_that_can_never_fit_is_an_error_and_not_an_answer(self, run):
        ran = await run(Fault.overflow())
        assert (type(ran.answer), len(ran.requests)) == (ContextOverflow, 5)

    @given(st.lists(st.integers(0, 20_000), min_size=1, max_size=8), st.integers(3000, 30_000))
    def test_a_journal_is_told_in_its_room_and_short_results_stay_whole(self, sizes, room):
        texts = [chr(ord("A") + number) * size for number, size in enumerate(sizes)]
        entries = [journal.Entry(ToolCall("", "t", "{}"), ToolResult(text), {}) for text in texts]
        told = journal.tell(entries, room)
        assert len(told) <= room + 60 * len(sizes)
        assert all(text in told for text in texts if len(text) <= room // len(sizes) - 2)


class TestBudgets:
    @staticmethod
    def tireless(seen):
        if "response_format" in seen.body:
            return plan(*["Calculator"] * 20) if "Plan the" in seen.text else fill(calc(f"{seen.number}+1"))
        return Say(calls=[calc(f"{seen.number}+1")]) if may_call(seen) else "All I have."

    @pytest.mark.parametrize("window", [None, SMALL])
    @pytest.mark.parametrize(
        "limit",
        [
            *({"max_model_calls": calls} for calls in (1, 2, 3, 6)),
            {"max_tool_calls": 2},
            {"max_total_tokens": 600},
            {"max_total_tokens": 6000},
        ],
        ids=str,
    )
    async def test_it_answers_before_any_budget_ends(self, run, window, limit):
        ran = await run(self.tireless, window=window, **limit)
        assert ran.answer == "All I have."
        assert len(ran.requests) == limit.get("max_model_calls", len(ran.requests))

    async def test_a_long_result_does_not_spend_the_tokens_kept_for_the_answer(self, run):
        def script(seen):
            usage = (500 + len(everything(seen)) // 4, 10)
            return Say(calls=[read("a.txt")], usage=usage) if may_call(seen) else Say("Read.", usage=usage)

        ran = await run(script, files={"a.txt": lines("a", 400)}, max_total_tokens=5000)
        assert (ran.answer, len(ran.requests)) == ("Read.", 2)

    async def test_cost_is_a_budget_too(self, run):
        ran = await run(self.tireless, price=",input_price=1000,output_price=0", max_cost=0.55)
        assert (ran.answer, len(ran.requests)) == ("All I have.", 5)

    async def test_it_is_warned_while_there_is_time_to_make_files(self, run):
        ran = await run(self.tireless, max_model_calls=8)
        assert ["Make any files" in seen.text for seen in ran.requests] == [False] * 4 + [True] * 4

    async def test_a_draft_is_not_risked_on_the_last_call(self, run):
        ran = await run(Say(calls=[table("t.csv")]), "Made t.csv.", "Looks fine.", max_model_calls=3)
        assert ran.answer == "Made t.csv."

    async def test_without_tools_it_just_answers(self, run):
        ran = await run("Paris.", tools=())
        assert (ran.answer, len(ran.requests)) == ("Paris.", 1)


def offered(seen):
    return seen.body["response_format"]["json_schema"]["schema"]["properties"]["arguments"]["properties"]


class TestGuided:
    async def test_each_step_sees_the_results_and_only_its_own_tool(self, run):
        script = plan("ReadText", "Calculator"), fill(read("a.txt")), fill(calc("21*2")), "42."
        ran = await run(*script, files={"a.txt": "price 21"}, window=SMALL)
        assert (ran.answer, ran.calls) == ("42.", [read("a.txt"), calc("21*2")])
        step = ran.requests[2]
        assert ("price 21" in step.text, "CsvFileGenerator" in step.text, step.tools) == (True, False, [])
        schema = step.body["response_format"]["json_schema"]["schema"]
        assert schema["properties"]["arguments"]["required"] == ["expression"]

    async def test_a_path_is_chosen_from_the_files_not_yet_tried_and_a_step_with_none_is_dropped(self, run):
        looks = [fill(("OCR", {"image": name})) for name in ("a.png", "b.png")]
        files = {"a.png": "no image", "b.png": "nor this"}
        ran = await run(
            plan("OCR", "OCR"), *looks, "None.", tools=("OCR",), files=files, style="guided", max_model_calls=5
        )
        images = [offered(seen)["image"]["enum"] for seen in ran.requests[1:-1]]
        assert (images, ran.answer) == ([["a.png", "b.png"], ["b.png"]], "None.")

    @pytest.mark.parametrize("planned", [("ReadText",), ("CsvFileGenerator", "ReadText")], ids=["forgotten", "early"])
    async def test_a_file_that_is_asked_for_is_written_last_and_under_its_name(self, run, planned):
        script = plan(*planned), fill(read("a.txt")), fill(table("out.csv")), "Made."
        ran = await run(*script, prompt="Make out.csv from a.txt.", files={"a.txt": "1"}, window=SMALL)
        assert (ran.answer, ran.calls) == ("Made.", [read("a.txt"), table("out.csv")])
        assert offered(ran.requests[2])["filename"]["enum"] == ["out.csv"]

    async def test_optional_arguments_are_offered_once_a_tool_has_worked(self, run):
        script = plan("ReadText", "ReadText"), fill(read("a.txt")), fill(read("b.txt")), "Read."
        ran = await run(*script, files={"a.txt": "1", "b.txt": "2"}, window=SMALL)
        assert [list(offered(seen)) for seen in ran.requests[1:3]] == [["file"], ["file", "part"]]

    async def test_a_failed_step_is_corrected_and_the_failure_kept_from_the_answer(self, run):
        ran = await run(plan("Calculator"), fill(calc("six*7")), fill(calc("6*7")), "42.", window=SMALL)
        assert ["six*7" in seen.text for seen in ran.requests] == [False, False, True, False]
        assert ["Has math functions" in seen.text for seen in ran.requests] == [False, False, True, False]
        assert ran.answer == "42."

    def test_an_argument_can_be_listed_without_its_example(self):
        tool = Tool("Weather", "", {"properties": {"city": {"description": "a name, such as Oslo"}}})
        assert listed(tool, with_examples=True) == "city (a name, such as Oslo)"
        assert listed(tool, with_examples=False) == "city (a name)"

    async def test_a_step_that_fails_twice_brings_a_new_plan(self, run):
        bad = fill(read("none.txt"))
        ran = await run(plan("ReadText"), bad, bad, plan("Calculator"), fill(calc("6*7")), "42.", style="guided")
        assert (ran.answer, ran.calls) == ("42.", [read("none.txt"), calc("6*7")])
        assert ran.notes == ["plan", "repeat", "replan"]

    async def test_a_file_that_was_never_opened_brings_a_new_plan(self, run):
        script = plan("ReadText"), fill(read("a.txt")), plan("ReadText"), fill(read("b.txt")), "Both."
        ran = await run(*script, files={"a.txt": "1", "b.txt": "2"}, window=SMALL)
        assert "Not yet looked at: b.txt." in ran.requests[2].text
        assert (ran.answer, len(ran.calls)) == ("Both.", 2)

    @pytest.mark.parametrize("written", ["", "No.", '{"steps": 3}', '{"steps": [7, {"tool": ["x"]}]}', '{"steps": ['])
    async def test_a_plan_that_cannot_be_read_does_not_crash_it(self, run, written):
        assert (await run(written, "I cannot tell.", window=SMALL)).answer == "I cannot tell."

    async def test_json_in_a_fence_is_read(self, run):
        ran = await run(f"```json\n{plan('Calculator')}\n```", f"Here: {fill(calc('6*7'))}.", "42.", window=SMALL)
        assert ran.calls == [calc("6*7")]


async def test_nothing_goes_to_langsmith(run, monkeypatch):
    with ModelServer() as langsmith:
        for name, value in {"TRACING": "true", "ENDPOINT": langsmith.url, "API_KEY": "made-up"}.items():
            monkeypatch.setenv(f"LANGSMITH_{name}", value)
        get_env_var.cache_clear()
        try:
            ran = await run(Say(calls=[calc("6*7")]), "42.")
            wait_for_all_tracers()
        finally:
            get_env_var.cache_clear()
        assert (ran.answer, langsmith.requests) == ("42.", [])


def test_a_stateful_tool_is_asked_again_after_another_call_may_have_changed_its_answer():
    async def with_state(trial):
        return await langgraph.run(replace(trial, tools=tuple(replace(tool, stateful=True) for tool in trial.tools)))

    look, change = call("Calculator", expression="1"), call("Calculator", expression="2")
    tried = try_harness(with_state, [look, change, look, look, "Done.", "Done."], tools=["Calculator"])
    assert tried.results == ["1", "2", "1"]
