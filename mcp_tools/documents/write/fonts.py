"""What a generated PDF can show. Its fonts all come in wheels, so it looks the same whichever machine made it."""

from unicodedata import category

from mcp_tools.core.errors import ToolError
from mcp_tools.media.fonts import missing_characters, wheel_fonts

# These carry meaning in a table or a checklist, and the fonts have only the plain form of each.
_PLAIN = str.maketrans("✅❌❎⭐❗❓➕➖⬜⬛", "✔✘✘★!?+−□■", "\ufe0e\ufe0f")


def drawable(text: str) -> tuple[str, str]:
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
