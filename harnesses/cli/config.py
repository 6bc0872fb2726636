"""`--config`: a YAML file that says what the flags of `compare` say."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from pathlib import Path

from harnesses.cli.compare import add_arguments
from tasks.data_files import read_data
from tasks.errors import InputError, suggest
from tasks.spec import Spec

_PLURALS = {"harnesses": "harness", "models": "model"}
_YES, _NO = ("true", "yes", "on"), ("false", "no", "off")


def apply_config(arguments: Namespace) -> set[str]:
    """Fill in what no flag gave, and return the names of those settings."""
    path = Path(arguments.config).expanduser()
    data = read_data(path)
    if not isinstance(data, dict):
        raise InputError(f"{path} must map settings to values, as in `tasks: starter`.")
    parser = ArgumentParser(add_help=False, exit_on_error=False)
    add_arguments(parser)
    actions = {action.dest: action for action in parser._actions if action.dest != "config"}
    seen, filled = set[str](), set[str]()
    for key, value in data.items():
        name = _PLURALS.get(str(key), str(key).replace("-", "_"))
        if name not in actions:
            raise InputError(f"{path}: there is no setting {key}. {suggest(str(key), map(_dashed, actions))}")
        if name in seen:
            raise InputError(f"{path}: {_dashed(name)} is given twice.")
        seen.add(name)
        try:
            parsed = getattr(parser.parse_args(_words(actions[name], value)), name)
        except (ArgumentError, InputError) as error:
            raise InputError(f"{path}: {key}: {getattr(error, 'message', error)}") from None
        if getattr(arguments, name) is None and parsed is not None:
            setattr(arguments, name, parsed)
            filled.add(name)
    return filled


def _dashed(name: str) -> str:
    return name.replace("_", "-")


def _words(action: Action, value: object) -> list[str]:
    """The setting as it would stand on the command line."""
    flag = action.option_strings[0]
    values = [_text(item) for item in (value if isinstance(value, list) else [value]) if item is not None]
    if action.dest == "only" and values:
        values = [",".join(values)]
    if len(values) > 1 and action.dest not in ("harness", "model", "mcp_server", "without_tool"):
        raise InputError("expected one value, not a list.")
    if action.nargs == 0 and values:
        if values[0].lower() not in _YES + _NO:
            raise InputError(f"expected true or false, not {values[0]!r}.")
        return [flag] if values[0].lower() in _YES else []
    return [f"{flag}={text}" for text in values]


def _text(value: object) -> str:
    if isinstance(value, list):
        raise InputError("a list cannot stand inside a list.")
    if not isinstance(value, dict):
        return str(value).lower() if isinstance(value, bool) else str(value)
    if "name" not in value:
        raise InputError("a mapping needs a name, as in {name: react, protocol: text}.")
    options = _options(value)
    return str(Spec(options.pop("name"), options))


def _options(mapping: dict[object, object]) -> dict[str, str]:
    """`inner: {name: react, protocol: text}` is `inner=react,inner.protocol=text`."""
    options: dict[str, str] = {}
    for key, value in mapping.items():
        if isinstance(value, dict):
            options |= {f"{key}.{name}".removesuffix(".name"): text for name, text in _options(value).items()}
        else:
            options[str(key)] = ",".join(map(_text, value)) if isinstance(value, list) else _text(value)
    return options
