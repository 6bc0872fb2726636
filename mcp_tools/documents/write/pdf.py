"""Blocks as a PDF, set by Typst: it joins Arabic, orders right-to-left text and falls back from font to font."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unicodedata import category

import typst

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.write import look
from mcp_tools.documents.write.blocks import Block, Code, Paragraph, TableBlock
from mcp_tools.documents.write.pictures import DocumentPicture
from mcp_tools.media.fonts import missing_characters, wheel_fonts

_PICTURE_ROOM = (470, 300)
_PORTRAIT_CHARACTERS = 100
_CJK_FONTS = {"zh": "SC", "ja": "JP", "ko": "KR"}
# These carry meaning in a table or a checklist, and the fonts have only the plain form of each.
_PLAIN = str.maketrans("✅❌❎⭐❗❓➕➖⬜⬛", "✔✘✘★!?+−□■", "\ufe0e\ufe0f")


def write_pdf(blocks: list[Block]) -> tuple[bytes, str]:
    """The file, and the symbols that were left out for want of a font."""
    files = {"main.typ": Path(__file__).with_name("page.typ").read_bytes()}
    headings = [block.text for block in blocks if isinstance(block, Paragraph) and block.heading]
    described = [_described(block, files) for block in blocks]
    document = {
        "title": headings[0] if headings else None,
        "landscape": any(
            isinstance(block, TableBlock) and sum(block.narrowest()) > _PORTRAIT_CHARACTERS for block in blocks
        ),
        "colours": [look.ACCENT, look.TINT, look.LINE, look.LINK],
        "cjk": _CJK_FONTS[look.east_asian_language(json.dumps(described, ensure_ascii=False))],
        "blocks": described,
    }
    text, left_out = _drawable(json.dumps(document, ensure_ascii=False))
    files["document.json"] = text.encode()
    try:
        with TemporaryDirectory() as folder:
            for name, data in files.items():
                Path(folder, name).write_bytes(data)
            pdf = typst.compile(str(Path(folder, "main.typ")), font_paths=_fonts(), format="pdf")
    except typst.TypstError as error:
        raise ToolError(f"The content cannot be laid out as a PDF: {error.message}") from error
    return pdf, left_out


def _drawable(text: str) -> tuple[str, str]:
    """The text without the symbols that no font has, and those symbols. To lose a letter would be to lose meaning."""
    text = text.translate(_PLAIN)
    absent = text
    for font in wheel_fonts():
        absent = absent and missing_characters(absent, font)
    # Unassigned and private characters are not printable, and so were never looked for.
    absent += "".join(character for character in dict.fromkeys(text) if category(character) in ("Cn", "Co", "Cc"))
    if letters := [character for character in absent if category(character)[0] in "LN"]:
        raise ToolError(f"The PDF fonts lack {' '.join(letters[:10])}. Write a DOCX or HTML file, or leave those out.")
    return text.translate(dict.fromkeys(map(ord, absent))), absent


@cache
def _fonts() -> typst.Fonts:
    """All come in wheels, so that a PDF looks the same whichever machine made it."""
    folders = list(dict.fromkeys(str(file.parent) for file in wheel_fonts()))
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=folders)


def _described(block: Block, files: dict[str, bytes]) -> dict[str, Any]:
    match block:
        case Paragraph():
            return {"kind": "paragraph", "rtl": look.right_to_left(block.text), **asdict(block)}
        case TableBlock():
            rows = [[_described(cell, files) for cell in row] for row in block.rows]
            columns = {"alignments": block.alignments, "shares": block.shares(), "narrowest": sum(block.narrowest())}
            return {"kind": "table", "rows": rows, **columns}
        case Code():
            return {"kind": "code", "text": block.text}
        case DocumentPicture():
            files[name := f"picture-{len(files)}"] = block.data
            width, _ = block.fitted(*_PICTURE_ROOM)
            return {"kind": "picture", "file": name, "width": width, "caption": block.caption or None}
        case _:
            return {"kind": "rule"}
