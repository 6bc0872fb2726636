"""The parts of an Office file and the links between them.

Elements come without namespaces, so a file saved as Strict Open XML reads like any other. An attribute that names a
link to another part, such as `r:id`, becomes `link-id`.
"""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from zipfile import ZipFile

from lxml import etree

from mcp_tools.core.errors import ToolError

Element = Any


class PackagePart:
    def __init__(self, archive: ZipFile, entries: dict[str, str], name: str) -> None:
        self._archive, self._entries, self.name = archive, entries, name

    def data(self) -> bytes:
        return self._archive.read(self.name)

    @cached_property
    def root(self) -> Element:
        return parse(self.data())

    def stream(self, tag: str) -> Iterator[Element]:
        """The elements of one name, for a part too large to hold. Each is emptied when the next is asked for."""
        with self._archive.open(self.name) as file:
            for _, element in etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False):
                yield _without_namespaces(element)
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def url(self, link_id: str | None) -> str | None:
        link = self._links.get(link_id)
        return link.get("Target") if link is not None and link.get("TargetMode") == "External" else None

    def follow(self, link_id: str | None) -> "PackagePart | None":
        """None when the part is missing or lies outside the file."""
        if (link := self._links.get(link_id)) is None or self.url(link_id):
            return None
        return self._part(link.get("Target", "").replace("\\", "/"))

    def linked(self, kind: str) -> list["PackagePart"]:
        ids = (link_id for link_id, link in self._links.items() if link.get("Type", "").endswith(f"/{kind}"))
        return [part for link_id in ids if (part := self.follow(link_id))]

    def all(self, kind: str, path: str) -> list[Element]:
        """The elements at that path in the linked parts of that kind."""
        return [element for part in self.linked(kind) for element in part.root.iterfind(path)]

    @cached_property
    def _links(self) -> dict[str | None, Element]:
        part = self._part(f"_rels/{posixpath.basename(self.name)}.rels")
        return {link.get("Id"): link for link in part.root.iterfind("Relationship")} if part else {}

    def _part(self, target: str) -> "PackagePart | None":
        name = posixpath.normpath(posixpath.join("/", posixpath.dirname(self.name), target)).lstrip("/")
        entry = self._entries.get(unquote(name).lower())
        return PackagePart(self._archive, self._entries, entry) if entry else None


@contextmanager
def main_part(path: Path) -> Iterator[PackagePart]:
    """The document, the presentation or the workbook."""
    with ZipFile(path) as archive:
        entries = {unquote(name).replace("\\", "/").lower(): name for name in archive.namelist()}
        if not (parts := PackagePart(archive, entries, "").linked("officeDocument")):
            raise ToolError(f"{path.name} is corrupt: its main part is missing.")
        if parts[0].name.endswith(".bin"):
            raise ToolError(f"{path.name} is a binary workbook. Save it as XLSX.")
        yield parts[0]


def parse(data: bytes) -> Element:
    return _without_namespaces(etree.fromstring(data, etree.XMLParser(resolve_entities=False)))


def value(element: Element | None, path: str, attribute: str = "val", default: str = "") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else str(found.get(attribute, default))


def is_on(setting: str | None) -> bool:
    return setting in ("1", "true", "on")


def _without_namespaces(root: Element) -> Element:
    for element in root.iter(etree.Element):
        element.tag = _local(element.tag)
        for name in element.attrib:
            if name[0] == "{":
                element.set("link-" * ("/relationships}" in name) + _local(name), element.attrib.pop(name))
    return root


@lru_cache(maxsize=4096)
def _local(name: str) -> str:
    return name.rpartition("}")[2]
