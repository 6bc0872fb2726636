"""Whether tools reach the model, its calls reach the harness, and their results reach the model."""

from dataclasses import replace

from evaluation.messages import Message, Tool, ToolCall, ToolResult
from evaluation.records.server_signs import has_call_in_text
from harnesses.gateway.call import Completion, Request
from harnesses.gateway.doctor.examination import Diagnosis, Examination, note, ok, spoils

_TOOL = Tool(
    "find_locker",
    "Gives the number of a person's locker at the station. It takes the name of one person.",
    {"type": "object", "properties": {"person": {"type": "string"}}, "required": ["person"]},
)
_SYSTEM = Message.system("Use the tools that you are given, and answer in a few words.")
_LOCKER = "4711"
_RESULT = f"The locker's number is {_LOCKER}." + " It is in the old row, on the left." * 15
_RESULT_TOKENS = 100
"""Fewer than any tokenizer finds in the result, and more than in the call before it."""
_TEXT_PROTOCOL = "react,protocol=text needs no tool calls."
_TEMPLATE = f"Give the server a chat template with tools (llama-server: --chat-template-file). {_TEXT_PROTOCOL}"


async def round_trip(exam: Examination) -> Diagnosis:
    request = Request((_SYSTEM, Message.user(f"Which locker is Ada's? Call {_TOOL.name}.")), (_TOOL,))
    first = await exam.ask(request)
    exam.calls_tools = bool(first.message.tool_calls)
    if not exam.calls_tools and (fault := await _why_no_call(exam, request, first)):
        return fault
    # A call written for a model that made none still shows what the server does with a result.
    written = Message("assistant", (ToolCall("call00001", _TOOL.name, '{"person": "Ada"}'),))
    second = await exam.ask(_with_results(request, first.message if exam.calls_tools else written))
    repeated = _LOCKER in second.message.text
    if exam.counts and not repeated and second.usage.input_tokens - first.usage.input_tokens < _RESULT_TOKENS:
        return spoils("The server drops tool results: its count of the prompt leaves them out.", _TEMPLATE)
    if not exam.calls_tools:
        if first.message.truncated:
            return note("The reply reached its limit before any call.", "Raise max_tokens=, and try again.")
        cause = "The server shows it the tools, so" if exam.counts else "Unless the server drops the tools,"
        return note(f"The model made no call when told to. {cause} this is the model's own doing.", _TEXT_PROTOCOL)
    if not repeated:
        return note("The model called the tool and the server took the result, but the model did not repeat it.")
    return ok("The model called the tool and repeated its result.")


async def _why_no_call(exam: Examination, request: Request, reply: Completion) -> Diagnosis | None:
    """The server's part in it, if it has one."""
    if has_call_in_text(reply.message.text, request.tools) and not reply.message.truncated:
        return spoils(
            "The model wrote a call, and the server left it in the text, where no harness looks for it.",
            f"Set the server's tool parser (vLLM: --tool-call-parser; llama-server: --jinja). {_TEXT_PROTOCOL}",
        )
    if exam.counts and (await exam.ask(replace(request, tools=()))).usage.input_tokens >= reply.usage.input_tokens:
        return spoils("The server drops the tools: it counts the same prompt with and without them.", _TEMPLATE)
    return None


async def parallel(exam: Examination) -> Diagnosis:
    if not exam.calls_tools:
        return note("Not tried, since no single call came back.")
    question = Message.user(f"Which lockers are Ada's and Ben's? Call {_TOOL.name} for each, both in this one reply.")
    request = Request((_SYSTEM, question), (_TOOL,))
    reply = (await exam.ask(request)).message
    if len(reply.tool_calls) < 2:
        return note(
            "The model did not make two calls in one reply when told to, so trials may take more model calls.",
            "If it can, ask the server for them with extra.parallel_tool_calls=true.",
        )
    # Harnesses that warn of their budget put a user's message after the results, which some servers refuse.
    await exam.ask(_with_results(request, reply, Message.user("Now answer.")))
    return ok(f"The model made {len(reply.tool_calls)} calls in one reply, and the server took their results.")


def _with_results(request: Request, reply: Message, *then: Message) -> Request:
    results = Message.results(*(ToolResult(_RESULT, call_id=call.id) for call in reply.tool_calls))
    return replace(request, messages=(*request.messages, reply, results, *then))
