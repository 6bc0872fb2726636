"""Tokens a second for a local model, with and without drafts: `python -m tests.benchmarks.local_speed [MODEL...]`."""

import asyncio
import sys
from contextlib import aclosing
from dataclasses import replace

from evaluation.messages import Message
from harnesses.gateway.call import Request
from harnesses.gateway.model import Model, served
from harnesses.gateway.settings import ModelSettings
from tasks.spec import Spec

NOTICE = (
    "The library closes at six on weekdays and at noon on Saturdays. Books may be kept for three weeks, and renewed "
    "twice unless another reader has asked for them. Laptops are lent for one day, against a deposit of twenty pounds."
)
PROMPTS = {
    "copied": f"{NOTICE}\n\nRepeat that notice word for word.",
    "new": f"{NOTICE}\n\nWrite a story about a reader who comes too late.",
}


async def timed(settings, prompt, max_tokens):
    async with aclosing(Model(replace(settings, max_tokens=max_tokens))) as model:
        return await model.complete(Request((Message.user(prompt),)))


def speeds(name):
    with served(ModelSettings.parse(Spec.parse(name))) as settings:
        asyncio.run(timed(settings, "Hello.", 1))  # The first call also reads the weights from disk.
        for kind, prompt in PROMPTS.items():
            reading = asyncio.run(timed(settings, prompt, 1))
            if kind == "copied":
                yield f"prompt {(reading.usage.input_tokens - reading.usage.cached_tokens) / reading.seconds:.0f}"
            writing = asyncio.run(timed(settings, prompt, 48))  # The prompt is now cached.
            yield f"{kind} output {writing.usage.output_tokens / writing.seconds:.1f}"


if __name__ == "__main__":
    for model in sys.argv[1:] or ["local/HuggingFaceTB/SmolLM2-1.7B-Instruct"]:
        for draft in ("false", "true"):
            print(f"{model},draft={draft}: {', '.join(speeds(f'{model},draft={draft}'))} tokens/s", flush=True)
