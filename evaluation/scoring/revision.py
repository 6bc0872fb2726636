"""The scorer's revision. When a run is resumed under a higher one, its old trials are scored again."""

SCORER_REVISION = 3
