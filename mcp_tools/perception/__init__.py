"""Tools that read images, sound and video."""
