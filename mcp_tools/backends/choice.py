"""What --vision, --speech and --images choose: `local[/MODEL]` or `openai/MODEL`, then `,key=value` options."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from mcp_tools.core import keys
from mcp_tools.core.errors import SettingsError, Unavailable

_EXTRA = "install the models extra (pip install 'gta-harness[models]')"
_FORMS = {
    "base_url": (r"https?://\S+", "a URL such as http://localhost:11434/v1"),
    "key_env": (r"[A-Za-z_]\w*", "the name of the variable that holds the key"),
    "steps": (r"[1-9]\d{0,2}", "a whole number from 1 to 999"),
    "guidance": (r"\d+(\.\d+)?", "a number"),
    "size": (r"[1-9]\d+x[1-9]\d+", "WIDTHxHEIGHT"),
}
_ADDRESS = ("base_url", "key_env")


@dataclass(frozen=True)
class Choice:
    local: bool
    model: str
    options: Mapping[str, str]

    @property
    def name(self) -> str:
        """With every option that changes results, and no address."""
        options = sorted(f"{key}={value}" for key, value in self.options.items() if key not in (*_ADDRESS, "detector"))
        return ",".join([local_name(self.model) if self.local else f"openai/{self.model}", *options])

    @property
    def key_env(self) -> str | None:
        """Another server never gets OpenAI's key unasked."""
        return self.options.get("key_env") or (None if "base_url" in self.options else "OPENAI_API_KEY")


def local_name(model: str) -> str:
    folder = Path(model).expanduser()
    return f"local/{folder.resolve().name if folder.is_dir() else model}"


def choose(
    flag: str, text: str | None, *, default: str = "", local: Collection[str] = (), openai: Collection[str] = ()
) -> Choice:
    """Read a flag's value. `default` is the local model, and `local` and `openai` are each provider's own options."""
    if text is None and not has_models_extra():
        raise Unavailable(f"It needs a model: {_EXTRA}, or pass {flag} openai/MODEL.")
    name, *pairs = (part.replace("\0", ",").strip() for part in (text or "local").replace(",,", "\0").split(","))
    provider, _, model = name.partition("/")
    if provider == "local":
        model = model or default
    if provider not in ("local", "openai") or not model:
        raise SettingsError(f"{flag} is {name!r}. Write local/MODEL or openai/MODEL.")
    known = local if provider == "local" else (*_ADDRESS, *openai)
    choice = Choice(provider == "local", model, dict(_option(f"{flag} {provider}", pair, known) for pair in pairs))
    if (choice.local or "detector" in choice.options) and not has_models_extra():
        raise SettingsError(f"{flag} names a local model: {_EXTRA}.")
    if not choice.local and choice.key_env and not keys.key(choice.key_env):
        # A key_env= that names no variable may be the key itself.
        variable = "the variable that key_env= names" if "key_env" in choice.options else choice.key_env
        raise SettingsError(f"{flag} {name} needs a key: set {variable}.")
    return choice


def has_models_extra() -> bool:
    return all(find_spec(module) for module in ("torch", "transformers"))


def _option(owner: str, pair: str, known: Collection[str]) -> tuple[str, str]:
    key, _, value = (part.strip() for part in pair.partition("="))
    key = key.replace("-", "_")
    if key not in known:
        raise SettingsError(f"{owner} has no option {key!r}. Its options: {', '.join(known) or 'none'}.")
    pattern, form = _FORMS.get(key, (r".+", "given a value"))
    if not re.fullmatch(pattern, value):
        raise SettingsError(f"{owner}: {key}= must be {form}.")
    return key, value
