"""When a service is tried again, and after what pause."""

from collections.abc import Container
from typing import Any

from tenacity import RetryCallState, retry_if_exception


def backoff(lost: type | tuple[type, ...], statuses: Container[int], longest: int) -> dict[str, Any]:
    """Keywords for tenacity. The pause is what Retry-After asks, up to `longest` seconds, or else 1, 2, 4..."""

    def passing(error: Any) -> bool:
        return error.response.status_code in statuses if hasattr(error, "response") else isinstance(error, lost)

    def pause(state: RetryCallState) -> float:
        response = getattr(state.outcome and state.outcome.exception(), "response", None)
        asked = response.headers.get("retry-after", "") if response else ""
        return min(int(asked), longest) if asked.isdecimal() else 2.0 ** (state.attempt_number - 1)

    return {"retry": retry_if_exception(passing), "wait": pause, "reraise": True}
