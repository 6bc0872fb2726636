"""The fonts of a generated PDF. They all come in wheels, so a PDF looks the same whichever machine made it."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from unicodedata import category

from mcp_tools.errors import ToolError
from mcp_tools.fonts import bundled_font, missing_characters

_FILES = {
    "noto_cjk_sans_otc": "*.ttc",
    "justmytype_intl_south_asia": "fonts/**/*.ttf",
    "justmytype_intl_sea": "fonts/**/*.ttf",
}
# These carry meaning in a table or a checklist, and the fonts have only the plain form of each.
_PLAIN = str.maketrans("✅❌❎⭐❗❓➕➖⬜⬛", "✔✘✘★!?+−□■", "\ufe0e\ufe0f")


@cache
def font_files() -> list[Path]:
    files = [bundled_font()]
    for package, pattern in _FILES.items():
        spec = find_spec(package)
        if spec is None or spec.origin is None:
            raise ModuleNotFoundError(f"The font package {package} is not installed.")
        files += sorted(Path(spec.origin).parent.glob(pattern))
    return files


def drawable(text: str) -> tuple[str, str]:
    """The text without the symbols that no font has, and those symbols. To lose a letter would be to lose meaning."""
    text = text.translate(_PLAIN)
    absent = text
    for font in font_files():
        absent = absent and missing_characters(absent, font)
    # Unassigned and private characters are not printable, and so were never looked for.
    absent += "".join(character for character in dict.fromkeys(text) if category(character) in ("Cn", "Co", "Cc"))
    if letters := [character for character in absent if category(character)[0] in "LN"]:
        raise ToolError(f"The PDF fonts lack {' '.join(letters[:10])}. Write a DOCX or HTML file, or leave those out.")
    return text.translate(dict.fromkeys(map(ord, absent))), absent
