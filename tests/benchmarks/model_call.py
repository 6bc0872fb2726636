"""The processor time of one model call through the gateway, beside the same call on the bare `openai` SDK.

python -m tests.benchmarks.model_call [--calls N] [--concurrency N]
"""

import argparse
import asyncio
import time

import openai

from evaluation.messages import Message
from harnesses.gateway.call import Request
from harnesses.gateway.model import Model
from tests.support.gateway import CALCULATOR, settings
from tests.support.model_server import ModelServer, Say

PROMPT = "Compute 6 * 7"
FUNCTION = {"name": CALCULATOR.name, "description": CALCULATOR.description, "parameters": CALCULATOR.parameters}


async def milliseconds_each(call, calls, concurrency):
    """This thread's time only: the server runs on others."""

    async def lane(count):
        for _ in range(count):
            await call()

    await asyncio.gather(*(lane(1) for _ in range(concurrency)))
    started = time.thread_time()
    await asyncio.gather(*(lane(calls // concurrency) for _ in range(concurrency)))
    return (time.thread_time() - started) * 1000 / (calls // concurrency * concurrency)


async def main(calls, concurrency):
    with ModelServer(Say(calls=[("Calculator", {"expression": "6 * 7"})])) as server:
        async with openai.AsyncOpenAI(base_url=server.url, api_key="none") as client:
            asked = {"messages": [{"role": "user", "content": PROMPT}], "model": "scripted"}
            asked["tools"] = [{"type": "function", "function": FUNCTION}]
            each = await milliseconds_each(lambda: client.chat.completions.create(**asked), calls, concurrency)
            print(f"{'bare SDK, not streamed':24} {each:.2f} ms")
        request = Request((Message.user(PROMPT),), (CALCULATOR,))
        for name, stream in (("gateway, not streamed", False), ("gateway, streamed", True)):
            model = Model(settings(server.spec(stream=stream)))
            each = await milliseconds_each(lambda model=model: model.complete(request), calls, concurrency)
            print(f"{name:24} {each:.2f} ms")
            await model.aclose()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=1024)
    parser.add_argument("--concurrency", type=int, default=32)
    asyncio.run(main(**vars(parser.parse_args())))
