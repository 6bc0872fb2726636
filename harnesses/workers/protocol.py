"""The messages between the run's main process and its workers. No expected answer is among them."""

from dataclasses import dataclass
from pathlib import Path

from harnesses.execution.job import Job
from harnesses.gateway.settings import ModelSettings
from harnesses.loading.bind import HarnessChoice
from mcp_tools.core.settings import ToolSettings


@dataclass(frozen=True)
class WorkerSetup:
    """All that a worker loads before its first trial, so that no trial's clock pays for it."""

    harnesses: tuple[HarnessChoice, ...]
    models: tuple[ModelSettings, ...]
    uses_models: bool
    key_variables: tuple[str, ...]
    """Environment variables that hold providers' keys. The worker removes them from its environment."""
    source_hashes: dict[str, str]
    inputs: dict[str, dict[str, str]]
    """For each harness, the digests of what its options name, as the run has them on record."""
    tools: ToolSettings
    backends: dict[str, str]
    """The tools' backends as `run.json` has them. A worker must have the same."""
    passwords: frozenset[str] = frozenset()
    """Those of the command line, to be kept out of traces."""
    answer_files: tuple[Path, ...] = ()
    """What a Python harness may not open."""
    alone: bool = False
    """Whether the worker is given one trial at a time."""


@dataclass(frozen=True)
class RunTrial:
    job: Job
    folder: Path


@dataclass(frozen=True)
class Heartbeat:
    seconds_left: float
    """The least time that any of the worker's trials has left."""
    in_tool: bool = False
    """Told at once by a worker that has one trial, so that a tool's crash is not taken for the harness's."""
