"""The OCR tool."""

from mcp_tools.core.tool import InputFile, tool
from mcp_tools.media.images import open_image
from mcp_tools.media.ocr import ocr_backend, read_lines


@tool("OCR", backend=ocr_backend, cached=True, timeout=600, work="heavy")
def ocr(image: InputFile) -> str:
    """Read the text in an image. Gives lines of (x1, y1, x2, y2) text."""
    return "\n".join(f"{line.box} {line.text}" for line in read_lines(open_image(image))) or "No text found."
