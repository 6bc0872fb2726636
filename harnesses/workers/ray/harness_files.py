"""What a harness needs on a node that shares no file system with this machine."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from harnesses.loading.bind import BoundHarness, HarnessChoice, bind
from harnesses.loading.find import BUILT_IN
from harnesses.loading.source_hash import source_files
from tasks.spec import Spec


def files_of(choice: HarnessChoice) -> set[Path]:
    """Its source, unless that is an installed package's, and the files that its options name."""
    files = set()
    for _, harness in _nested(bind(choice.spec, choice.base)):
        files |= {value for value in harness.options.values() if isinstance(value, Path) and value.is_file()}
        for source in () if harness.name in BUILT_IN else source_files(harness.function):
            if not any(part.endswith("-packages") for part in source.parts):
                files |= {source, *filter(Path.is_file, (folder / "__init__.py" for folder in source.parents))}
    return files


def moved(choice: HarnessChoice, there: Callable[[Path], Path]) -> HarnessChoice:
    """The choice as it reads on a node, where `there` says what a path of this machine has become."""

    def renamed(name: str) -> str:
        place, colon, function = name.rpartition(":") if ":" in name else (name, "", "")
        if not place.endswith(".py"):
            return name
        return f"{there((choice.base / Path(place).expanduser()).resolve())}{colon}{function}"

    inner = {option for option, _ in _nested(bind(choice.spec, choice.base))}
    options = {key: renamed(text) if key in inner else text for key, text in choice.spec.options.items()}
    return replace(choice, spec=Spec(renamed(choice.spec.name), options), base=there(choice.base))


def _nested(harness: BoundHarness, option: str = "") -> Iterator[tuple[str, BoundHarness]]:
    """A harness and those that it wraps, each with the option that names it."""
    yield option, harness
    for key, value in harness.options.items():
        if isinstance(value, BoundHarness):
            yield from _nested(value, f"{option}.{key}".lstrip("."))
