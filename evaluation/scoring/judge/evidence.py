"""The message that shows the judge a trial's work. It is made once, and begins the request for every leaf."""

import tempfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import astuple, dataclass
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING

from evaluation.messages import Image, Message, Text
from evaluation.records.talk import transcript
from evaluation.scoring.files import kind_of
from evaluation.scoring.judge.room import UNNAMED, Mentions, shares
from evaluation.scoring.work import Work
from evaluation.words import listed
from mcp_tools.core.hashes import file_hash, hash_of
from mcp_tools.core.text import well_formed
from tasks.archives import unpack
from tasks.errors import InputError
from tasks.suite import files_under
from tasks.task import Task

if TYPE_CHECKING:
    from evaluation.scoring.judge.exhibits import Exhibit, ExhibitPicture, Layout

MAX_FILES = 100
MAX_UNPACKED_BYTES = 256 * 2**20
MAX_CUT_NOTES = 10
PICTURE_PIXELS = 1280
TOKENS_PER_PICTURE = 1600
_CHARACTERS_PER_TOKEN = 2  # Tables of figures come close to this; prose takes twice as many.


@dataclass(frozen=True)
class Capacity:
    """How much a judge is shown. A quarter of it is for the task's own files."""

    characters: int = 160_000
    pictures: int = 24
    seconds: int = 3600
    """Seconds of sound to transcribe."""

    @classmethod
    def of(cls, context_window: int | None, sees: bool = True) -> "Capacity":
        """The default, or less if that would take more than four fifths of the window."""
        pictures = cls.pictures * sees
        tokens = cls.characters / _CHARACTERS_PER_TOKEN + pictures * TOKENS_PER_PICTURE
        share = min(1, 0.8 * context_window / tokens) if context_window else 1
        return cls(int(cls.characters * share), int(pictures * share))


@dataclass(frozen=True)
class JudgeEvidence:
    message: Message
    digest: str
    cut: tuple[str, ...]
    is_empty: bool = False
    """Whether neither the answer nor any deliverable holds anything."""


