"""RapidOCR, whose models come in its wheel."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

from PIL import Image

from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.shared_models import load_once, turn

_MAX_SIDE = 2000
_MAX_ASPECT = 8
_DOUBTFUL = 0.7
_busy = threading.Lock()


@dataclass(frozen=True)
class TextLine:
    box: tuple[int, int, int, int]
    text: str


@cache
def ocr_backend(_: ToolSettings) -> str:
    return f"RapidOCR {version('rapidocr')}"


def read_lines(image: Image.Image) -> list[TextLine]:
    """The text in an RGB image, from top to bottom."""
    engine = _engine()
    page, scale = _fitted(image)
    with turn(_busy):
        found = engine(page, use_cls=True)
        # The engine turns over lines that it takes to be upside down, and now and then an upright one.
        if getattr(found, "txts", None) and min(found.scores) < _DOUBTFUL:
            unturned = engine(page, use_cls=False)
            if sum(getattr(unturned, "scores", None) or ()) > sum(found.scores):
                found = unturned
    if not getattr(found, "txts", None):
        return []
    lines = []
    for corners, text in zip(found.boxes, found.txts, strict=True):
        (left, top), (right, bottom) = corners.min(axis=0) / scale, corners.max(axis=0) / scale
        box = round(left), round(top), min(round(right), image.width), min(round(bottom), image.height)
        lines.append(TextLine(box, text))
    return lines


def _fitted(image: Image.Image) -> tuple[Image.Image, float]:
    """The detector enlarges the short side to a fixed length, so a thin strip would take gigabytes unless padded."""
    longest = max(image.size)
    if longest <= _MAX_ASPECT * min(image.size):
        return image, 1
    scale = min(1, _MAX_SIDE / longest)
    image = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    least = max(32, max(image.size) // 2)
    page = Image.new("RGB", (max(image.width, least), max(image.height, least)), image.getpixel((0, 0)))
    page.paste(image)
    return page, scale


@load_once
def _engine() -> Any:
    from rapidocr import RapidOCR

    # By default it takes every core and spins between steps, while other workers and a local model need them.
    threads = min(4, max(1, (os.cpu_count() or 1) // 2))
    return RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": threads})
