"""The names that the manual gives in its tables and sentences, and that no example of it runs, exist."""

import builtins
import dataclasses
import re

import pytest

import harnesses
from harnesses import api, testing
from harnesses.cli import main
from tests.support.manual import PAGES, ROOT, text

MANUAL = "\n".join(map(text, PAGES))
OF_OTHER_PROGRAMS = {"--constraint", "--disable-usage-stats", "--enable-auto-tool-choice", "--tool-call-parser"}


def help_of(capsys, *command):
    """With that of each subcommand."""
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    shown = capsys.readouterr().out
    return shown + "".join(
        help_of(capsys, *command, inner) for inner in re.findall(r"^    (\w+)(?: |$)", shown.partition("\n\n")[2], re.M)
    )


def test_every_flag_is_one_of_a_command(capsys):
    benchmarks = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/benchmarks/**/*.py"))
    offered = set(re.findall(r"--[\w-]+", help_of(capsys) + benchmarks))
    assert set(re.findall(r"`(--[\w-]+)", MANUAL)) - offered <= OF_OTHER_PROGRAMS


def test_every_member_of_the_trial_is_there():
    members = {*dir(harnesses.Trial), *(field.name for field in dataclasses.fields(harnesses.Trial))}
    assert set(re.findall(r"\btrial\.(\w+)", MANUAL)) - members == set()


def test_every_function_and_class_can_be_imported():
    pages = text("docs/harnesses.md") + text("docs/python.md")
    named = re.findall(r"`(?:await |harnesses\.api\.)?([a-z_]+(?=\()|[A-Z][a-z]\w+)", pages)
    exported = {name for module in (harnesses, api, testing) for name in module.__all__}
    assert set(named) - exported <= {"Path", "frame", *dir(builtins)}
    assert set(re.findall(r"\bMessage\.(\w+)", MANUAL)) <= set(dir(harnesses.Message))
