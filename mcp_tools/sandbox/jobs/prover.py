"""Prover's job."""

import re

import z3

from mcp_tools.core.errors import ToolError

_THINKING_MS = 20_000


def warm_up() -> None:
    z3.main_ctx()


def run(source: str) -> bytes:
    try:
        claims = z3.parse_smt2_string(source)
    except z3.Z3Exception as error:
        said = error.value.decode(errors="replace") if isinstance(error.value, bytes) else str(error.value)
        problems = re.findall(r'\(error "(?:line \d+ column \d+: )?(.*?)"\)', said, re.DOTALL) or [said]
        raise ToolError(f"The theorem is not valid SMT-LIB2: {problems[0].strip()}") from None
    if not len(claims):
        raise ToolError("The theorem has no (assert ...) to prove.")
    solver = z3.Solver()
    solver.set(timeout=_THINKING_MS)
    solver.add(z3.Not(z3.And(*claims)))
    verdict = solver.check()
    if verdict == z3.unsat:
        return b"proved"
    if verdict == z3.unknown:
        return f"unknown: {solver.reason_unknown()}".encode()
    model = solver.model()
    values = ", ".join(sorted(f"{name} = {model[name]}" for name in model))
    return f"counterexample: {values or 'the claim is false as it stands'}".encode()
