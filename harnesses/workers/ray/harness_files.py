"""What a harness needs on a node that shares no file system with this machine."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from harnesses.loading.bind import HarnessChoice
from harnesses.loading.source_hash import is_installed
from tasks.spec import Spec


def files_of(choice: HarnessChoice) -> set[Path]:
    """Its source, unless that is an installed package's, and the files that its options name."""
    files = {file for _, harness in choice.bind().nested() for file in harness.files()}
    own = {file for file in files if not is_installed(file)}
    packages = (folder / "__init__.py" for file in own if file.suffix == ".py" for folder in file.parents)
    return own | set(filter(Path.is_file, packages))


def moved(choice: HarnessChoice, there: Callable[[Path], Path]) -> HarnessChoice:
    """The choice as it reads on a node, where `there` says what a path of this machine has become."""

    def renamed(name: str) -> str:
        place, colon, function = name.rpartition(":") if ":" in name else (name, "", "")
        if not place.endswith(".py"):
            return name
        return f"{there((choice.base / Path(place).expanduser()).resolve())}{colon}{function}"

    inner = {prefix.removesuffix(".") for prefix, _ in choice.bind().nested()}
    options = {key: renamed(text) if key in inner else text for key, text in choice.spec.options.items()}
    functions = {name: given.moved(there) for name, given in choice.functions.items()}
    return replace(choice, spec=Spec(renamed(choice.spec.name), options), base=there(choice.base), functions=functions)
