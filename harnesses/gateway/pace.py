"""What a call to a local model is charged. Calls share the processor, so its elapsed time would be its neighbours'."""

from dataclasses import dataclass
from os.path import commonprefix

from evaluation.messages import Message, Usage
from harnesses.gateway.call import Request, texts_of


@dataclass(frozen=True)
class Pace:
    """Seconds for a token, in a call that has the server to itself."""

    reading: float
    writing: float

    def seconds(self, request: Request, reply: Message, usage: Usage, earlier: list[str]) -> float:
        """`earlier` holds the trial's exchanges, and gains this one. A start that it repeats is not read again."""
        tools = () if request.tool_choice == "none" else request.tools
        prompt = "".join(texts_of(request.messages, tools))
        known = max((len(commonprefix([prompt, each])) for each in earlier), default=0)  # noqa: RUF071 (text, not paths)
        earlier.append(prompt + "".join(texts_of([reply])))
        unread = usage.input_tokens * (1 - known / max(len(prompt), 1))
        return unread * self.reading + usage.output_tokens * self.writing
