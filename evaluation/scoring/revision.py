"""The scorer's revision. When a run goes on under a higher one, its old trials are scored again."""

SCORER_REVISION = 2
