"""What a Python file imports, found without running it."""

import ast
from collections.abc import Iterator
from pathlib import Path


def imports_in(file: Path) -> Iterator[tuple[int, str]]:
    """Each dotted name that may be a module, with the number of dots before it: `from .a import b` gives a and a.b."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # Python will say so when the file is run.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module or ""
            yield node.level, package
            yield from ((node.level, f"{package}.{alias.name}".lstrip(".")) for alias in node.names)
