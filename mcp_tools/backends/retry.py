"""Calls to model services, with retries."""

import base64
import io
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, TypeVar

from PIL import Image
from tenacity import Retrying

from mcp_tools.backends.backoff import backoff
from mcp_tools.backends.choice import BackendChoice
from mcp_tools.core import keys
from mcp_tools.core.clock import abandoned, waiting
from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.shared_models import load_once

if TYPE_CHECKING:
    from openai import OpenAI

T = TypeVar("T")

ATTEMPTS = 4
REQUEST_SECONDS = 180
MAX_SIDE = 1536
_REFUSALS = ("moderation_blocked", "content_policy_violation")


def call_openai(choice: BackendChoice, send: Callable[["OpenAI"], T]) -> T:
    key = keys.key(choice.key_env) if choice.key_env else ""
    client = _client(choice.base_url, key)
    return retried(choice.name, lambda: send(client), key)


def retried(service: str, send: Callable[[], T], key: str) -> T:
    """Try again, off the clock, after a lost connection, a rate limit or a server's error."""
    import httpx2
    import openai

    lost = (openai.APIConnectionError, httpx2.TransportError)
    try:
        with ExitStack() as off_the_clock:
            return Retrying(
                stop=lambda state: state.attempt_number == ATTEMPTS or abandoned(),
                before_sleep=lambda _: off_the_clock.enter_context(waiting()),
                **backoff(lost, (408, 429, *range(500, 600)), longest=60),
            )(send)
    except lost as error:
        problem = f"did not answer ({type(error).__name__})"
    except (openai.APIStatusError, httpx2.HTTPStatusError) as error:
        if getattr(error, "code", None) in _REFUSALS:
            raise ToolError("The service refused this request under its content policy.") from None
        said = " ".join(error.response.text.split())
        problem = f"answered {error.response.status_code}: {(said.replace(key, '[key]') if key else said)[:300]}"
    except ValueError as error:
        problem = f"sent a reply that cannot be read ({type(error).__name__})"
    raise BackendError(f"{service} {problem}")


def encoded(image: Image.Image, kind: str) -> bytes:
    """The image as a file of that kind, scaled down to the largest size that services use."""
    image, buffer = image.copy(), io.BytesIO()
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    image.save(buffer, kind, quality=92)
    return buffer.getvalue()


def data_url(image: Image.Image) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(encoded(image, 'JPEG')).decode()}"


@load_once
def _client(base_url: str | None, key: str) -> "OpenAI":
    from openai import OpenAI

    return OpenAI(base_url=base_url, api_key=key or "none", max_retries=0, timeout=REQUEST_SECONDS)
