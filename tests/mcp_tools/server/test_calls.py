"""What every call goes through: validation, paths, the cache, the clock and the time limit."""

import asyncio
import threading
from pathlib import Path
from typing import Annotated

import pytest
from PIL import Image

from mcp_tools.core.cache import FolderCache
from mcp_tools.core.clock import current_stopwatch
from mcp_tools.core.errors import BackendError, InvalidCall, SettingsError, ToolError
from mcp_tools.core.outcome import MAX_RESULT_CHARS, cut
from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.shared_models import load_once
from mcp_tools.core.tool import Box, InputFile, InputFiles, Json, NamedOutput, Output, tool
from mcp_tools.server.toolbox import Toolbox
from tests.support.tools import Clock, connect, run, still_time


@tool("Forms", backend="test")
def forms(
    text: Annotated[str, "words"] = "",
    box: Box | None = None,
    data: Json = None,
    files: InputFiles = (),
    count: int = 3,
    flag: bool = False,
) -> str:
    """Echoes."""
    return repr([text, box, data, [file.name for file in files], count, flag])


@pytest.mark.parametrize(
    ("name", "value", "seen"),
    [
        ("text", 12, "'12'"),
        ("text", ["é"], """'["é"]'"""),
        ("box", "(1, 2, 3, 4)", "(1, 2, 3, 4)"),
        ("box", "3 4 1 2", "(1, 2, 3, 4)"),
        ("box", [1.2, 2, "3", 4], "(1, 2, 3, 4)"),
        ("box", {"x1": 1, "x2": 3, "y1": 2, "y2": 4}, "(1, 2, 3, 4)"),
        ("box", "x1=1, y1=2, x2=3, y2=4", "(1, 2, 3, 4)"),
        ("box", "(1, 2, 3, 4), score 74", "(1, 2, 3, 4)"),
        ("data", '[{"a": 1}]', "[{'a': 1}]"),
        ("data", '```json\n[{"a": 1}]\n```', "[{'a': 1}]"),
        ("data", [{"a": 1}], "[{'a': 1}]"),
        ("files", "a.txt, b", "['a.txt', 'b.png']"),
        ("files", ["./a.txt", "b.png"], "['a.txt', 'b.png']"),
        ("files", '["a.txt"]', "['a.txt']"),
        ("count", "7", ", 7,"),
        ("count", None, ", 3,"),
        ("count", "", ", 3,"),
        ("flag", "true", "True"),
    ],
)
async def test_arguments_come_in_the_forms_that_models_send(tmp_path, name, value, seen):
    (tmp_path / "a.txt").touch()
    (tmp_path / "b.png").touch()
    assert seen in (await run(forms, tmp_path, {name: value})).text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"box": "(1, 2, 3)"}, r"box must be \(x1"),
        ({"box": [0.1, 0.2, 0.3, 0.4]}, "in pixels"),
        ({"box": {"x": 5, "y": 5, "width": 20, "height": 30}}, r"box must be \(x1"),
        ({"data": "[1,"}, "data is not valid JSON"),
        ({"count": "many"}, "count should be a valid integer"),
        ({"colour": "red"}, r"no argument colour. The arguments are: text \(optional\)"),
    ],
)
async def test_other_forms_are_invalid(tmp_path, arguments, cause):
    with pytest.raises(InvalidCall, match=cause):
        await run(forms, tmp_path, arguments)


def test_a_schema_is_plain():
    assert forms.signature.schema["properties"] == {
        "text": {"type": "string", "description": "words"},
        "box": {"type": "string", "description": "(x1, y1, x2, y2)"},
        "data": {"type": "string"},
        "files": {"type": "string", "description": "file paths, comma-separated"},
        "count": {"type": "integer", "default": 3},
        "flag": {"type": "boolean", "default": False},
    }


@pytest.mark.parametrize("arguments", ['{"a":', "", "null", "[]", None, [], {"expression": None}])
async def test_broken_arguments_are_an_error_result(tmp_path, arguments):
    outcome = await Toolbox(ToolSettings()).call("Calculator", arguments, workspace=tmp_path)
    assert outcome.error == "invalid"


