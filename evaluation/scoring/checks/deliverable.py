"""The file, or the final answer, that a check looks at."""

import json
import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from evaluation.records.events import TurnEvent
from evaluation.scoring.checks.outline import Outline, outline_of
from evaluation.scoring.files import kind_of, text_of
from evaluation.scoring.work import Work
from mcp_tools.core.errors import OverLimit, ToolError
from mcp_tools.core.paths import is_file_inside
from mcp_tools.documents import embedded_images
from mcp_tools.documents.formats import format_of, reading
from mcp_tools.media.images import open_image
from tasks.task import ASK_USER, Step, Task
from tasks.text import plain

MAX_CHARACTERS = 20_000_000
# The readers' marks for hidden text, and for what a picture is said to show, which is often just its file's name.
_NOT_ON_THE_PAGE = re.compile(
    r",\[hidden row\]$|\[(?:image|drawing|video|audio|hidden|not read)(?:: [^\]\n]*)?\]", re.MULTILINE
)
_SMALLEST_IMAGE = 16
_VIDEO_FRAMES = 5
_COMPRESSION_NOISE = 32
_IMAGE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG", ".gif": "GIF", ".webp": "WEBP"}


def find_deliverable(pattern: str, work: Work) -> str | None:
    """Picks one matching file, so that an agent cannot guess by making many.

    It prefers the exact path, then the file that the answer names last, then the least nested one.
    """

    def fits(name: str) -> bool:
        lower, wanted = name.lower(), pattern.lower()
        return any(fnmatchcase(lower, f"{folder}{wanted}") or lower == wanted for folder in ("", "*/"))

    def rank(name: str) -> tuple[bool, int, int, str]:
        return name != pattern, -work.answer.rfind(PurePosixPath(name).name), name.count("/"), name

    return min(filter(fits, work.deliverables), key=rank, default=None)


