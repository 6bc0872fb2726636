"""How soon a new stdio server lists its tools, and how long a trivial program takes once the sandbox is warm.

python -m tests.benchmarks.tool_startup
"""

import asyncio
import statistics
import sys
import tempfile
import time

from mcp import Client, StdioServerParameters

PROGRAMS = {
    "Solver": "def solution(): return 1",
    "Plot": "import matplotlib.pyplot as plt\ndef solution(): return plt.plot([0, 1])[0].figure",
}


def show(what, seconds):
    median, least = 1000 * statistics.median(seconds), 1000 * min(seconds)
    print(f"{what}: median {median:,.0f} ms, least {least:,.0f} ms, of {len(seconds)}")


async def main(workspace):
    server = StdioServerParameters(command=sys.executable, args=["-m", "mcp_tools", "--workspace", workspace])
    starts = []
    for _ in range(5):
        start = time.perf_counter()
        async with Client(server) as client:
            await client.list_tools()
            starts.append(time.perf_counter() - start)
    show("From start to the list of tools", starts)
    async with Client(server) as client:
        for name, command in PROGRAMS.items():
            seconds = []
            for _ in range(21):
                start = time.perf_counter()
                result = await client.call_tool(name, {"command": command})
                seconds.append(time.perf_counter() - start)
                assert not result.is_error, result
            show(f"{name} after its first call", seconds[1:])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(folder))
