"""The scripted model. It prints its URL and serves.

On "Compute A * B" it calls Calculator three times, then answers. On "Call the tool N times with ARGUMENTS" it calls the
first tool so, with the number of the call in place of "#", and answers with the end of the last result.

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
    results = [text_of(message) for message in request["messages"] if message["role"] == "tool"]
    prompt = next(text_of(message) for message in request["messages"] if message["role"] == "user")
    if told := re.match(r"Call the tool (\d+) times with (.*)", prompt):
        if len(results) == int(told[1]) or request.get("tool_choice") == "none":
            return {"role": "assistant", "content": f"It is {results[-1].split()[-1]}" if results else "I do not know."}
        arguments = told[2].replace("#", str(len(results)))
    else:
        left, right = re.search(r"Compute (\d+) \* (\d+)", prompt).groups()
        if len(results) == TOOL_CALLS:
            # A tenth are wrong, so that equal scores mean something.
            return {"role": "assistant", "content": "I do not know." if left.endswith("7") else f"It is {results[-1]}"}
        arguments = json.dumps({"expression": f"{left} * {right} + 0 * {len(results)}"})
    function = {"name": request["tools"][0]["function"]["name"], "arguments": arguments}
    call = {"index": 0, "id": f"call_{len(results)}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def text_of(message):
    content = message["content"]
    return content if isinstance(content, str) else content[0]["text"]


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
    def __init__(self, delay, jitter, faults, luck):
        self.delay, self.jitter, self.faults, self.luck = delay, jitter, faults, luck
        self.received = b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        self.received += data
        head, whole, body = self.received.partition(b"\r\n\r\n")
        if whole and len(body) == int(re.search(rb"(?i)content-length: *(\d+)", head)[1]):
            self.received = b""
            request = json.loads(body)
            asyncio.get_running_loop().call_later(self.wait_for(request), self.answer, request)

    def wait_for(self, request):
        if not self.jitter:
            return self.delay
        is_first = not any(message["role"] == "tool" for message in request["messages"])
        return self.delay * (self.luck.uniform(2, 5) if is_first else self.luck.random())

    def answer(self, request):
        fault = self.luck.choice(FAULTS) if self.luck.random() < self.faults else None
        if isinstance(fault, int):
            self.transport.write(http(fault, "application/json", '{"error": {"message": "scripted fault"}}'))
        elif fault:
            self.transport.write(response_to(request)[:-100] if fault == "half a reply" else b"")
            self.transport.close()
        else:
            self.transport.write(response_to(request))


async def serve(delay, jitter, faults):
    luck = random.Random(0)
    loop = asyncio.get_running_loop()
    server = await loop.create_server(lambda: Connection(delay, jitter, faults, luck), "127.0.0.1", 0, backlog=1024)
    print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0, help="seconds before each reply")
    parser.add_argument("--jitter", action="store_true", help="first replies take 2 to 5 delays, and others 0 to 1")
    parser.add_argument("--faults", type=float, default=0, help="the share of requests that fail")
    asyncio.run(serve(**vars(parser.parse_args())))