async def test_a_name_too_long_for_a_file_is_told_as_that(tmp_path):
    async with connect(tmp_path) as tools:
        assert "too long for a file's name" in await tools.error("OCR", image="é" * 128)
        assert "There is no file" in await tools.error("OCR", image="a" * 255)


async def test_an_unknown_or_unavailable_tool_is_an_error_result(tmp_path):
    async with connect(tmp_path, without_tool=("OCR",)) as tools:
        assert "Did you mean Calculator?" in await tools.error("calculator", expression="1")
        assert "one tool: Plot or Calculator." in await tools.error("Plot, Calculator", expression="1")
        assert "--without-tool" in await tools.error("OCR", image="a.png")
        assert "OCR" not in [listed.name for listed in (await tools.client.list_tools()).tools]


def test_leaving_out_an_unknown_tool_is_refused():
    with pytest.raises(SettingsError, match="Did you mean ReadText"):
        Toolbox(ToolSettings(without_tool=("ReadTxt",)))


async def test_paths_stay_in_the_workspace(tmp_path):
    workspace, outside = tmp_path / "workspace", tmp_path / "outside"
    for folder in (workspace, outside):
        folder.mkdir()
        Image.new("RGB", (20, 20)).save(folder / "a.png")
    (workspace / "link.png").symlink_to(outside / "a.png")
    (workspace / "dangling.png").symlink_to(outside / "new.png")
    (workspace / "door").symlink_to(outside)
    draw = {"image": "a.png", "bbox": "(1, 1, 9, 9)"}
    async with connect(workspace) as tools:
        for name in (
            "../outside/a.png",
            "..\\outside\\a.png",
            str(outside / "a.png"),
            "link.png",
            "link",
            "door/a.png",
        ):
            assert "outside the workspace" in await tools.error("ImageQualityTest", image=name)
        for name in ("../b.png", str(outside / "b.png"), "link.png", "dangling", "door/b.png"):
            assert "outside the workspace" in await tools.error("DrawBox", **draw, filename=name)
        for name in ("..", str(outside), "door"):
            assert "outside the workspace" in await tools.error("DrawBox", **draw, output_dir=name)
        assert "Laplacian" in await tools.text("ImageQualityTest", image=str(workspace / "a.png"))
        assert "The workspace has: a.png" in await tools.error("ImageQualityTest", image="b.png")
        assert str(tmp_path) not in await tools.error("DrawBox", **draw, filename="x" * 300)
    assert [path.name for path in outside.iterdir()] == ["a.png"]


@tool("WriteNote", backend="test")
def write_note(text: str, output: Output) -> Path:
    path = output.path(".txt", ".md")
    path.write_text(text)
    return path


@pytest.mark.parametrize(
    ("arguments", "path"),
    [
        ({"filename": "a"}, "a.txt"),
        ({"filename": "a.MD"}, "a.MD"),
        ({"filename": "v1.2"}, "v1.2.txt"),
        ({"filename": "a", "output_dir": "out/"}, "out/a.txt"),
        ({"filename": "out/a", "output_dir": "./out"}, "out/a.txt"),
    ],
)
async def test_output_names(tmp_path, arguments, path):
    assert (await run(write_note, tmp_path, {"text": "hi", **arguments})).text == path
    assert (tmp_path / path).read_text() == "hi"


async def test_a_default_name_depends_on_the_call_alone(tmp_path):
    first = [(await run(write_note, tmp_path / "one", {"text": text})).text for text in "ab"]
    second = [(await run(write_note, tmp_path / "two", {"text": text})).text for text in "ba"]
    assert first == second[::-1]
    assert first[0] != first[1]


def test_a_named_output_requires_its_filename():
    @tool("Named", backend="test")
    def named(output: NamedOutput) -> str: ...

    assert named.signature.schema["required"] == ["filename"]


