"""Tests of a judge, made from the trials of a finished run. Nothing here changes a score."""
