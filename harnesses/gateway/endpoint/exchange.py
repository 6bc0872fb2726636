"""One request and its answer in the caller's own format, and what the three formats read alike."""

from abc import ABC, abstractmethod
from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

from pydantic import ConfigDict, TypeAdapter

from evaluation.messages import Image, Marks, Message, Part, Reasoning, Text, Tool, ToolResult
from harnesses.gateway.call import Completion, Request, ToolChoice
from harnesses.gateway.endpoint.memory import Converted, Memory
from harnesses.gateway.wire.common import Json, paragraphs, to_json

OVERFLOW = "context_length_exceeded"

_WITHOUT_EFFECT = {"model", "stream", "stream_options", "store", "include"}
_CACHE_FIELDS = {"prompt_cache_key", "prompt_cache_options", "prompt_cache_retention"}
_BOOKKEEPING = {"metadata", "client_metadata", "user", "safety_identifier"}

# What a caller sent is checked here: further in, a value of the wrong type would pass for the provider's fault.
checked = TypeAdapter(list[Message], config=ConfigDict(revalidate_instances="always")).validate_python
_REQUESTS = TypeAdapter(list[Request], config=ConfigDict(revalidate_instances="always"))


class Problem(NamedTuple):
    status: int
    code: str
    message: str


class Exchange(ABC):
    FORMAT: ClassVar[str]
    FIELDS: ClassVar[frozenset[str]]
    """The fields of a body that `read` acts on."""

    def __init__(self, body: Json, memory: Memory) -> None:
        self.body = body
        self.memory = memory
        self.model = str(body.get("model", ""))
        ignored = body.keys() - self.FIELDS - _WITHOUT_EFFECT - _BOOKKEEPING - _CACHE_FIELDS
        self.dropped = [f"the caller's {name:.40}" for name in sorted(ignored) if body[name] is not None]

    @abstractmethod
    def read(self) -> Request:
        """Raises one of `MALFORMED` for a body that is not in the format."""

    @abstractmethod
    def whole(self, completion: Completion) -> Json: ...

    @abstractmethod
    def opening(self) -> Iterator[bytes]:
        """What a stream can say before the model has answered."""

    @abstractmethod
    def keep_alive(self) -> bytes:
        """An event that says nothing. A comment would not do: agents time the gaps between events."""

    @abstractmethod
    def events(self, completion: Completion) -> Iterator[bytes]:
        """The rest of the stream after `opening`."""

    @staticmethod
    def error(problem: Problem) -> Json:
        lead = "Your input exceeds the context window of this model. " if problem.code == OVERFLOW else ""
        kind = "invalid_request_error"
        return {"error": {"message": lead + problem.message, "type": kind, "param": None, "code": problem.code}}

    @abstractmethod
    def error_events(self, problem: Problem) -> Iterator[bytes]: ...

    def reports_in_stream(self, problem: Problem) -> bool:
        """Whether a streaming caller understands this problem only as an event, and not as a status."""
        return False

    def conversation(self, items: Iterable[Json], read: Callable[[Json], Iterable[Message | None]]) -> list[Message]:
        """The messages in `items`. An item that stood in the same place in the last request is not read again."""
        last, converted = iter(self.memory.conversations.get(self.FORMAT, ())), []
        for item in items:
            if (known := next(last, None)) and known.item == item:
                self.dropped += known.dropped
            else:
                before = len(self.dropped)
                known = Converted(item, checked([*filter(None, read(item))]), self.dropped[before:])
            converted.append(known)
        self.memory.conversations[self.FORMAT] = converted
        return [message for each in converted for message in each.messages]

    def own_parts(self, message: Message) -> list[Part]:
        """A reply less the reasoning that this format cannot carry, which `Memory` keeps instead."""
        return [part for part in message.parts if not isinstance(part, Reasoning) or part.format == self.FORMAT]

    def left_out(self, what: str) -> Text:
        """Record a part as dropped, and return the note that the model sees in its place."""
        self.dropped.append(what)
        return Text(f"[Left out, because it cannot be passed on: {what}.]")

    def content(self, content: str | list[Json]) -> tuple[Text | Image, ...]:
        """What a user or a tool says, in either of OpenAI's formats."""
        if isinstance(content, str):
            return (Text(content),)
        return tuple(replace(self._content_part(part), marks=self.marks(part)) for part in content)

    def _content_part(self, part: Json) -> Text | Image:
        if part["type"] in ("text", "input_text", "output_text"):
            return Text(part["text"])
        if part["type"] in ("image_url", "input_image"):
            image = part.get("image_url")
            return self.image(image["url"] if isinstance(image, dict) else image)
        return self.left_out(f"content of type {part['type']:.40}")

    def image(self, url: str | None) -> Image | Text:
        # Fetching an address would give a confined agent a way out, whether the gateway did it or the provider.
        head, found, data = (url or "").partition(";base64,")
        if not (found and head.startswith("data:")):
            return self.left_out("an image given by address")
        return Image(b64decode("".join(data.split()), validate=True), head.removeprefix("data:"))

    def marks(self, source: Json, fields: Iterable[str] = ("prompt_cache_breakpoint", "cache_control")) -> Marks | None:
        given = {name: source[name] for name in sorted(fields) if source.get(name)}
        return {self.FORMAT: given} if given else None

    def result(self, call_id: str, parts: Sequence[Text | Image]) -> Message:
        images = tuple(part for part in parts if isinstance(part, Image))
        marks = next((part.marks for part in reversed(parts) if isinstance(part, Text) and part.marks), None)
        return Message.results(ToolResult(paragraphs(parts), call_id=call_id, images=images, marks=marks))

    def function(self, definition: Json, schema_field: str = "parameters") -> Tool:
        if definition.get("strict"):
            self.dropped.append("strict decoding of tool arguments")
        parameters = definition.get(schema_field) or {"type": "object", "properties": {}}
        return Tool(definition["name"], definition.get("description") or "", parameters)

    def remove_tool(self, tool: Json) -> None:
        self.dropped.append(f"the provider's tool {tool['type']:.40}")

    def request(
        self,
        messages: Iterable[Message],
        tools: Iterable[Tool],
        choice: ToolChoice,
        only: list[str] | None = None,
        **rest: Any,
    ) -> Request:
        """`messages` are from `conversation`.

        `only` names the tools that the caller's tool choice allows. The model is then shown no others.
        """
        offered = tuple(tool for tool in tools if only is None or tool.name in only)
        request = Request(
            (),
            offered,
            choice if offered else "auto",
            marks=self.marks(self.body, _CACHE_FIELDS),
            dropped=tuple(dict.fromkeys(self.dropped)),
            **rest,
        )
        [request] = _REQUESTS.validate_python([request])
        return replace(request, messages=tuple(self.memory.restore(_joined(messages))))


def _joined(messages: Iterable[Message]) -> Iterator[Message]:
    """One message for each reply and one for the results of its calls, however the format spread them."""
    for role, group in groupby(messages, lambda message: message.role):
        run = list(group)
        if len(run) > 1 and role in ("assistant", "tool") and not any(message.cache for message in run[:-1]):
            yield replace(run[-1], parts=tuple(part for message in run for part in message.parts))
        else:
            yield from run


def reply_schema(kind: str | None, schema: Mapping[str, Any] | None) -> Mapping[str, Any] | None:
    """OpenAI's `text`, `json_object` or `json_schema` as a schema."""
    return None if kind in (None, "text") else schema or {"type": "object"}


def named_event(kind: str, **fields: Any) -> bytes:
    return b"event: %s\ndata: %s\n\n" % (kind.encode(), to_json({"type": kind, **fields}))
