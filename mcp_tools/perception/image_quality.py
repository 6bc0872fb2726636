"""The ImageQualityTest tool."""

from mcp_tools.core.tool import InputFile, tool
from mcp_tools.media.images import open_image

BLURRY_BELOW = 100


@tool("ImageQualityTest", backend="NumPy", work="heavy")
def image_quality_test(image: InputFile) -> str:
    """Tell whether an image is sharp or blurry."""
    import numpy as np

    grey = np.pad(np.asarray(open_image(image).convert("L"), dtype=np.int16), 1, mode="reflect")
    laplacian = grey[:-2, 1:-1] + grey[2:, 1:-1] + grey[1:-1, :-2] + grey[1:-1, 2:] - 4 * grey[1:-1, 1:-1]
    variance = float(laplacian.var())
    verdict = "blurry" if variance < BLURRY_BELOW else "sharp"
    return f"The image is {verdict}. Variance of the Laplacian: {variance:.2f} (blurry below {BLURRY_BELOW})."
