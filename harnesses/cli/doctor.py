"""`doctor`: try a model's server before a study is spent on it."""

from argparse import ArgumentParser, Namespace

from tasks.errors import InputError

_MOST_PROBE_TOKENS = 2_000_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 when the server would spoil a run."
    parser.add_argument("--model", required=True, metavar="M", help="as for compare, with the same options")
    parser.add_argument(
        "--probe-tokens",
        type=int,
        default=10_000,
        metavar="N",
        help="the length of the prompt that tests the window (default: 10000; 0 leaves it out)",
    )


def run(arguments: Namespace) -> int:
    import asyncio

    from harnesses.cli.views.doctor import print_examination
    from harnesses.gateway.model import served
    from harnesses.gateway.settings import ModelSettings
    from tasks.spec import Spec

    if not 0 <= arguments.probe_tokens <= _MOST_PROBE_TOKENS:
        raise InputError(f"--probe-tokens must be from 0 to {_MOST_PROBE_TOKENS}, not {arguments.probe_tokens}.")
    settings = ModelSettings.parse(Spec.parse(arguments.model))
    settings.check()
    with served(settings) as reachable:
        spoilt = asyncio.run(print_examination(reachable, arguments.probe_tokens))
    return int(spoilt)
