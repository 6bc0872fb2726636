"""Running a program that defines `solution()`."""

import linecache
import sys
from types import ModuleType

from mcp_tools.sandbox.child import PROGRAM


def solve(source: str) -> object:
    """What `solution()` returns. A program without one is run as a script, and gives None."""
    linecache.cache[PROGRAM] = (len(source), None, source.splitlines(keepends=True), PROGRAM)
    code = compile(source, PROGRAM, "exec", dont_inherit=True)
    # Under the name __main__, a program that ends by calling its own solution() would do its work twice.
    module = ModuleType("program" if "def solution" in source else "__main__")
    sys.modules[module.__name__] = module
    exec(code, vars(module))
    solution = getattr(module, "solution", None)
    return solution() if callable(solution) else solution
