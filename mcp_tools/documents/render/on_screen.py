"""Changes to a copy of an Office file, so that LibreOffice prints what a person who opens the file would see."""

import re
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from lxml import etree

_SHRINK_TO_FIT = re.compile(rb"<(\w+:|)normAutofit\s*/>")


def copy_as_shown(source: Path, target: Path) -> None:
    with ZipFile(source) as original, ZipFile(target, "w") as copy:
        for name in dict.fromkeys(original.namelist()):
            content = original.read(name)
            if re.fullmatch(r"ppt/slide\w+/[^/]+\.xml", name):
                # PowerPoint shrinks text only while it is edited, and then stores the scale. LibreOffice shrinks it
                # on opening, which would hide that it runs off the slide.
                content = _SHRINK_TO_FIT.sub(rb"<\1noAutofit/>", content)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                content = _one_page_wide(content)
            copy.writestr(name, content)


def _one_page_wide(content: bytes) -> bytes:
    """On paper a wide table or a chart is cut in two, which it is not on the screen."""
    sheet = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
    _child(_child(sheet, "sheetPr", 0), "pageSetUpPr", 0).set("fitToPage", "1")
    setup = _child(sheet, "pageSetup", len(sheet))
    setup.attrib.update({"fitToWidth": "1", "fitToHeight": "0", "orientation": setup.get("orientation", "landscape")})
    return bytes(etree.tostring(sheet))


def _child(parent: Any, name: str, place: int) -> Any:
    tag = etree.QName(etree.QName(parent).namespace, name).text
    if parent.find(tag) is None:
        parent.insert(place, etree.Element(tag))
    return parent.find(tag)
