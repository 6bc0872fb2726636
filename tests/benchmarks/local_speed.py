"""Tokens a second for a local model: `python -m tests.benchmarks.local_speed [MODEL]`."""

import asyncio
import sys
from contextlib import aclosing
from dataclasses import replace

from evaluation.messages import Message
from harnesses.gateway.call import Request
from harnesses.gateway.model import Model, served
from harnesses.gateway.settings import ModelSettings
from tasks.spec import Spec

PROMPT = (Message.user(f"Continue this list: {', '.join(map(str, range(100, 160)))},"),)


async def timed(settings, max_tokens):
    async with aclosing(Model(replace(settings, max_tokens=max_tokens))) as model:
        return await model.complete(Request(PROMPT))


def main(name="local/HuggingFaceTB/SmolLM2-1.7B-Instruct"):
    with served(ModelSettings.parse(Spec.parse(name))) as settings:
        reading = asyncio.run(timed(settings, 1))
        writing = asyncio.run(timed(settings, 60))  # The prompt is now cached.
    print(f"{reading.usage.input_tokens / reading.seconds:.0f} prompt tokens/s")
    print(f"{writing.usage.output_tokens / writing.seconds:.1f} output tokens/s")


if __name__ == "__main__":
    main(*sys.argv[1:])
