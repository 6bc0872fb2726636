"""Tools that describe an image or find things in it."""

from typing import Annotated

from mcp_tools.backends.detection import detection_backend, find
from mcp_tools.backends.vision import DESCRIBE, ask, vision_backend
from mcp_tools.core.tool import Box, Context, InputFile, tool
from mcp_tools.media.images import clip_box, open_image


@tool("ImageDescription", backend=vision_backend, cached=True, timeout=600)
def image_description(image: InputFile, context: Context) -> str:
    """Describe an image briefly."""
    return ask(context.settings, open_image(image), DESCRIBE)


@tool("RegionAttributeDescription", backend=vision_backend, cached=True, timeout=600)
def region_attribute_description(
    image: InputFile, bbox: Box, attribute: Annotated[str, "such as color or breed"], context: Context
) -> str:
    """Describe one attribute of what is in a box of an image."""
    picture = open_image(image)
    region = picture.crop(clip_box(bbox, picture))
    return ask(context.settings, region, f"What is the {attribute} of the main subject of this image? Answer briefly.")


@tool("TextToBbox", backend=detection_backend, cached=True, timeout=600)
def text_to_bbox(
    image: InputFile,
    text: Annotated[str, "the object, in English"],
    context: Context,
    top1: Annotated[bool, "only the best match"] = True,
) -> str:
    """Find an object in an image. Gives lines of (x1, y1, x2, y2), score."""
    found = find(context.settings, open_image(image), text)
    return "\n".join(map(str, found[:1] if top1 else found)) or "No object found."
