"""The scripted model: it calls Calculator three times on "Compute A * B", then answers. It prints its URL and serves.

It is apart from the tests' server, which keeps every request and takes more processor time than what is measured.
"""

import argparse
import asyncio
import json
import random
import re

TOOL_CALLS = 3
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
FAULTS = (429, 500, 503, "hang up", "half a reply")


def reply_to(request):
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    left, right = re.search(r"Compute (\d+) \* (\d+)", json.dumps(request["messages"])).groups()
    if len(results) == TOOL_CALLS:
        result = results[-1] if isinstance(results[-1], str) else results[-1][0]["text"]
        # A tenth are wrong, so that equal scores mean something.
        return {"role": "assistant", "content": "I do not know." if left.endswith("7") else f"It is {result}"}
    arguments = json.dumps({"expression": f"{left} * {right} + 0 * {len(results)}"})
    function = {"name": request["tools"][0]["function"]["name"], "arguments": arguments}
    call = {"index": 0, "id": f"call_{len(results)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def response_to(request):
    message = reply_to(request)
    ending = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    common = {"id": "scripted", "created": 1, "model": request["model"]}
    if not request.get("stream"):
        body = {**common, "object": "chat.completion", "choices": [{**ending, "message": message}], "usage": USAGE}
        return http(200, "application/json", json.dumps(body))
    common["object"] = "chat.completion.chunk"
    chunks = [
        {**common, "choices": [{"index": 0, "delta": message}]},
        {**common, "choices": [{**ending, "delta": {}}]},
        {**common, "choices": [], "usage": USAGE},
    ]
    return http(200, "text/event-stream", "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"]))


def http(status, kind, body):
    return f"HTTP/1.1 {status} -\r\ncontent-type: {kind}\r\ncontent-length: {len(body)}\r\n\r\n{body}".encode()


class Connection(asyncio.Protocol):
    def __init__(self, delay, faults, luck):
        self.delay, self.faults, self.luck = delay, faults, luck
        self.received = b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        head, whole, body = self.received.partition(b"\r\n\r\n")
        if whole and len(body) == int(re.search(rb"(?i)content-length: *(\d+)", head)[1]):
            self.received = b""
            asyncio.get_running_loop().call_later(self.delay, self.answer, json.loads(body))

    def answer(self, request):
        fault = self.luck.choice(FAULTS) if self.luck.random() < self.faults else None
        if isinstance(fault, int):
            self.transport.write(http(fault, "application/json", '{"error": {"message": "scripted fault"}}'))
        elif fault:
            self.transport.write(response_to(request)[:-100] if fault == "half a reply" else b"")
            self.transport.close()
        else:
            self.transport.write(response_to(request))


async def serve(delay, faults):
    luck = random.Random(0)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(delay, faults, luck), "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
    parser.add_argument("--faults", type=float, default=0, help="the share of requests that fail")
    asyncio.run(serve(**vars(parser.parse_args())))
