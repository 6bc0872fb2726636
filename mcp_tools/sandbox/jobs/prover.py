"""Prover's job."""

import re
import threading
import time

import z3

from mcp_tools.core.errors import ToolError

_THINKING_SECONDS = 20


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
    solver.add(z3.Not(z3.And(*claims)))
    late = threading.Event()
    threading.Thread(target=_interrupt_when_late, args=[solver, late], daemon=True).start()
    verdict = solver.check()
    if verdict == z3.unsat:
        return b"proved"
    if verdict == z3.unknown:
        return f"unknown: {'timeout' if late.is_set() else solver.reason_unknown()}".encode()
    model = solver.model()
    values = ", ".join(sorted(f"{name} = {model[name]}" for name in model))
    return f"counterexample: {values or 'the claim is false as it stands'}".encode()


def _interrupt_when_late(solver: z3.Solver, late: threading.Event) -> None:
    """By processor time. Z3's own limit goes by the wall clock, so a busy machine would prove less."""
    while time.process_time() < _THINKING_SECONDS:
        time.sleep(0.1)
    late.set()
    solver.ctx.interrupt()
