"""Tries a model's server with a few small calls, sent as a run would send them."""

from collections.abc import AsyncIterator

from harnesses.gateway.call import ModelUnusable, ProviderDown, RequestRefused
from harnesses.gateway.doctor import basics, tool_calls, window
from harnesses.gateway.doctor.examination import Diagnosis, Examination, spoils

_PROBES = {
    "key": basics.key,
    "token counts": window.token_counts,
    "price": basics.price,
    "tool round trip": tool_calls.round_trip,
    "parallel calls": tool_calls.parallel,
    "schema": basics.schema,
    "image": basics.image,
    "window": window.window,
    "caching": window.caching,
    "dialects": basics.dialects,
}
"""In this order, since later probes use what earlier ones found."""


async def examine(exam: Examination) -> AsyncIterator[tuple[str, Diagnosis]]:
    """Each probe's name and finding, as soon as it is made. Nothing follows a first call that fails."""
    for name, probe in _PROBES.items():
        try:
            finding = await probe(exam)
        except (ModelUnusable, ProviderDown, RequestRefused) as error:
            finding = spoils(exam.words(error), _remedy(error))
        yield name, finding
        if not exam.usage.calls:
            return


def _remedy(error: Exception) -> str:
    if isinstance(error, ProviderDown):
        return "Check that the server is running at the address given, and read its log."
    if isinstance(error, RequestRefused):
        return "No equivalent form of this request was accepted. Check the server's chat template, or try another api=."
    return ""  # The gateway's words end with one.
