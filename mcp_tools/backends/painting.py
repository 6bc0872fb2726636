"""Making and changing pictures: the OpenAI Images API, or a local diffusers pipeline."""

import base64
import io
import math
from importlib.util import find_spec
from typing import Any

from PIL import Image

from mcp_tools.backends.choice import BackendChoice, choose
from mcp_tools.backends.pytorch import diffusion_pipelines, running
from mcp_tools.backends.retry import call_openai, encoded
from mcp_tools.core.clock import stop_if_abandoned
from mcp_tools.core.errors import BackendError, SettingsError, ToolError, Unavailable
from mcp_tools.core.settings import ToolSettings

MAX_PROMPT_CHARS = 8000
_SENT = {"model", "size", "quality"}
STRENGTH = 0.6
"""How far a local edit may depart from its picture, from 0 to 1."""


def painting_backend(settings: ToolSettings) -> str:
    return _choice(settings).name


def paint(settings: ToolSettings, prompt: str) -> Image.Image:
    choice = _choice(settings)
    _check(prompt)
    if choice.local:
        width, height = _size(choice) or (None, None)
        return _diffuse(choice, diffusion_pipelines(choice.model)[0], 1, prompt=prompt, width=width, height=height)
    options = choice.model_dump(include=_SENT, exclude_none=True)
    return _received(choice, call_openai(choice, lambda client: client.images.generate(prompt=prompt, **options)))


def repaint(settings: ToolSettings, image: Image.Image, instruction: str) -> Image.Image:
    choice = _choice(settings)
    _check(instruction)
    if choice.local:
        scale = math.sqrt(math.prod(_size(choice) or (512, 512)) / math.prod(image.size))
        width, height = (max(round(side * scale / 16), 1) * 16 for side in image.size)
        pipeline, start = diffusion_pipelines(choice.model)[1], image.resize((width, height))
        return _diffuse(choice, pipeline, STRENGTH, prompt=instruction, image=start, strength=STRENGTH).resize(
            image.size
        )
    options = choice.model_dump(include=_SENT, exclude_none=True)
    options["image"] = ("image.png", encoded(image, "PNG"), "image/png")
    return _received(choice, call_openai(choice, lambda client: client.images.edit(prompt=instruction, **options)))


def _choice(settings: ToolSettings) -> BackendChoice:
    if settings.images is None:
        raise Unavailable("It needs an image model: pass --images openai/MODEL (paid) or --images local/MODEL.")
    choice = choose("--images", settings.images, local=["size", "steps", "guidance"], openai=["size", "quality"])
    if choice.local and not find_spec("diffusers"):
        raise SettingsError("--images names a local model: install the models extra, which has diffusers.")
    return choice


def _check(prompt: str) -> None:
    if not prompt.strip() or len(prompt) > MAX_PROMPT_CHARS:
        raise ToolError(f"The description must have from 1 to {MAX_PROMPT_CHARS} characters.")


def _size(choice: BackendChoice) -> tuple[int, ...]:
    return tuple(int(side) for side in (choice.size or "").split("x") if side)


def _diffuse(choice: BackendChoice, pipeline: Any, share: float, **inputs: object) -> Image.Image:
    """An edit runs only a `share` of its schedule, and none at all of a one-step model's."""
    import torch

    def after_step(_pipeline: object, _step: int, _time: object, state: object) -> object:
        stop_if_abandoned()
        return state

    if choice.guidance is not None:
        inputs["guidance_scale"] = choice.guidance
    with running():
        made = pipeline(
            **inputs,
            num_inference_steps=math.ceil(choice.steps / share),
            generator=torch.Generator().manual_seed(0),
            callback_on_step_end=after_step,
        )
    # A pipeline's safety checker puts a black picture in place of one that it objects to.
    if any(getattr(made, "nsfw_content_detected", None) or ()):
        raise ToolError("The model's safety checker withheld the picture.")
    image: Image.Image = made.images[0]
    return image


def _received(choice: BackendChoice, reply: Any) -> Image.Image:
    try:
        return Image.open(io.BytesIO(base64.b64decode(reply.data[0].b64_json))).convert("RGB")
    except (AttributeError, IndexError, TypeError, ValueError, OSError):
        raise BackendError(f"{choice.name} sent no picture in b64_json.") from None
