"""What a tool's call is charged for 0.2 s of computing, on a core that it shares with four busy processes."""

import asyncio
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from mcp_tools.core.tool import tool
from mcp_tools.sandbox.runner import run_job
from tests.support.load import neighbours, one_core, spin
from tests.support.tools import Clock, run


async def measure(work, folder):
    @tool("Spin", backend="test", work=work)
    def spinner() -> str:
        if work == "sandboxed":
            source = f"import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); {spin(0.2)}"
            run_job("solver", folder, confined=False, source=source)
        else:
            exec(spin(0.2), {})
        return "done"

    await run(spinner, folder)  # The sandbox's warm process must not be held to one core.
    clock = Clock()
    with one_core(), neighbours(4):
        began = time.monotonic()
        await run(spinner, folder, clock=clock)
        print(f"{work:10} took {time.monotonic() - began:.2f} s, and was charged {clock.seconds:.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for work in ("light", "heavy", "mixed", "sandboxed"):
            asyncio.run(measure(work, Path(folder)))
