"""Stops early, with the cause, when a file of the user's has the name of one of this project's packages."""

import sys
from importlib.util import find_spec
from pathlib import Path

SIBLINGS = ("tasks", "evaluation", "mcp_tools")


def refuse_shadows() -> None:
    """`python -m` and scripts look in the user's folder first. The file that is in the way is not run."""
    home = Path(__file__).resolve().parents[1]
    for name in SIBLINGS:
        spec = find_spec(name)
        if not spec or not spec.origin or Path(spec.origin).resolve() == (home / name / "__init__.py").resolve():
            continue
        theirs = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
        cause = f"{theirs} hides gta-harness's own package `{name}`, since Python finds it first."
        if sys.argv[0] != "-m" or theirs.parent != Path.cwd():
            raise ImportError(f"{cause} Rename it, or keep its folder off the path: run python -P, without PYTHONPATH.")
        program = "gta-harness compare" if "harnesses.compare" in sys.orig_argv else "gta-harness"
        print(f"error: {cause} Rename it, or type `{program}` with the same arguments.", file=sys.stderr)
        raise SystemExit(2)
