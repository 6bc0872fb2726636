"""Whether a picture was made from another."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tasks.suites.workflows.checks import Deliverable

_GRID = 16
_LIKENESS = 0.5


def shows(deliverable: Deliverable, thumbnail: list[float]) -> bool:
    """Edges are compared and not colours, so lettering, a panel or a tint over the artwork does no harm."""
    with Image.open(deliverable.path) as image:
        ours, theirs = _edges(thumbnail), _edges(thumbnail_of(image))
    return bool(np.mean(np.sign(theirs[abs(ours) > 8]) == np.sign(ours[abs(ours) > 8])) > (1 + _LIKENESS) / 2)


def thumbnail_of(image: Image.Image) -> list[float]:
    return list(image.convert("L").resize((_GRID, _GRID), Image.Resampling.BOX).tobytes())


def _edges(thumbnail: list[float]) -> NDArray[np.float64]:
    grid = np.array(thumbnail, np.float64).reshape(_GRID, _GRID)
    return np.concatenate([np.diff(grid, axis=0).ravel(), np.diff(grid, axis=1).ravel()])
