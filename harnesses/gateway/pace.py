"""What a call to a local model is charged. Calls share the processor, so its elapsed time would be its neighbours'."""

from dataclasses import dataclass
from math import inf
from os.path import commonprefix

from evaluation.messages import Message, Usage
from harnesses.gateway.call import Request, texts_of

CONTEXT_IN_READING = 2.3
CONTEXT_IN_WRITING = 5
"""What a byte of the context's keys and values costs a token, against a byte of weights. With compiled kernels,
SmolLM2-1.7B and SmolLM3-3B give 1.6 and 3.3 in reading, and 5.7 and 4.1 in writing."""


@dataclass(frozen=True)
class Pace:
    """Seconds for a token, in a short call that has the server to itself."""

    reading: float
    writing: float
    weights_in_tokens: float = inf
    """The length of a context that takes as much memory as the weights."""

    def seconds(self, request: Request, reply: Message, usage: Usage, earlier: list[str]) -> float:
        """`earlier` holds the trial's exchanges, and gains this one. A start that it repeats is not read again."""
        tools = () if request.tool_choice == "none" else request.tools
        prompt = "".join(texts_of(request.messages, tools))
        known = max((len(commonprefix([prompt, each])) for each in earlier), default=0)  # noqa: RUF071 (text, not paths)
        earlier.append(prompt + "".join(texts_of([reply])))
        unread = usage.input_tokens * (1 - known / max(len(prompt), 1))
        read_at, written_at = usage.input_tokens - unread / 2, usage.input_tokens + usage.output_tokens / 2
        reading = self.reading * (1 + CONTEXT_IN_READING * read_at / self.weights_in_tokens)
        writing = self.writing * (1 + CONTEXT_IN_WRITING * written_at / self.weights_in_tokens)
        return unread * reading + usage.output_tokens * writing
