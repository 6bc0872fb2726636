"""A web page as Markdown: what a reader sees, without scripts and styles."""

import re
from base64 import b64decode
from binascii import Error as NotBase64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from mcp_tools.documents.read import text
from mcp_tools.documents.read.counters import counter
from mcp_tools.documents.read.layout import lowered, mark, raised, struck
from mcp_tools.documents.read.tables import Merge, merged_table

_MAX_COLUMNS = 1000
_STYLED = {"vertical-align:super": "sup", "vertical-align:sub": "sub", "line-through": "s"}
_BLOCKS = (
    "address",
    "aside",
    "details",
    "fieldset",
    "figure",
    "footer",
    "form",
    "header",
    "legend",
    "main",
    "nav",
    "summary",
)
_MATH = {
    "mfrac": "({})/({})",
    "mroot": "({})^(1/{})",
    "msup": "{}^({})",
    "mover": "{}^({})",
    "msub": "{}_({})",
    "munder": "{}_({})",
    "msubsup": "{}_({})^({})",
    "munderover": "{}_({})^({})",
}


def read(path: Path, encoding: str) -> Iterator[str]:
    page = BeautifulSoup("".join(text.read(path, encoding)), "lxml")
    title = next((each.get_text().strip() for each in page("title") if not each.find_parent("svg")), "")
    # Not the whole head: without a body tag, lxml leaves elements such as nav and section in it.
    for unseen in page(["title", "script", "style", "template", "datalist", "annotation", "annotation-xml"]):
        unseen.extract()
    for element in page(_BLOCKS):
        element.name = "div"
    for element in page.select("span[style]"):
        style = "".join(str(element["style"]).lower().split())
        element.name = next((name for rule, name in _STYLED.items() if rule in style), "span")
    for element in page.select("span + span, a + a, label, button, text, tspan[x], mtd"):
        element.insert_before(" ")  # Style sheets set them apart, as a dish and its price.
    for element in page(["math", "img", "input", "select", "svg"]):
        element.replace_with(_in_place_of(element))
    for element in page(["canvas", "iframe", "object", "embed", "video", "audio"]):
        source = str(element.get("src") or element.get("data") or "")
        element.insert_before(mark("not read", f"{element.name} {'' if source.startswith('data:') else source}") + " ")
    for link in page.select('a[href^="data:"]'):
        link.unwrap()
    converter = _Converter(heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False)
    body = converter.convert_soup(page).strip().replace("] \n", "]\n")
    yield f"{body}\n" if title in body else f"# {title}\n\n{body}\n"


def inline_images(path: Path) -> Iterator[bytes]:
    for encoded in re.findall(r"data:image/[\w.+-]+;base64,([\w+/=\s]+)", "".join(text.read(path))):
        with suppress(NotBase64):
            yield b64decode(encoded)


def _in_place_of(element: Any) -> str:
    match element.name, element.get("type", "").lower():
        case "img", _:
            return mark("image", element.get("alt"))
        case "math", _:
            return _math(element)
        case "svg", _:
            return f"{mark('image', element.get('aria-label'))} {element.get_text()} "
        case "input", "checkbox" | "radio":
            return " ☒ " if element.has_attr("checked") else " ☐ "
        case "input", "hidden":
            return ""
        case "select", _:
            options = (each.get_text().strip() + " (chosen)" * each.has_attr("selected") for each in element("option"))
            return f" {mark('choice', ', '.join(options))} "
    return f" {mark('field', element.get('value') or element.get('placeholder'))} "


def _math(element: Any) -> str:
    parts = [_math(child) for child in element.find_all(recursive=False)]
    if (form := _MATH.get(element.name, "")) and form.count("{}") == len(parts):
        return form.format(*parts)
    inner = "".join(parts) if parts else str(element.get_text()).strip()
    return f"√({inner})" if element.name == "msqrt" else f"{inner} " if element.name == "mtd" else inner


class _Converter(MarkdownConverter):
    """markdownify calls `convert_TAG` with an element and the Markdown of what it holds."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._cells: dict[int, str] = {}
        self._numbers: dict[int, int] = {}

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return raised(el.get_text() if el.find("a") else text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return lowered(text)

    def convert_strike(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return struck(text)

    def convert_rt(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if el.find_previous_sibling("rp") else f"({text})"

    def convert_li(self, el: Any, text: str, parent_tags: set[str]) -> str:
        label, parent = "-", el.parent
        if parent.name == "ol":
            step = -1 if parent.has_attr("reversed") else 1
            if id(parent) not in self._numbers:
                first = _number(parent, "start", len(parent("li", recursive=False)) if step < 0 else 1)
                self._numbers[id(parent)] = first - step
            self._numbers[id(parent)] = number = _number(el, "value", self._numbers[id(parent)] + step)
            label = f"{counter(number, parent.get('type', '1'))}."
        indented = re.sub(r"\n(?=.)", "\n" + " " * (len(label) + 1), text.strip())
        return f"{label} {indented}\n" if indented else ""

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "table" not in parent_tags or "tr" not in parent_tags:
            return f"{text} "
        self._cells[id(el)] = text
        return ""

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if "table" in parent_tags else f"{text}\n"

    def convert_table(self, el: Any, text: str, parent_tags: set[str]) -> str:
        """`text` is what lies outside the cells, such as the caption."""
        rows: list[list[str]] = []
        merges: list[Merge] = []
        taken_until: dict[int, int] = {}
        for top, row in enumerate(each for each in el("tr") if each.find_parent("table") is el):
            cells: list[str] = []
            rows.append(cells)
            for cell in (each for each in row(["td", "th"]) if each.find_parent("tr") is row):
                while taken_until.get(len(cells), -1) >= top:
                    cells.append("")
                left, width = len(cells), min(max(_number(cell, "colspan", 1), 1), _MAX_COLUMNS)
                bottom = top + (_number(cell, "rowspan", 1) or len(row.find_next_siblings("tr")) + 1) - 1
                merges.append(Merge(top, left, bottom, left + width - 1))
                taken_until |= dict.fromkeys(range(left, left + width), bottom)
                cells += [self._cells.get(id(cell), "")] + [""] * (width - 1)
        return f"\n\n{text.strip()}\n\n{merged_table(rows, merges)}\n"


def _number(element: Tag, attribute: str, default: int) -> int:
    found = re.match(r"\s*-?\d{1,9}", str(element.get(attribute, "")))
    return int(found[0]) if found else default
