"""The same work in Inspect AI, with Calculator over MCP. It runs in Inspect's own environment, and prints how many
tasks it solved.

python inspect_loop.py TASKS URL CONCURRENCY MCP_URL LOGS
"""

import json
import sys
from pathlib import Path

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import mcp_server_http, mcp_tools


def main(path, url, concurrency, mcp_url, logs):
    samples = [Sample(task["prompt"], target=task["answer"]) for task in json.loads(Path(path).read_text())]
    calculator = mcp_tools(mcp_server_http(url=mcp_url, timeout=120), tools=["Calculator"])
    (log,) = inspect_ai.eval(
        inspect_ai.Task(samples, solver=[use_tools(calculator), generate()], scorer=includes()),
        model=get_model("openai-api/scripted/scripted", base_url=url, api_key="none"),
        max_connections=int(concurrency),
        max_samples=int(concurrency),
        log_dir=logs,
        display="none",
    )
    assert log.results, log.error
    print(round(log.results.scores[0].metrics["accuracy"].value * len(samples)))


if __name__ == "__main__":
    main(*sys.argv[1:])
