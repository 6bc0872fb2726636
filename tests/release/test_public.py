"""`public.txt` lists all that programs may rely on. Add a line with each new thing; never change or remove one."""

import argparse
import dataclasses
import inspect
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import harnesses
from harnesses import api, testing, trial
from harnesses.cli import COMMANDS
from harnesses.gateway.registry import PROVIDERS
from harnesses.loading.find import BUILT_IN


def parameters(name, function):
    """One line for each, with its place, so that a new optional one changes no other line."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if not each.name.startswith("_") and each.name != "self":
            where = "keyword" if each.kind is each.KEYWORD_ONLY else place
            yield f"{name}({where}: {each.replace(annotation=each.empty)})"


def python_api():
    given = {name: getattr(harnesses, name) for name in harnesses.__all__}
    yield from given
    yield from parameters("uses_review", harnesses.uses_review)
    for name in ("Image", "Message", "Text", "Tool", "ToolCall", "ToolResult"):
        yield from parameters(name, given[name])
    for owner in (*filter(dataclasses.is_dataclass, given.values()), trial.ModelInfo, trial.Remaining, trial.Urls):
        for member in [*(field.name for field in dataclasses.fields(owner)), *vars(owner)]:
            if not member.startswith("_"):
                value, name = getattr(owner, member, None), f"{owner.__name__}.{member}"
                yield "await " * inspect.iscoroutinefunction(value) + name
                if inspect.isroutine(value):
                    yield from parameters(name, value)


def library():
    for module in (api, testing):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            yield "await " * inspect.iscoroutinefunction(value) + name
            if inspect.isfunction(value):
                yield from parameters(name, value)
    yield from (f"Results.{name}" for name in vars(api.Results) if not name.startswith("_"))
    yield from parameters("Results.frame", api.Results.frame)
    yield from (f"Tried.{field.name}" for field in dataclasses.fields(testing.Tried))


def flags(command, parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(f"{command} {name}", inner)
        elif action.dest != "help":
            for name in action.option_strings or [action.metavar or action.dest.upper()]:
                yield from (f"{command} {name} {choice}".strip() for choice in action.choices or [""])


def command_line():
    for command in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"harnesses.cli.{command}").add_arguments(parser)
        yield from flags(f"gta-harness {command}", parser)
    for name, target in BUILT_IN.items():
        yield f"--harness {name}"
        _, *options = inspect.signature(resolve_name(target)).parameters
        yield from (f"--harness {name},{option}=" for option in options)
    yield from (f"--model {provider}/NAME,{name}=" for provider, entry in PROVIDERS.items() for name in entry.fields)


def test_nothing_public_is_lost_or_added_by_accident():
    pinned = set(Path(__file__).with_name("public.txt").read_text().splitlines())
    present = {*python_api(), *library(), *command_line()}
    assert sorted(pinned - present) == [], "these were promised"
    assert sorted(present - pinned) == [], "add these to public.txt, or make them private"
