"""The floor: the `openai` SDK in a loop, with no MCP and no records. Prints how many tasks it solved.

python bare_loop.py TASKS URL CONCURRENCY
"""

import asyncio
import json
import sys
from pathlib import Path

import openai

ARGUMENT = {"Calculator": "expression", "ReadText": "file"}


def described(name):
    schema = {"type": "object", "properties": {ARGUMENT[name]: {"type": "string"}}, "required": [ARGUMENT[name]]}
    return {"type": "function", "function": {"name": name, "description": "A tool.", "parameters": schema}}


def result(folder, expression=None, file=None):
    if file:
        return (folder / file).read_text()
    left, _, right, *_ = expression.split()
    return str(int(left) * int(right))


async def solve(client, task, folder):
    tools = [described(name) for name in task["tools"]]
    messages = [{"role": "user", "content": task["prompt"]}]
    while True:
        completion = await client.chat.completions.create(model="scripted", messages=messages, tools=tools)
        reply = completion.choices[0].message
        if not reply.tool_calls:
            return task["answer"] in reply.content
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls:
            content = result(folder, **json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


async def main(path, url, concurrency):
    tasks = iter(json.loads(Path(path).read_text()))
    async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:

        async def lane():
            return sum([await solve(client, task, Path(path).parent) for task in tasks])

        print(sum(await asyncio.gather(*(lane() for _ in range(int(concurrency))))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
