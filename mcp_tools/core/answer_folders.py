"""The installed folders that hold expected answers. Confined code may read the packages around them, and not these."""

from importlib.util import find_spec
from pathlib import Path

_OF_SUITES = {"agentdojo": "default_suites", "tau2": "data"}


def answer_folders() -> tuple[Path, ...]:
    """This project's bundled suites, and the outside ones that are installed beside it."""
    found = [Path(__file__).parents[2] / "tasks"]
    for package, folder in _OF_SUITES.items():
        if (spec := find_spec(package)) and spec.origin:
            found.append(Path(spec.origin).with_name(folder))
    return tuple(found)
