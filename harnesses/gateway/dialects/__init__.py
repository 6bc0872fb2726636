"""Equivalent forms of a request, for servers that refuse the usual one. A set of their names is a `Form`."""

from evaluation.messages import Message
from harnesses.gateway.caching import with_caching
from harnesses.gateway.call import Form, Request
from harnesses.gateway.dialects import tools
from harnesses.gateway.dialects.table import DIALECTS, PLAIN_ARGUMENT_NAMES, PLAIN_TOOL_NAMES
from harnesses.gateway.settings import ModelSettings
from harnesses.gateway.wire import FORMATS
from harnesses.gateway.wire.common import Json


def write(request: Request, settings: ModelSettings, form: Form, dropped: list[str]) -> tuple[ModelSettings, Json]:
    """The settings to send the request with, and its body."""
    dialects = [dialect for dialect in DIALECTS if dialect.name_for(request) in form] if form else []
    for dialect in dialects:
        settings = dialect.settings(settings)
    request = with_caching(request, settings)
    for dialect in dialects:
        request = dialect.request(request)
    dropped += request.dropped
    body = FORMATS[settings.api].write_request(request, settings, dropped)
    for dialect in dialects:
        if settings.api == dialect.api:
            dialect.body(body)
    return settings, body


def read(reply: Message, request: Request, form: Form) -> Message:
    """The reply with tools and their arguments named as the harness names them."""
    if PLAIN_TOOL_NAMES in form:
        reply = tools.with_own_names(reply, request)
    return tools.with_own_argument_names(reply, request) if PLAIN_ARGUMENT_NAMES in form else reply


def changes(name: str, request: Request, settings: ModelSettings, form: Form) -> bool:
    """Whether this dialect makes any difference to the request in this form."""
    return write(request, settings, form | {name}, []) != write(request, settings, form - {name}, [])
