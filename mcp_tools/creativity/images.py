"""Tools that make pictures."""

from pathlib import Path

from mcp_tools.backends.painting import paint, painting_backend, repaint
from mcp_tools.core.tool import Context, InputFile, Output, tool
from mcp_tools.media.images import open_image, save_image


@tool("TextToImage", backend=painting_backend, cached=True, timeout=1200)
def text_to_image(keywords: str, output: Output, context: Context) -> Path:
    """Make an image from keywords or a description. Gives its path."""
    return save_image(paint(context.settings, keywords), output)


@tool("ImageStylization", backend=painting_backend, cached=True, timeout=1200)
def image_stylization(image: InputFile, instruction: str, output: Output, context: Context) -> Path:
    """Change an image as instructed, such as "make it a watercolor". Gives the new image's path."""
    return save_image(repaint(context.settings, open_image(image), instruction), output)
