"""RapidOCR, whose models come in its wheel."""

import os
import threading
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from math import dist, radians, tan
from typing import Any

from PIL import Image, ImageOps

from mcp_tools.core.settings import ToolSettings
from mcp_tools.core.shared_models import load_once, turn

_MAX_SIDE = 2000
_MAX_ASPECT = 8
_DOUBTFUL = 0.7
_SAMPLE_SIDE, _SAMPLE_LINES = 1000, 3
"""A small copy and its longest lines are enough to tell how a page is turned."""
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
        found = engine(page, use_det=True, use_cls=True, use_rec=True)
        # The engine turns over lines that it takes to be upside down, and now and then an upright one.
        if getattr(found, "txts", None) and min(found.scores) < _DOUBTFUL:
            unturned = engine(page, use_det=True, use_cls=False, use_rec=True)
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


def upright(image: Image.Image) -> Image.Image:
    """An RGB scan, turned so that its lines are level and the right way up."""
    engine = _engine()
    page, _ = _fitted(ImageOps.contain(image, (_SAMPLE_SIDE, _SAMPLE_SIDE)))
    with turn(_busy):
        # The engine keeps these switches from one call to the next, so every call gives all three.
        boxes = getattr(engine(page, use_det=True, use_cls=False, use_rec=False), "boxes", None)
        if boxes is None or not len(boxes):
            return image
        longest = sorted(boxes, key=lambda corners: -dist(corners[0], corners[2]))[:_SAMPLE_LINES]
        sideways = 2 * sum(int(tall > wide) for wide, tall in (c.max(0) - c.min(0) for c in longest)) > len(longest)
        angle = _levelling(page, 90 * sideways)
        lines = [_turned(page.crop((*corners.min(axis=0), *corners.max(axis=0))), angle) for corners in longest]

        def legibility(extra: int) -> float:
            read = [engine(line.rotate(extra), use_det=False, use_cls=False, use_rec=True) for line in lines]
            return float(sum(len(r.txts[0]) * r.scores[0] ** 4 for r in read if getattr(r, "txts", None)))

        angle += max((0, 180), key=legibility)
    return _turned(image, angle)


def _levelling(page: Image.Image, quarter: int) -> float:
    """The angle near `quarter` at which the ink gathers most sharply into rows."""
    import numpy as np

    grey = np.asarray(ImageOps.autocontrast(page.convert("L")).rotate(quarter, expand=True))
    down, across = np.nonzero(np.abs(grey - np.median(grey)) > 100)

    def sharpness(skew: float) -> int:
        rows = np.rint(down - across * tan(radians(skew)) + grey.shape[1]).astype(int)
        return int(np.square(np.bincount(rows)).sum())

    return quarter + max(sorted((step / 2 for step in range(-16, 17)), key=abs), key=sharpness)


def _turned(image: Image.Image, angle: float) -> Image.Image:
    return image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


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
