"""Solver's job."""

from mcp_tools.core.text import to_utf8
from mcp_tools.sandbox.jobs.program import solve


def warm_up() -> None:
    import numpy.random  # noqa: F401
    import sympy

    # SymPy imports much of itself only when it first solves something.
    x = sympy.Symbol("x")
    str(sympy.solve(x**2 - 2, x))
    sympy.core.cache.clear_cache()


def run(source: str) -> bytes:
    value = solve(source)
    return b"" if value is None else to_utf8(str(value) or repr(value))
