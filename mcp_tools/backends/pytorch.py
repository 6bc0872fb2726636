"""Loading and running the local models."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcp_tools.core.errors import BackendError, ToolError
from mcp_tools.core.shared_models import load_once, turn

# One for all models: each uses every core, and loading one changes PyTorch's global state.
_busy = threading.Lock()


@load_once
def pretrained(kind: str, model: str) -> tuple[Any, Any]:
    """The processor and the network of a Hugging Face model or a folder. `kind` is a class of transformers."""
    with _loading(model) as (source, device, dtype):
        import transformers

        network = getattr(transformers, kind).from_pretrained(source, dtype=dtype)
        return transformers.AutoProcessor.from_pretrained(source), network.to(device)


@load_once
def diffusion_pipelines(model: str) -> tuple[Any, Any]:
    """Text to image and image to image, on the same weights."""
    with _loading(model) as (source, device, dtype):
        import diffusers

        diffusers.logging.set_verbosity_error()
        draw = diffusers.AutoPipelineForText2Image.from_pretrained(source, dtype=dtype).to(device)
        edit = diffusers.AutoPipelineForImage2Image.from_pipe(draw, dtype=dtype)
        for pipeline in (draw, edit):
            pipeline.set_progress_bar_config(disable=True)
        return draw, edit


@contextmanager
def running() -> Iterator[None]:
    """A turn at the models. The input has been checked by now, so a failure is the backend's."""
    with turn(_busy):
        import torch

        try:
            with torch.inference_mode():
                yield
        except (RuntimeError, ValueError) as error:
            raise BackendError(f"The local model failed: {_first_line(error)}") from error


@contextmanager
def _loading(model: str) -> Iterator[tuple[str, str, Any]]:
    with turn(_busy):
        # By default PyTorch's threads spin while they wait for each other, on cores that other workers need.
        os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
        try:
            import torch
            import transformers

            transformers.logging.set_verbosity_error()
            transformers.logging.disable_progress_bar()
            folder = Path(model).expanduser()
            device, dtype = ("cuda", torch.bfloat16) if torch.cuda.is_available() else ("cpu", torch.float32)
            yield str(folder) if folder.is_dir() else model, device, dtype
        except ToolError:
            raise
        except Exception as error:
            raise BackendError(f"The model {model} did not load: {_first_line(error)}") from error


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