def test_long_results_are_cut_and_say_so():
    text = cut("x" * 100_000)
    assert text.count("x") == MAX_RESULT_CHARS
    assert "Cut at 20,000 of 100,000 characters" in text
    assert cut("\ud800").encode() == b"?"


async def test_equal_calls_on_equal_files_run_once_and_share_their_file(tmp_path):
    runs = []

    @tool("Shout", backend="test", cached=True)
    def shout(file: InputFile, output: Output) -> Path:
        runs.append(file)
        path = output.path(".txt")
        path.write_text(file.read_text().upper())
        return path

    folders = [tmp_path / name for name in "abcd"]
    for folder, text in zip(folders, ["same", "same", "same", "other"], strict=True):
        folder.mkdir()
        (folder / "in.txt").write_text(text)
    cache, clocks = FolderCache(), [Clock() for _ in folders]
    calls = (run(shout, f, {"file": "in.txt"}, cache=cache, clock=c) for f, c in zip(folders, clocks, strict=True))
    outcomes = await asyncio.gather(*calls)
    made = [(folder / outcome.text).read_text() for folder, outcome in zip(folders, outcomes, strict=True)]
    assert made == ["SAME", "SAME", "SAME", "OTHER"]
    assert len(runs) == sum(outcome.cached for outcome in outcomes) == 2
    assert clocks[0].seconds == pytest.approx(clocks[1].seconds) == clocks[2].seconds != 0
    assert not any(clock.pauses for clock in clocks)
    assert not (await run(shout, folders[0], {"file": "in.txt"}, cache=cache, backend="another")).cached


async def test_a_failed_or_cancelled_call_leaves_the_next_to_compute(tmp_path):
    started, steps = asyncio.Event(), ["hang", "fail", "work"]

    @tool("Flaky", backend="test", cached=True)
    async def flaky() -> str:
        step = steps.pop(0)
        started.set()
        if step == "hang":
            await asyncio.Event().wait()
        if step == "fail":
            raise BackendError("down")
        return "fine"

    cache = FolderCache()
    hanging = asyncio.create_task(run(flaky, tmp_path, cache=cache))
    await started.wait()
    others = asyncio.gather(*(run(flaky, tmp_path, cache=cache) for _ in range(2)), return_exceptions=True)
    hanging.cancel()
    assert sorted(getattr(result, "text", "error") for result in await others) == ["error", "fine"]


async def test_slow_calls_hold_up_no_others_and_end_at_their_limit(tmp_path):
    release = threading.Event()

    def stuck() -> str:
        return str(release.wait())

    slow = [asyncio.create_task(run(tool("Slow", backend="test")(stuck), tmp_path)) for _ in range(50)]
    with pytest.raises(ToolError, match=r"time limit of 0\.01 seconds"):
        await run(tool("Slow", backend="test", timeout=0.01)(stuck), tmp_path)
    assert (await run(write_note, tmp_path, {"text": "", "filename": "quick"})).text == "quick.txt"
    assert not any(call.done() for call in slow)
    release.set()
    assert {outcome.text for outcome in await asyncio.gather(*slow)} == {"True"}


async def test_a_model_loads_once_and_off_the_clock(tmp_path, monkeypatch):
    loads, release, clock = [], threading.Event(), Clock()
    time, stopwatches = still_time(monkeypatch), []

    @load_once
    def model():
        loads.append(release.wait())
        return "loaded"

    @tool("Heavy", backend="test")
    def heavy() -> str:
        stopwatches.append(current_stopwatch.get())
        return model()

    calls = asyncio.gather(*(run(heavy, tmp_path, clock=clock) for _ in range(3)))
    async with asyncio.timeout(60):
        while sum(each._waits for each in stopwatches) < 3:
            await asyncio.sleep(0.01)
    time.now += 100
    release.set()
    assert [outcome.text for outcome in await calls] == ["loaded"] * 3
    assert (loads, clock.pauses) == ([True], 0)
    assert clock.seconds == 0


def test_a_model_that_does_not_load_is_the_backends_fault():
    with pytest.raises(BackendError, match="did not load"):
        load_once(lambda: Path("no such weights").read_bytes())()
