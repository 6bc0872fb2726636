"""From a model's name to a GGUF file on this machine: found, downloaded, or converted once and cached."""

from __future__ import annotations

import glob
import hashlib
import re
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from rich.console import Console
from rich.progress import track

from harnesses.gateway.providers.local.convert import convert, read_config
from mcp_tools.core.hashes import hash_of
from tasks.errors import InputError, suggest

CONVERSIONS = ("Q4_0", "Q8_0", "F16")
CONVERTER_VERSION = 1
"""Raise it when the same weights would convert to another file, so that cached ones are made again."""
SOURCE_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.*", "model*.safetensors")
PREFERRED_GGUF = ("Q4_K_M", "Q4_0", "Q8_0")
SUFFIX = re.compile(r"(-\d{5}-of-\d{5})?\.gguf$")

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


def find_gguf(name: str, file: str | None = None, quant: str | None = None) -> Path:
    """`name` is a GGUF file, a folder or a Hugging Face repository."""
    path = Path(name).expanduser()
    if path.is_file():
        if file or quant:
            raise InputError(f"local/{name} is one file, which is run as it is. Remove file= and quant=.")
        return path
    if not path.is_dir() and (name.endswith(".gguf") or not re.fullmatch(r"\w[\w.-]*/[\w.-]+", name)):
        raise InputError(f"local/{name}: there is no such file or folder. A repository is named local/OWNER/NAME.")
    source = Folder(path) if path.is_dir() else Repository(name)
    if file or any(found.endswith(".gguf") for found in source.files):
        shards = choose_gguf(name, source.files, file or quant)
        return source.fetch(shards) / shards[0]
    return _from_safetensors(name, source, (quant or CONVERSIONS[0]).upper())


def weights_hash(gguf: Path) -> str:
    """The file's SHA-256. For a model in shards, that of their bytes in order."""
    stem, in_shards = re.subn(r"-\d{5}(?=-of-\d{5}\.gguf$)", "-?????", glob.escape(gguf.name))
    digest = hashlib.sha256()
    for shard in sorted(gguf.parent.glob(stem)) if in_shards else [gguf]:
        with shard.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    return digest.hexdigest()


def _from_safetensors(name: str, source: Folder | Repository, quantization: str) -> Path:
    if quantization not in CONVERSIONS:
        raise InputError(f"local/{name} cannot be converted to {quantization}. {suggest(quantization, CONVERSIONS)}")
    sources = [file for file in source.files if any(fnmatch(file, pattern) for pattern in SOURCE_FILES)]
    try:
        for needed in ("config.json", "tokenizer.json", "model*.safetensors"):
            if not any(fnmatch(file, needed) for file in sources):
                raise InputError(f"it has neither a GGUF file nor {needed}")
        # Refused before gigabytes are downloaded.
        read_config(source.fetch(["config.json"]) / "config.json")
        return _converted(name, source.fetch(sources), sources, quantization)
    except DownloadError:
        raise
    except InputError as error:
        raise InputError(f"local/{name}: {error}. Name a GGUF file or a GGUF repository instead.") from error
    except (ValueError, LookupError) as error:
        raise InputError(f"local/{name}: its files are damaged or incomplete ({error!r}). Fetch them again.") from error
    except OSError as error:
        raise InputError(f"local/{name} could not be converted: {error}.") from error


def choose_gguf(name: str, files: Iterable[str], choice: str | None) -> list[str]:
    """The files of one model, which may be in shards. `choice` is the end of its name."""
    models: dict[str, list[str]] = {}
    for file in sorted(files):
        if file.endswith(".gguf") and "mmproj" not in file.lower():
            models.setdefault(SUFFIX.sub("", file), []).append(file)
    if len(models) == 1 and choice is None:
        return next(iter(models.values()))
    for wanted in [choice] if choice else PREFERRED_GGUF:
        ending = re.compile(rf"(^|[-._/]){re.escape(SUFFIX.sub('', wanted))}$", re.IGNORECASE)
        if len(matches := [model for model in models if ending.search(model)]) == 1:
            return models[matches[0]]
    problem = f"has no single GGUF file that matches {choice}" if choice else "has no GGUF file that is a clear choice"
    raise InputError(f"local/{name} {problem}. Name one with file=. {suggest('', (m[0] for m in models.values()))}")


class DownloadError(InputError):
    pass


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.files = sorted(file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())

    def fetch(self, files: list[str]) -> Path:
        return self.path


class Repository:
    """A Hugging Face repository. The hub is not asked while its cache holds the listing and the files."""

    def __init__(self, name: str) -> None:
        from huggingface_hub import HfApi, get_cached_repo_tree
        from huggingface_hub.errors import CachedRepoTreeNotFoundError

        self.name = name
        try:
            self.files, self._listed_in_cache = sorted(file.path for file in get_cached_repo_tree(name)), True
        except CachedRepoTreeNotFoundError:
            try:
                self.files, self._listed_in_cache = sorted(HfApi().list_repo_files(name)), False
            except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
                if not (folder := self._cached([])):
                    raise self._failure(error) from error
                self.files, self._listed_in_cache = Folder(folder).files, True

    def fetch(self, files: list[str]) -> Path:
        from huggingface_hub import snapshot_download

        patterns = list(map(glob.escape, files))
        if self._listed_in_cache and (folder := self._cached(patterns)):
            return folder
        try:
            return Path(snapshot_download(self.name, allow_patterns=patterns))
        except Exception as error:
            raise self._failure(error) from error

    def _cached(self, patterns: list[str]) -> Path | None:
        from huggingface_hub import snapshot_download

        try:
            return Path(snapshot_download(self.name, allow_patterns=patterns, local_files_only=True))
        except OSError:
            return None

    def _failure(self, error: Exception) -> DownloadError:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        return DownloadError(
            f"local/{self.name} could not be downloaded from Hugging Face: {cause}. "
            "Check the name and the connection; a gated model needs HF_TOKEN."
        )


def _converted(name: str, folder: Path, files: list[str], quantization: str) -> Path:
    identity = [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns)
        for path in ((folder / file).resolve() for file in files)
    ]
    digest = hash_of(repr((CONVERTER_VERSION, identity)))[:12]
    target = user_cache_path("gta-harness") / "models" / f"{Path(name).name or 'model'}-{digest}-{quantization}.gguf"
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            console.print(f"Converting {name} to {quantization}, once, into {target.parent}")
            # One name is enough under the lock, and a killed conversion's remains are overwritten by the next.
            partial = target.with_suffix(".partial")
            try:
                convert(
                    folder,
                    partial,
                    quantization,
                    lambda tensors: track(tensors, "Converting", console=console, transient=True),
                )
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    return target