class Deliverable:
    """What a Python check is given. What the file cannot give raises `ToolError`, which fails the check."""

    def __init__(self, name: str | None, work: Work, task: Task | None = None) -> None:
        self.name = name or "The final answer"
        self.path = work.workspace / name if name else None
        """None when the check names no file."""
        self.answer = work.answer
        self.workspace = work.workspace
        self.deliverables = work.deliverables
        self.state = work.state if task and task.environment else None
        """The folder that the task's servers left. None for a task that has no state or servers."""
        self.environment = task.environment if task else None
        self.metadata = deepcopy(task.metadata) if task else {}
        self.finished = work.finished
        """False when a budget or a crash ended the trial."""
        self._work = work
        self._task = task

    @property
    def conversation(self) -> list[dict[str, str]]:
        """What the user and the agent said to each other, each message with its `role` and `content`."""
        return [entry for entry in self._course() if isinstance(entry, dict)]

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The tool calls, in the order in which they ended."""
        if self._work.steps is None:
            raise LookupError("the tool calls of work that was done elsewhere are not known")
        calls: list[dict[str, Any]] = []
        for at, step in enumerate(self._course()):
            if isinstance(step, Step):
                made = {"name": step.tool, "arguments": deepcopy(step.arguments), "result": step.text}
                calls.append(made | {"failed": step.failed, "text": step.thought, "turn": at - len(calls)})
        return calls

    def _course(self) -> Iterator[dict[str, str] | Step]:
        """The messages and the calls, in order. A task that is no conversation has its prompt and the final answer."""
        steps = iter(self._work.steps or ())
        for event in self._work.talk:
            yield from _said(event.agent, event.user) if isinstance(event, TurnEvent) else islice(steps, 1)
        if not self._work.talk:
            yield from _said("", self._task.prompt if self._task else None)
            for step in steps:
                yield step
                if step.tool == ASK_USER and not step.failed:
                    yield from _said(" ".join(map(str, step.arguments.values())), step.text)
            yield from _said(self.answer, None)

    def open(self) -> None:
        """Raise `ToolError` unless the file is of the type that its name promises, and holds something."""
        if not (path := self.path):
            return
        suffix = path.suffix.lower()
        match kind_of(path):
            case "image":
                sound = all(self.size) and _IMAGE_FORMATS.get(suffix) in (None, _image_format(path))
            case "audio" | "video" as kind:
                from mcp_tools.media.container import probe

                sound = getattr(probe(path), kind) is not None
            case "archive":
                with reading(path), zipfile.ZipFile(path) as archive:
                    sound = bool(archive.namelist())
            case "document":
                expected = suffix[1:] if suffix in (".pdf", ".docx", ".pptx", ".xlsx", ".csv", ".html") else None
                sound = expected in (None, format_of(path))
                is_huge = sound and len(self._read) > MAX_CHARACTERS
                if sound and not is_huge and not re.search(r"\w", self.text) and not self.images:
                    raise ToolError(f"{path.name} is empty.")
        if not sound:
            raise ToolError(f"{path.name} is not a {suffix[1:].upper()} file.")

    @cached_property
    def text(self) -> str:
        """With tables as Markdown, sheets as CSV, and the words of an image or video by OCR. Without accents."""
        return re.sub(r"^(--- .* ---|Sheets: .*)$", "", self._marked, flags=re.MULTILINE).strip()

    @property
    def tables(self) -> list[tuple[tuple[str, ...], ...]]:
        """Each table's rows, the header first."""
        return [table.rows for table in self.outline.tables]

    @cached_property
    def outline(self) -> Outline:
        path = self.path
        delimited = path is not None and kind_of(path) == "document" and format_of(path) in ("csv", "xlsx")
        return outline_of(self._marked, delimited=delimited)

    @cached_property
    def _marked(self) -> str:
        if not (path := self.path):
            return plain(self._within_limit(self.answer))
        if kind_of(path) == "image":
            from mcp_tools.media.ocr import read_lines

            return plain("\n".join(line.text for line in read_lines(open_image(path))))
        if kind_of(path) == "video":
            return plain("\n".join(_video_lines(path)))
        text = self._within_limit(self._read)
        if path.suffix.lower() == ".json":
            with reading(path):
                text = "\n".join(_json_lines(json.loads(text), ""))
        return plain(_NOT_ON_THE_PAGE.sub("", text))

    @cached_property
    def _read(self) -> str:
        return text_of(self._file, MAX_CHARACTERS, must_compute=True)

    def _within_limit(self, text: str) -> str:
        if len(text) > MAX_CHARACTERS:
            raise OverLimit(f"{self.name} holds more than the limit of {MAX_CHARACTERS:,} characters.")
        return text

    @property
    def pages(self) -> int:
        """The number of a PDF's pages or a PPTX file's slides. A Word file has no pages until a program lays it out."""
        if not (pages := re.findall(r"^--- (?:Page|Slide) \d+ of (\d+)", self._marked, re.MULTILINE)):
            raise ToolError(f"{self.name} has no pages or slides.")
        return int(pages[0])

    @cached_property
    def images(self) -> int:
        """Different pictures and native charts in a document, with those that a web page links to in the workspace."""
        path = self._file
        bitmaps = {image.tobytes() for image in embedded_images(path, 200) if min(image.size) >= _SMALLEST_IMAGE}
        kind = format_of(path)
        if kind in ("docx", "pptx", "xlsx"):
            with zipfile.ZipFile(path) as archive:
                return len(bitmaps) + sum(bool(re.search(r"/charts/chart\w*\.xml$", n)) for n in archive.namelist())
        if kind in ("html", "text"):
            source = path.read_text(errors="replace")
            links = re.findall(r"""(?:<img\b[^>]*?\bsrc\s*=\s*["']?|!\[[^\]\n]*\]\()([^"'>)\n]{1,200})""", source)
            return len(bitmaps) + source.count("<svg") + sum(map(self._is_linked_image, set(links)))
        return len(bitmaps)

    def _is_linked_image(self, link: str) -> bool:
        try:
            target = self._file.parent / unquote(link)
            inside = is_file_inside(target, self.workspace)
            return inside and (target.suffix == ".svg" or min(open_image(target).size) >= _SMALLEST_IMAGE)
        except (ToolError, OSError, ValueError):
            return False

    @cached_property
    def size(self) -> tuple[int, int]:
        """The width and height of an image or a video, in pixels."""
        if kind_of(self._file) == "video":
            from mcp_tools.media.video import sample_frames

            return sample_frames(self._file, 1)[0].image.size
        return open_image(self._file).size

    @cached_property
    def duration(self) -> float:
        from mcp_tools.media.container import duration

        return duration(self._file)

    @property
    def _file(self) -> Path:
        if not self.path:
            raise ValueError("the check names no file")
        return self.path


def _said(agent: str, user: str | None) -> list[dict[str, str]]:
    return [{"role": role, "content": text.strip()} for role, text in (("assistant", agent), ("user", user)) if text]


def _video_lines(path: Path) -> list[str]:
    """The different lines of text in a few frames."""
    from PIL import ImageChops

    from mcp_tools.media.ocr import read_lines
    from mcp_tools.media.video import sample_frames

    lines: list[str] = []
    last = None
    for frame in sample_frames(path, _VIDEO_FRAMES):
        small = frame.image.convert("L").reduce(4)
        # Reading a frame takes a second, and one that differs only by compression says the same.
        if last is None or max(ImageChops.difference(small, last).tobytes()) > _COMPRESSION_NOISE:
            lines += [line.text for line in read_lines(frame.image)]
            last = small
    return list(dict.fromkeys(lines))


def _image_format(path: Path) -> str | None:
    from PIL import Image

    with Image.open(path) as image:
        return "JPEG" if image.format == "MPO" else image.format


def _json_lines(value: object, keys: str) -> list[str]:
    """A list of records as a table, and any other value on a line after the keys that lead to it."""
    if isinstance(value, dict):
        return [line for key, item in value.items() for line in _json_lines(item, f"{keys} {key}")]
    if isinstance(value, list) and value and all(isinstance(item, dict) for item in value):
        columns = list(dict.fromkeys(key for item in value for key in item))
        rows = [columns, *([str(item.get(key, "")) for key in columns] for item in value)]
        return ["", f"{keys}:", *(f"| {' | '.join(row)} |" for row in rows), ""]
    return [f"- {keys.strip()}: {', '.join(map(str, value)) if isinstance(value, list) else value}"]
