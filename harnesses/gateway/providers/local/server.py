"""The one llama.cpp server of a run: a child process on loopback, with a random key."""

import json
import os
import re
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from math import inf
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple

import httpx2
import psutil

from harnesses.gateway.pace import Pace
from harnesses.gateway.providers.local import kernels
from harnesses.gateway.settings import ModelSettings
from mcp_tools.core.load import cores
from tasks.errors import InputError

PROMPT_CACHE_SHARE = 0.15
"""Of the free memory."""

SLOTS = 4
"""llama.cpp's fast kernels take four tokens at a time, and any that are left over one by one."""

EXIT_SECONDS = 30
"""How long a server that failed to start may take to finish its log."""

ToolFormat = Literal["template", "tags", "list"]
"""Calls are written and read by llama.cpp from the chat template, or by `text_tools` in one of its two formats."""


@dataclass(frozen=True, kw_only=True)
class ServedSettings(ModelSettings):
    """A local model whose server is running."""

    server_key: str = field(repr=False)
    tool_format: ToolFormat


class Layout(NamedTuple):
    slots: int
    """Each call in flight has a window of its own. Where those outweigh the weights, taking turns is as fast."""
    flash_attention: bool
    """On a CPU it is faster only where heads share no keys."""
    weights_in_tokens: float = inf


def check_installed(user: str) -> None:
    if missing := [name for name in ("xllamacpp", "gguf", "huggingface_hub") if not find_spec(name)]:
        raise InputError(f"{user} needs {missing[0]}: pip install 'gta-harness[local]'")


@contextmanager
def serve(settings: ModelSettings) -> Iterator[ServedSettings]:
    """Fetch and load the model. Raises InputError for one that cannot be had or cannot be run."""
    check_installed(settings.label)
    from harnesses.gateway.providers.local.weights import console, find_gguf, weights_hash

    assert settings.context_window
    key, path = secrets.token_urlsafe(), find_gguf(settings.name, settings.file, settings.quant)
    if not (compiled := kernels.compiled()) and not kernels.obstacle() and console.is_terminal:
        console.print("To speed up local models, run `gta-harness compile` once.")
    room, flash_attention, weights_in_tokens = layout_for(path, settings.context_window)
    slots = room if settings.calls_at_once >= room else 1
    orders = {
        "kernels": list(map(str, compiled)),
        "path": str(path),
        "key": key,
        "context_window": settings.context_window,
        "slots": slots,
        "flash_attention": flash_attention and bool(compiled),
        "threads": settings.threads or _cores(),
        # Drafts fill the four places that other calls do not. The wheel's kernels are too slow to gain by it.
        "draft": bool(compiled and slots == 1) if settings.draft is None else settings.draft,
        "cache_mib": int(psutil.virtual_memory().available * PROMPT_CACHE_SHARE) >> 20,
    }
    hashing = ThreadPoolExecutor(1)
    weights = hashing.submit(weights_hash, path)  # Loading takes only one core.
    with hashing, tempfile.TemporaryFile() as log, _child(orders, log) as address:
        if not address:
            raise InputError(
                f"llama.cpp could not load {settings.label}: {_first_error(log)}. "
                "Check that the file is a whole GGUF model, and that it and its context_window= fit in memory."
            )
        hashing.shutdown()
        headers = {"authorization": f"Bearer {key}"}
        with httpx2.Client(base_url=address, headers=headers, trust_env=False, verify=False, timeout=None) as server:
            properties, pace = server.get("/props").json(), _pace(server, weights_in_tokens)
        granted = properties["default_generation_settings"]["n_ctx"]  # Rounded up, or lowered to the trained window.
        found = {
            "base_url": f"{address}/v1",
            "context_window": min(granted, settings.context_window),
            "pace": pace,
            # Those that queue keep the slots full, and three busy slots take longer for a step than four.
            "calls_at_once": settings.calls_at_once if slots > 1 else 1,
            "server_key": key,
            "tool_format": _tool_format(properties),
            "weights": weights.result(),
        }
        yield ServedSettings(**vars(settings) | found)


@contextmanager
def _child(orders: dict[str, Any], log: IO[bytes]) -> Iterator[str]:
    """Yields the server's address, or nothing when it failed to start and its log is whole."""
    with subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=log,
        bufsize=0,
        # OpenMP's threads spin while they wait for each other, which is ruinous when a tool takes one's core.
        env={"GOMP_SPINCOUNT": "10000", **os.environ},
        start_new_session=True,  # Ctrl-C is for the run, which stops its trials before their model.
    ) as child:
        assert child.stdin
        assert child.stdout
        try:
            # Through a pipe, because other users can read a command line.
            child.stdin.write(json.dumps(orders).encode() + b"\n")
            address = child.stdout.readline().decode().strip()
            if not address:
                # It shares our position in the log, so its last lines would overwrite the first once we rewind.
                with suppress(subprocess.TimeoutExpired):
                    child.wait(EXIT_SECONDS)
            yield address
        finally:
            child.kill()


def layout_for(gguf: Path, window: int) -> Layout:
    with gguf.open("rb") as file:  # The gguf package takes seconds, since it also reads the vocabulary.
        entries = re.findall(rb"(?s)\.([a-z_]+)\x04\0\0\0(.{4})", file.read(1 << 16))
    shape = {name.decode(): int.from_bytes(value, "little") for name, value in reversed(entries)}
    try:
        head = shape.get("key_length") or shape["embedding_length"] // shape["head_count"]
        # A key and a value, of two bytes for each number.
        token_bytes = 4 * head * shape["head_count_kv"] * shape["block_count"]
    except KeyError:
        return Layout(slots=1, flash_attention=False)
    weights_in_tokens = gguf.stat().st_size / max(token_bytes, 1)
    slots = SLOTS if SLOTS * window <= 2 * weights_in_tokens else 1
    return Layout(slots, shape["head_count_kv"] == shape.get("head_count"), weights_in_tokens)


def _pace(server: httpx2.Client, weights_in_tokens: float) -> Pace:
    """The best of three short calls. The first also reads the weights from disk."""
    call = {"prompt": list(range(32)), "n_predict": 3, "ignore_eos": True, "cache_prompt": False}
    timings = [server.post("/completion", json=call).json()["timings"] for _ in range(3)]
    reading, writing = (min(each[f"{part}_per_token_ms"] for each in timings) for part in ("prompt", "predicted"))
    return Pace(reading / 1000, writing / 1000, weights_in_tokens)


def _tool_format(properties: dict[str, Any]) -> ToolFormat:
    can = properties["chat_template_caps"]
    if not can["supports_tools"]:
        return "list"
    # llama.cpp learns how to read calls from how the template writes them. SmolLM3's only describes them.
    return "tags" if not can["supports_tool_calls"] and "<tool_call>" in properties["chat_template"] else "template"


def _first_error(log: IO[bytes]) -> str:
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines() or ["it ended without a message, perhaps killed"]
    logged = (line.partition(" E ")[2] for line in lines if " E " in line)
    return " ".join(next(logged, lines[-1]).split()).rstrip(".")


def _cores() -> int:
    """The physical cores that this process may use. More threads than that make llama.cpp slower."""
    limits = [len(cores()), psutil.cpu_count(logical=False) or len(cores())]
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        limits.append(max(1, int(quota) // int(period)))
    return min(limits)
