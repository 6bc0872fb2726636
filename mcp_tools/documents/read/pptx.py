"""A presentation as Markdown, slide by slide, with its notes and the data of its charts."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from mcp_tools.documents.read.layout import boundary, table


def read(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        slides = Presentation(file).slides
    for number, slide in enumerate(slides, 1):
        hidden = " (hidden)" if slide.element.get("show") in ("0", "false") else ""
        yield boundary(f"Slide {number} of {len(slides)}{hidden}")
        title = slide.shapes.title
        if title is not None and title.text.strip():
            yield f"# {' '.join(title.text.split())}\n"
        yield from _shapes(shape for shape in slide.shapes if shape != title)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            yield f"Notes: {notes.text.strip()}\n".replace("\v", "\n")


def _shapes(shapes: Iterable[Any]) -> Iterator[str]:
    # Shapes are stored in the order in which they were drawn, which is the order a screen reader takes too.
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif isinstance(shape, Picture):
            description = "".join(shape._element.xpath(".//p:cNvPr/@descr"))
            yield f"[image: {description}]\n" if description else "[image]\n"
        elif getattr(shape, "has_table", False):
            yield table([[cell.text for cell in row.cells] for row in shape.table.rows])
        elif getattr(shape, "has_chart", False):
            yield _chart(shape.chart._chartSpace)
        elif shape.has_text_frame:
            for paragraph in shape.text_frame.paragraphs:
                if text := paragraph.text.replace("\v", "\n").strip():
                    yield f"{'  ' * paragraph.level}{text}\n"
        else:
            yield from _diagram(shape)


def _chart(chart: Any) -> str:
    """From the XML, which is alike for every type of chart; python-pptx knows only some of them."""
    title = "".join(chart.xpath("c:chart/c:title//a:t/text()"))
    columns: list[list[str]] = []
    for series in chart.xpath(".//c:ser"):
        labels = ["", *_points(series, "c:cat | c:xVal")]
        if labels not in columns:
            columns.append(labels)
        columns.append([" ".join(series.xpath("c:tx//c:v/text()")), *_points(series, "c:val | c:yVal")])
    return (f"[chart: {title}]\n" if title else "[chart]\n") + table(list(zip_longest(*columns, fillvalue="")))


def _points(series: Any, axis: str) -> list[str]:
    # An empty cell has no point, so the others go by their index.
    points = {int(point.get("idx")): point.findtext("{*}v", "") for point in series.xpath(f"({axis})//c:pt")[::-1]}
    return [points.get(index, "") for index in range(min(max(points, default=-1) + 1, 100_000))]


def _diagram(shape: Any) -> Iterator[str]:
    """The words of a SmartArt drawing, which lie in a part of their own."""
    for link in shape._element.xpath(".//@r:dm"):
        for paragraph in parse_xml(shape.part.related_part(link).blob).iter("{*}p"):
            if text := "".join(run.text or "" for run in paragraph.iter("{*}t")):
                yield f"{text}\n"
