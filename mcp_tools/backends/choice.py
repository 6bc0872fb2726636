"""What --vision, --speech and --images choose: `local[/MODEL]` or `openai/MODEL`, then `,key=value` options."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from mcp_tools.core import keys
from mcp_tools.core.errors import SettingsError, Unavailable
from mcp_tools.core.text import comma_separated

_EXTRA = "install the models extra (pip install 'gta-harness[models]')"
_ADDRESS = ("base_url", "key_env")


class BackendChoice(BaseModel, frozen=True, str_min_length=1, allow_inf_nan=False):
    name: str
    """The backend's label: its model and every option that changes results, but not its address."""
    local: bool
    model: str
    base_url: str | None = Field(None, pattern=r"^https?://\S+$", description="a URL such as http://localhost:11434/v1")
    key_env: str | None = Field(None, pattern=r"^[A-Za-z_]\w*$", description="the name of the variable with the key")
    steps: int = Field(25, ge=1, le=999, description="a whole number from 1 to 999")
    guidance: float | None = Field(None, ge=0, description="a number")
    size: str | None = Field(None, pattern=r"^[1-9]\d+x[1-9]\d+$", description="WIDTHxHEIGHT")
    quality: str | None = Field(None, description="a level such as low")
    detector: str | None = Field(None, description="a local model's name")


def local_name(model: str) -> str:
    folder = Path(model).expanduser()
    return f"local/{folder.resolve().name if folder.is_dir() else model}"


def choose(
    flag: str, text: str | None, *, default: str = "", local: Collection[str] = (), openai: Collection[str] = ()
) -> BackendChoice:
    """Read a flag's value. `default` is the local model, and `local` and `openai` are each provider's own options."""
    if text is None and not has_models_extra():
        raise Unavailable(f"It needs a model: {_EXTRA}, or pass {flag} openai/MODEL.")
    name, *pairs = comma_separated(text or "local")
    provider, _, model = name.partition("/")
    if provider == "local":
        model = model or default
    if provider not in ("local", "openai") or not model:
        raise SettingsError(f"{flag} does not name a model. Write local/MODEL or openai/MODEL.")
    given = {key.strip().replace("-", "_"): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)}
    known = local if provider == "local" else (*_ADDRESS, *openai)
    # No message repeats what the user wrote, since any of it may be a key.
    if given.keys() - known:
        raise SettingsError(f"{flag} {provider} has no such option. Its options: {', '.join(known) or 'none'}.")
    shown = sorted(f"{key}={value}" for key, value in given.items() if key not in (*_ADDRESS, "detector"))
    label = ",".join([local_name(model) if provider == "local" else name, *shown])
    # Another server never gets OpenAI's key unasked.
    key_env = None if provider == "local" or "base_url" in given else "OPENAI_API_KEY"
    fixed = {"name": label, "local": provider == "local", "model": model, "key_env": key_env}
    try:
        choice = BackendChoice.model_validate(fixed | given)
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        wanted = BackendChoice.model_fields[key].description
        raise SettingsError(f"{flag} {provider}: {key}= must be {wanted}.") from None
    if (choice.local or choice.detector) and not has_models_extra():
        raise SettingsError(f"{flag} names a local model: {_EXTRA}.")
    if choice.key_env and not keys.key(choice.key_env):
        variable = "the variable that key_env= names" if "key_env" in given else choice.key_env
        raise SettingsError(f"{flag} {name} needs a key: set {variable}.")
    return choice


def has_models_extra() -> bool:
    return all(find_spec(module) for module in ("torch", "transformers"))
