"""What a paragraph or a run takes from its styles: a heading's level, a list's number, raised or struck text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from mcp_tools.documents.read.counters import counter
from mcp_tools.documents.read.office.package import Element, PackagePart, is_on, value
from mcp_tools.documents.read.office.runs import SHIFTS, RunFormat

_LEVELS = 9
_COUNTERS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_LEAST_SHIFT = 4
"""In half points. A smaller shift only evens out a line."""


class Styles:
    def __init__(self, document: PackagePart) -> None:
        self._styles = {style.get("styleId"): style for style in document.all("styles", "style")}
        self._lists = {each.get("numId"): each for each in document.all("numbering", "num")}
        self._schemes = {each.get("abstractNumId"): each for each in document.all("numbering", "abstractNum")}
        self._counts: defaultdict[str, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[str, int]] = set()

    def look(self, run: Element, paragraph: Element) -> RunFormat:
        sources = [run, *self._chain(value(run, "rPr/rStyle")), *self._chain(value(paragraph, "pPr/pStyle"))]
        settings = {each.tag: each.get("val", "1") for source in sources[::-1] for each in source.iterfind("rPr/*")}
        shift = SHIFTS.get(settings.get("vertAlign", ""), 0)
        position = re.fullmatch(r"(-?)(\d+)", settings.get("position", ""))
        if position and int(position[2]) >= _LEAST_SHIFT and len(run.findtext("t", "").strip()) <= 3:
            shift = -1 if position[1] else 1
        struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
        return RunFormat(shift, struck, hidden=is_on(settings.get("vanish")))

    def heading_level(self, paragraph: Element) -> int:
        """0 for body text."""
        for style in self._chain(value(paragraph, "pPr/pStyle")):
            # A style's name is English in every edition of Word; its id is not.
            if heading := re.fullmatch(r"title|heading (\d)", value(style, "name").lower()):
                return int(heading[1] or 1)
            if level := value(style, "pPr/outlineLvl"):
                return (int(level) + 1) * (int(level) < _LEVELS)
        return 0

    def next_label(self, paragraph: Element) -> tuple[int, str]:
        """The depth and the label of a list's item, as `(1, "2.1")`, or no label. Each call counts one item."""
        styles = list(self._chain(value(paragraph, "pPr/pStyle")))
        list_id = _first([paragraph, *styles], "pPr/numPr/numId")
        if (instance := self._lists.get(list_id)) is None or (scheme := self._scheme(instance)) is None:
            return 0, ""
        levels = {int(level.get("ilvl", 0)): level for level in (*scheme.iter("lvl"), *instance.iter("lvl"))}
        style_ids = [style.get("styleId") for style in styles]
        linked = (at for style_id in style_ids for at in levels if value(levels[at], "pStyle") == style_id)
        depth = min(int(_first([paragraph, *styles], "pPr/numPr/ilvl") or next(linked, 0)), _LEVELS - 1)

        # Lists of one scheme go on counting from each other, unless one says where it starts.
        counts = self._counts[scheme.get("abstractNumId")]
        restart = value(instance, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(restart) - 1
        for at in range(_LEVELS):
            start = int(value(levels.get(at), "start", default="1"))
            if at <= depth:
                counts[at] = counts[at] + (at == depth) if at in counts else start
            elif depth < int(value(levels.get(at), "lvlRestart", default=str(_LEVELS))):
                counts.pop(at, None)
        return depth, _label(levels, depth, counts)

    def _scheme(self, instance: Element) -> Element | None:
        scheme = self._schemes.get(value(instance, "abstractNumId"))
        if style := value(scheme, "numStyleLink"):
            return next((each for each in self._schemes.values() if value(each, "styleLink") == style), scheme)
        return scheme

    def _chain(self, style_id: str) -> Iterator[Element]:
        """A style, and then those that it is based on."""
        seen = set()
        while style_id in self._styles and style_id not in seen:
            seen.add(style_id)
            yield self._styles[style_id]
            style_id = value(self._styles[style_id], "basedOn")


def _first(sources: list[Element], path: str) -> str:
    return next(filter(None, (value(source, path) for source in sources)), "")


def _label(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    level = levels.get(depth)
    if level is None or value(level, "numFmt") == "bullet":
        return "-"

    def number(placeholder: re.Match[str]) -> str:
        at = int(placeholder[1]) - 1
        form = "decimal" if level.find("isLgl") is not None else value(levels.get(at), "numFmt")
        text = counter(counts.get(at, 1), _COUNTERS.get(form, "1"))
        return "" if form == "none" else text.zfill(2 * (form == "decimalZero"))

    return re.sub(r"%(\d)", number, value(level, "lvlText", default=f"%{depth + 1}.")).strip()
