"""Tools that make pictures and video from words."""