def gather_evidence(
    task: Task, work: Work, capacity: Capacity, renderers: Collection[str] = (), pages: Path | None = None
) -> JudgeEvidence:
    """It blocks. The evidence holds no path of the workspace, which would tell the judge which harness made the work.

    The deliverables that one of `renderers` can draw are drawn, and their pages are kept in the folder `pages`.
    """
    from evaluation.scoring.judge.exhibits import Exhibit, Layout

    given = {file.path: file.source for file in task.files}
    made = {name: work.workspace / name for name in sorted(work.deliverables)}
    # The room for the work does not depend on the work, so that equal files are cut equally for every harness.
    for_given = Capacity(*(room // 4 if given else 0 for room in astuple(capacity)))
    for_made = Capacity(*(room - room // 4 if given else room for room in astuple(capacity)))
    # Every leaf's request has the same evidence, so a file that any requirement names is named for all.
    asked = "\n".join([task.prompt, *(leaf.requirements for leaf in task.leaves())])
    is_drawn = renderers and for_made.pictures
    with tempfile.TemporaryDirectory() as scratch:
        inputs = _fitted(_exhibits("input file", given, Mentions(asked), for_given, Path(scratch, "given")), for_given)
        layout = Layout(renderers, pages or Path(scratch, "pages"), for_made.pictures) if is_drawn else None
        mentions = Mentions(asked, work.answer)
        deliverables = _exhibits("deliverable", made, mentions, for_made, Path(scratch, "made"), layout)
        said, heading = Exhibit("final answer", work.answer), "The assistant's final answer"
        if len(work.talk) > 1:  # With only the opening, the assistant has done nothing.
            said, heading = Exhibit("conversation", transcript(work.talk, results=False)), "The whole conversation"
        outputs = _fitted([said, *deliverables], for_made)
    sections = {
        "The task": [Exhibit("task", task.prompt or "The user states it in the conversation.")],
        "The files that came with the task": inputs,
        heading: outputs[:1],
        "The assistant's deliverables": outputs[1:],
    }
    parts = _quoted(sections)
    digest = hash_of(b"\0".join(part.text.encode() if isinstance(part, Text) else part.data for part in parts))
    cut = [f"{exhibit.title}: {note}" for exhibit in outputs + inputs for note in exhibit.left_out]
    if len(cut) > MAX_CUT_NOTES:
        cut[MAX_CUT_NOTES - 1 :] = [listed(cut[MAX_CUT_NOTES - 1 :], most=1)]
    return JudgeEvidence(Message("user", parts, cache=True), digest, tuple(cut), all(map(_is_blank, outputs)))


def _is_blank(exhibit: "Exhibit") -> bool:
    return not (exhibit.text.strip() or exhibit.picture_count or exhibit.sound or exhibit.left_out)


def _exhibits(
    role: str,
    files: dict[str, Path],
    mentions: Mentions,
    capacity: Capacity,
    scratch: Path,
    layout: "Layout | None" = None,
) -> list["Exhibit"]:
    from evaluation.scoring.judge.exhibits import Exhibit, exhibit_of

    unpacked = _unpacked(files, scratch)
    # A file's name is its path in its workspace or archive, which is the folder that a web page may load from.
    groups = (files, *unpacked.values()) if layout else ()
    homes = {path: path.parents[name.count("/")] for held in groups for name, path in held.items()}
    files = files | {f"{archive}/{name}": path for archive, held in unpacked.items() for name, path in held.items()}
    # What lies deepest is least likely to be the point: installed packages, say.
    names = sorted(files, key=lambda name: name.count("/"))
    ranks = mentions.ranks(names)
    by_rank = sorted(names, key=ranks.__getitem__)
    shown = {}
    for name in by_rank[:MAX_FILES]:
        shown[name] = exhibit = exhibit_of(f"{role} {name!r}", files[name], capacity.characters)
        exhibit.rank = ranks[name]
        if kind_of(files[name]) == "archive" and name not in unpacked:
            exhibit.left_out.append("the content of the files in it")
        if layout and exhibit.is_document:
            layout.show(exhibit, files[name], homes[files[name]])
    exhibits = [shown[name] for name in names if name in shown]
    if rest := by_rank[MAX_FILES:]:
        note = f"all but the names of {len(rest)}"
        exhibits.append(Exhibit(f"other {role}s", "\n".join(rest), rank=UNNAMED, left_out=[note]))
    return exhibits


def _unpacked(files: dict[str, Path], scratch: Path) -> dict[str, dict[str, Path]]:
    """The files in each zip file that unpacks within the limit, less those that are shown anyway."""
    archives = [name for name, path in files.items() if kind_of(path) == "archive"]
    loose = {file_hash(path) for path in files.values() if archives and path.is_file()}
    unpacked = {}
    for number, name in enumerate(archives):
        with suppress(InputError):
            unpack(files[name], folder := scratch / str(number), name, max_bytes=MAX_UNPACKED_BYTES // len(archives))
            new = (file for file in files_under(folder) if file_hash(file) not in loose)
            unpacked[name] = {file.relative_to(folder).as_posix(): file for file in new}
    return unpacked


def _fitted(exhibits: list["Exhibit"], capacity: Capacity) -> list["Exhibit"]:
    ranks = [exhibit.rank for exhibit in exhibits]
    sounds = shares([ceil(exhibit.seconds) for exhibit in exhibits], ranks, capacity.seconds)
    for exhibit, seconds in zip(exhibits, sounds, strict=True):
        exhibit.transcribe(seconds)
    texts = shares([len(exhibit.text) + len(exhibit.source) for exhibit in exhibits], ranks, capacity.characters)
    pictures = shares([exhibit.picture_count for exhibit in exhibits], ranks, capacity.pictures)
    for exhibit, characters, count in zip(exhibits, texts, pictures, strict=True):
        exhibit.fit(characters, count)
    return exhibits


def _quoted(sections: dict[str, list["Exhibit"]]) -> tuple[Text | Image, ...]:
    # The marker is a hash of all that is quoted, so no deliverable can hold it and close its own quotation.
    quoted = "".join(exhibit.title + exhibit.text for exhibits in sections.values() for exhibit in exhibits)
    marker = hash_of(quoted)[:12]
    parts: list[Text | Image] = []
    text = f"Every quotation ends with the line <<<end {marker}>>>, and with no other.\n"
    for heading, exhibits in sections.items():
        text += f"\n# {heading}\n" + ("" if exhibits else "None.\n")
        for exhibit in exhibits:
            text += f"\n<<<{exhibit.title} {marker}>>>\n{exhibit.text}\n"
            for picture in exhibit.pictures:
                parts += [_text(f"{text}{picture.caption}:"), _jpeg(picture)]
                text = "\n"
            text += f"<<<end {marker}>>>\n" + "".join(f"Left out of this view: {note}.\n" for note in exhibit.left_out)
    return (*parts, _text(text))


def _text(text: str) -> Text:
    return Text(well_formed(text))  # A lone surrogate would make the request unsendable.


def _jpeg(picture: "ExhibitPicture") -> Image:
    from PIL.Image import new

    image = picture.image.convert("RGBA")
    image.thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
    page = new("RGB", image.size, "white")
    page.paste(image, mask=image)
    page.save(data := BytesIO(), "JPEG", quality=85)
    return Image(data.getvalue(), "image/jpeg")
