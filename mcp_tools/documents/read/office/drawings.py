"""Shapes and their text, pictures, tables, charts and diagrams, on a slide, a sheet or a page."""

import re
from collections.abc import Callable, Iterable, Iterator

from mcp_tools.documents.read.counters import counter
from mcp_tools.documents.read.layout import hidden, mark, table
from mcp_tools.documents.read.office import charts
from mcp_tools.documents.read.office.equations import equation
from mcp_tools.documents.read.office.package import Element, PackagePart, is_on, value
from mcp_tools.documents.read.office.runs import Run, RunFormat, in_font, joined
from mcp_tools.documents.read.tables import Merge, merged_table

_COUNTERS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}

TableWriter = Callable[[list[list[str]]], str]


def shapes(elements: Iterable[Element], part: PackagePart, write_table: TableWriter = table) -> Iterator[str]:
    """In the order in which they were drawn, which is the order a screen reader takes too."""
    for element in elements:
        if text := _shape(element, part, write_table):
            is_hidden = is_on(value(element, "*/cNvPr", "hidden"))
            yield hidden(text) if is_hidden else text


def _shape(element: Element, part: PackagePart, write_table: TableWriter) -> str:
    match element.tag:
        case "sp" | "cxnSp":
            filled = f"{picture(element)}\n" if element.find("spPr/blipFill") is not None else ""
            return filled + paragraphs(element.find("txBody"), part)
        case "pic":
            return f"{picture(element)}\n"
        case "graphicData":
            return graphic(element, part, write_table)
        case "contentPart":
            return f"{mark('not read', 'ink')}\n"
        case "AlternateContent":
            return next(shapes(element, part, write_table), "")
    return "".join(shapes(element, part, write_table))


def picture(element: Element, description: str = "") -> str:
    kinds = {"videoFile": "video", "audioFile": "audio"}
    kind = next((kinds[found.tag] for found in element.iter(*kinds)), "image")
    return mark(kind, description or value(element, "*/cNvPr", "descr"))


def graphic(data: Element, part: PackagePart, write_table: TableWriter = table) -> str:
    """What a frame holds: a table, a chart, SmartArt, or an object of another program."""
    if (grid := data.find("tbl")) is not None:
        return _table(grid, part)
    if chart := part.follow(value(data, "chart", "link-id")):
        return f"{charts.heading(chart.root)}\n{write_table(charts.rows(chart.root))}"
    if diagram := part.follow(value(data, "relIds", "link-dm")):
        return f"{mark('diagram')}\n{_diagram(diagram)}"
    kind = value(data, ".//oleObj", "progId") or data.get("uri", "").rpartition("/")[2]
    return f"{mark('not read', f'embedded {kind}')}\n"


def paragraphs(body: Element | None, part: PackagePart) -> str:
    lines = []
    counts: dict[int, int] = {}
    for paragraph in () if body is None else body.iterfind("p"):
        if not (text := joined(_runs(paragraph, part)).strip()):
            continue
        level = min(int(value(paragraph, "pPr", "lvl", "0")), 8)
        numbered = paragraph.find("pPr/buAutoNum")
        counts = {at: count for at, count in counts.items() if at < level or (at == level and numbered is not None)}
        if numbered is not None:
            counts[level] = counts.get(level, 0) + 1
            text = f"{_label(numbered, counts[level])} {text}"
        lines.append(f"{'  ' * level}{text}\n")
    return "".join(lines)


def _label(numbered: Element, count: int) -> str:
    scheme = numbered.get("type", "")
    number = counter(int(numbered.get("startAt", 1)) + count - 1, _COUNTERS.get(scheme[:7], "1"))
    return f"({number})" if scheme.endswith("ParenBoth") else number + (")" if scheme.endswith("ParenR") else ".")


def _runs(parent: Element, part: PackagePart) -> Iterator[Run]:
    for child in parent:
        if child.tag in ("r", "fld"):
            look = RunFormat(
                shift=_sign(value(child, "rPr", "baseline")),
                struck=value(child, "rPr", "strike", "noStrike") != "noStrike",
                link=part.url(value(child, "rPr/hlinkClick", "link-id")),
            )
            # The symbol font of a run is only for the characters that no other font has.
            letters, symbols = value(child, "rPr/latin", "typeface"), value(child, "rPr/sym", "typeface")
            text = child.findtext("t", "")
            yield Run("".join(in_font(each, symbols if each >= "\uf000" else letters) for each in text), look)
        elif child.tag == "br":
            yield Run("\n")
        elif child.tag in ("oMath", "oMathPara"):
            yield Run(equation(child))
        else:
            yield from _runs(child[:1] if child.tag == "AlternateContent" else child, part)


def _sign(baseline: str) -> int:
    return 0 if not re.search("[1-9]", baseline) else -1 if baseline.startswith("-") else 1


def _table(grid: Element, part: PackagePart) -> str:
    rows = [row.findall("tc") for row in grid.iterfind("tr")]
    merges = (
        Merge(top, left, top + int(cell.get("rowSpan", 1)) - 1, left + int(cell.get("gridSpan", 1)) - 1)
        for top, row in enumerate(rows)
        for left, cell in enumerate(row)
    )
    return merged_table(([paragraphs(cell.find("txBody"), part) for cell in row] for row in rows), merges)


def _diagram(part: PackagePart) -> str:
    """Each box under the one that it hangs from, since an organisation chart says nothing without its lines."""
    texts = {
        point.get("modelId"): " ".join(paragraphs(point.find("t"), part).split()) for point in part.root.iter("pt")
    }
    below: dict[str, list[str]] = {}
    for line in sorted(part.root.iter("cxn"), key=lambda line: int(line.get("srcOrd", 0))):
        if line.get("type", "parOf") == "parOf":
            below.setdefault(line.get("srcId"), []).append(line.get("destId"))

    def outline(point: str, depth: int) -> Iterator[str]:
        if (text := texts.pop(point, None)) is not None:
            yield f"{'  ' * depth}- {text}\n" * bool(text)
            for child in below.get(point, []):
                yield from outline(child, depth + bool(text))

    children = {child for each in below.values() for child in each}
    return "".join(line for point in sorted(texts, key=children.__contains__) for line in outline(point, 0))
