"""`doctor`: try a model's server before a study is spent on it."""

import asyncio
from argparse import Namespace
from contextlib import aclosing

from rich.console import Console

from evaluation.report.terminal import say
from evaluation.summary.units import DOLLARS
from evaluation.words import counted, listed
from harnesses.gateway.call import Tokens
from harnesses.gateway.doctor import examine
from harnesses.gateway.doctor.examination import Examination
from harnesses.gateway.doctor.window import sends_long_prompt
from harnesses.gateway.model import served
from harnesses.gateway.settings import ModelSettings
from tasks.errors import InputError
from tasks.spec import Spec

_MOST_PROBE_TOKENS = 2_000_000
_MARKS = {"ok": ("ok", "green"), "note": ("note", "yellow"), "spoils": ("SPOILS", "bold red")}
_MARK_WIDTH, _NAME_WIDTH = 8, 17
_INDENT = _MARK_WIDTH + _NAME_WIDTH


def run(arguments: Namespace) -> int:
    if not 0 <= arguments.probe_tokens <= _MOST_PROBE_TOKENS:
        raise InputError(f"--probe-tokens must be from 0 to {_MOST_PROBE_TOKENS}, not {arguments.probe_tokens}.")
    settings = ModelSettings.parse(Spec.parse(arguments.model))
    settings.check()
    with served(settings) as reachable:
        return int(asyncio.run(_print_examination(reachable, arguments.probe_tokens)))


async def _print_examination(settings: ModelSettings, probe_tokens: int) -> bool:
    """Whether the server would spoil a run."""
    console, exam, spoilt = Console(), Examination(settings, probe_tokens), []
    say(console, f"Trying {settings.label} with about a dozen small calls. {_cost_of_window(exam)}")
    console.print()
    async with aclosing(exam.model):
        async for name, finding in examine(exam):
            mark, style = _MARKS[finding.level]
            console.print(f"[{style}]{mark:{_MARK_WIDTH}}[/]{name:{_NAME_WIDTH}}", end="")
            say(console, finding.text, indent=_INDENT)
            if finding.remedy:
                say(console, f"-> {finding.remedy}", indent=_INDENT + 3, first=_INDENT)
            if finding.level == "spoils":
                spoilt.append(name)
    console.print()
    if (usage := exam.usage).calls:
        tokens = f", {usage.input_tokens + usage.output_tokens:,} tokens" if exam.counts else ""
        cost = f", {DOLLARS(sum(exam.costs))}" if exam.costs else ""
        say(console, f"Spent: {counted(usage.calls, 'call')}{tokens}{cost}.")
    if spoilt:
        say(console, f"This server would spoil a run. Mend it first: {listed(spoilt)}.")
    else:
        say(console, "Nothing was found that would spoil a run.")
    return bool(spoilt)


def _cost_of_window(exam: Examination) -> str:
    if not sends_long_prompt(exam):
        return ""
    price = exam.settings.price
    cost = f"up to about {DOLLARS(2 * price.cost(Tokens(exam.probe_tokens, 0)))}" if price else "price unknown"
    return (
        f"The window and the cache are tried with a prompt of {exam.probe_tokens:,} tokens, sent twice ({cost}). "
        "--probe-tokens changes its length."
    )
