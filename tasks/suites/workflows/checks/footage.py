"""Which scene of a video a clip was cut from."""

from itertools import islice

import av
import numpy as np

from tasks.suites.workflows.checks import Deliverable

_MAX_FRAMES = 2000


def is_of(deliverable: Deliverable, backdrop: list[int]) -> bool:
    """Whether nearly every frame has this backdrop. The median colour is blind to a caption."""
    try:
        with av.open(deliverable.path) as container:
            frames = islice(container.decode(video=0), _MAX_FRAMES)
            colours = [np.median(f.to_ndarray(width=32, height=18, format="rgb24"), axis=(0, 1)) for f in frames]
    except av.FFmpegError:
        return False
    return bool(colours) and bool(np.mean(np.abs(np.array(colours) - backdrop).max(axis=1) < 25) >= 0.85)
