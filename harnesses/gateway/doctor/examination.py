"""What the probes share: the model, what has been spent and learnt so far, and the form of a finding."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from evaluation.messages import Usage
from harnesses.gateway.call import Completion, Request
from harnesses.gateway.model import Model
from harnesses.gateway.settings import ModelSettings

_MOST_RETRIES = 3
"""Fewer than a run's, so that a wrong address is reported in seconds."""


@dataclass(frozen=True)
class Diagnosis:
    level: Literal["ok", "note", "spoils"]
    """A note is for what is absent, could not be told, or is the model's own doing. A run's numbers stay true."""
    text: str
    remedy: str = ""


ok = partial(Diagnosis, "ok")
note = partial(Diagnosis, "note")
spoils = partial(Diagnosis, "spoils")


@dataclass(frozen=True)
class Counts:
    """The input tokens that a server counts for the window probe's conversation."""

    bare: int
    for_each_page: float


class Examination:
    def __init__(self, settings: ModelSettings, probe_tokens: int) -> None:
        """`settings` must come from `served`. `probe_tokens` is the length of the window probe."""
        self.settings = settings
        self.probe_tokens = probe_tokens
        self.costs: list[float] = []
        """The cost of each priced request, the gateway's own experiments included."""
        self.model = Model(replace(settings, retries=min(settings.retries, _MOST_RETRIES)), spend=self.costs.append)
        self.usage = Usage()
        self.counts: Counts | None = None
        """None unless the server's counts grow with the prompt. Only then are they evidence."""
        self.recalls = False
        """Whether the model can repeat the first message of a short conversation."""
        self.calls_tools = False
        self.longest: Request | None = None
        """The longest conversation that the server has read whole."""

    async def ask(self, request: Request) -> Completion:
        completion = await self.model.complete(request)
        self.usage += completion.usage
        return completion

    def words(self, error: Exception) -> str:
        """The error without the model's label, which heads the report."""
        said = str(error).removeprefix(self.settings.label)
        return said[2:] if said.startswith(": ") else f"The call{said}" if said.startswith(" ") else said
