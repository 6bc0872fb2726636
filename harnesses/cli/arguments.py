"""The arguments of each command, added by the function of its name, which imports only its own settings."""

from argparse import ArgumentParser
from pathlib import Path

from mcp_tools.core.flags import add_flags
from mcp_tools.core.settings import CATEGORIES, ToolSettings
from mcp_tools.server.cli import add_serve_arguments

WRITERS = {
    "atif": ("evaluation.exporters.atif", "write_atif"),
    "eval-pack": ("evaluation.exporters.eval_pack", "write_eval_pack"),
    "csv": ("evaluation.exporters.table", "write_csv"),
    "bundle": ("harnesses.storage.bundling", "write_bundle"),
    "paper": ("evaluation.exporters.paper", "write_paper"),
}
"""The module and the function that write each format of `export`."""
_SUITE = "a bundled suite, gta-atomic or gta-workflow, a GTA folder or zip file, or a task file"


def compare(parser: ArgumentParser) -> None:
    from harnesses.study.config import StudyConfig

    parser.usage = "%(prog)s [--tasks T] [--harness H ...] [--model M ...] [FLAG ...]"
    parser.description = (
        "Run harnesses on the same tasks, models, tools and budget. With no flags, it runs react and langgraph on the "
        "starter suite, with a small local model and no key. Harnesses, models and suites take options as "
        "NAME,key=value."
    )
    parser.epilog = "Example: %(prog)s --harness react my_agent.py:run --model openai/gpt-6.2-sol --out runs/first"
    add_flags(parser, StudyConfig)
    _add_watch(parser)


def score(parser: ArgumentParser) -> None:
    from harnesses.study.config import ScoreConfig

    parser.epilog = "A run's tasks and rules are its own, unless you name others."
    add_flags(parser, ScoreConfig)


def report(parser: ArgumentParser) -> None:
    from evaluation.records.conditions import Reporting

    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="a run folder, or several to compare")
    parser.add_argument("--out", type=Path, metavar="DIR", help="where several are joined (default: under runs/)")
    parser.add_argument("--tasks", metavar="T", help="the run's tasks, to show their expected answers")
    parser.add_argument(
        "--all-previews", action="store_true", help="read and draw every Office file and PDF, however long it takes"
    )
    _add_watch(parser)
    add_flags(parser, Reporting)


def why(parser: ArgumentParser) -> None:
    from harnesses.study.fork_config import ForkConfig

    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="a run folder, or a bundle")
    add("--harness", metavar="LABEL", help="the harness to explain (default: each)")
    add("--against", metavar="LABEL", help="the harness that it lost to (default: the best other one)")
    add("--model", metavar="LABEL", help="default: each")
    add("--pattern", action="append", default=[], metavar="FILE.py:NAME", help="a pattern of your own; may be repeated")
    add("--json", action="store_true", help="print JSON")
    add("--fork", action="store_true", help="find each unsolved trial's decisive step by rollouts; it calls the model")
    add_flags(parser, ForkConfig)


def improve(parser: ArgumentParser) -> None:
    from harnesses.improve.config import ImproveConfig

    parser.usage = "%(prog)s --tasks T --harness H --model M [--tune KEY ...] [FLAG ...]"
    parser.epilog = "Example: %(prog)s --tasks mine.csv --harness react --model openai/gpt-6.2-sol --out runs/tuned"
    add_flags(parser, ImproveConfig)


def diff(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    parser.add_argument("task", metavar="TASK", help="a task's id")
    parser.add_argument("labels", nargs=2, metavar="LABEL", help="a harness's label")
    parser.add_argument(
        "--model", action="append", metavar="M", help="a model's label, or twice, one for each (default: the first)"
    )
    parser.add_argument(
        "--repeat", action="append", type=int, metavar="N", help="from 0, or twice, one for each (default: the first)"
    )


def analyze(parser: ArgumentParser) -> None:
    from evaluation.records.conditions import Analysis

    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="FILE.csv",
        help="a table of task, harness, model and score; Inspect's logs; Harbor's jobs; a bundle; or run folders",
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--max-score", type=float, default=1, metavar="N", help="the top of the scale (default: 1)")
    parser.add_argument("--scorer", metavar="NAME", help="which score of a log to use (default: its headline)")
    add_flags(parser, Analysis)


def doctor(parser: ArgumentParser) -> None:
    parser.epilog = "The exit status is 1 when the server would spoil a run."
    parser.add_argument("--model", required=True, metavar="M", help="as for compare, with the same options")
    parser.add_argument(
        "--probe-tokens",
        type=int,
        default=10_000,
        metavar="N",
        help="the length of the prompt that tests the window (default: 10000; 0 leaves it out)",
    )


def compile(parser: ArgumentParser) -> None:
    parser.epilog = "It needs Linux and a C++ compiler. Without them, local models still run, more slowly."


def audit(parser: ArgumentParser) -> None:
    from harnesses.study.config import AuditConfig

    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_flags(parser, AuditConfig)


def tasks(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    listing = actions.add_parser("list", help="the tasks of a suite; without one, the suites")
    show = actions.add_parser("show", help="one task in full, with its answer or checkpoints")
    check = actions.add_parser("check", help="find missing files, bad trees and answers that fail their whitelist")
    for action in (listing, show, check):
        action.add_argument("suite", nargs="?", metavar="SUITE", help=_SUITE)
        action.add_argument("--tasks", metavar="SUITE", help="the same, as the other commands take it")
    show.add_argument("id", metavar="ID")
    download = actions.add_parser("download", help="fetch one of GTA's releases into the cache")
    download.add_argument("suite", choices=["gta-atomic", "gta-workflow"])
    download.add_argument("--url", help="a mirror of the archive")


def tools(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    listing = actions.add_parser("list", help="show each tool's backend, or why it is unavailable")
    listing.add_argument("--category", choices=CATEGORIES, help="list only this category")
    listing.add_argument("--json", action="store_true", help="as JSON, with descriptions and schemas")
    add_flags(listing, ToolSettings)

    call = actions.add_parser("call", help="run one tool", epilog="Example: tools call Calculator expression=6*7")
    call.add_argument("tool", metavar="TOOL")
    values = call.add_argument("values", nargs="+", default=[], metavar="NAME=VALUE", help="or one JSON object")
    values.required = False  # With nargs="*", argparse would refuse values that come after a flag.
    call.add_argument("--workspace", default=".", metavar="DIR", help="where its files are (default: this folder)")
    add_flags(call, ToolSettings)

    add_serve_arguments(actions.add_parser("serve", help="serve the tools to any MCP client"))


def export(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="a run folder, or for a bundle the folder of `improve`"
    )
    parser.add_argument(
        "--format",
        required=True,
        choices=WRITERS,
        help="bundle: a zip file that `reproduce` runs again; paper: a folder of tables, charts and harness cards; "
        "atif: a Harbor trajectory for each trial; eval-pack: for GTA's own scorer; csv: a row for each trial",
    )
    parser.add_argument("--out", required=True, type=Path, metavar="PATH", help="the file or folder to write")
    parser.add_argument("--tasks", metavar="T", help="for a bundle: the run's tasks, if they have moved")


def reproduce(parser: ArgumentParser) -> None:
    parser.epilog = "The bundle's code runs confined: it cannot reach your files, your keys or the network."
    add = parser.add_argument
    add("bundle", type=Path, metavar="BUNDLE", help="a file from `export --format bundle`")
    add("--out", required=True, type=Path, metavar="DIR", help="a new run folder")
    add("--tasks", metavar="T", help="where GTA's tasks are, if `tasks download` has not fetched them")
    add("--mcp-server", action="append", metavar="SERVER", help="as the run was given it; needs --sandbox none")
    add("--sandbox", choices=("auto", "none"), default="auto", help="none runs the bundle's code with your own access")


def _add_watch(parser: ArgumentParser) -> None:
    said = "serve the report on loopback, and renew it as the run goes on (default: any free port)"
    group = parser.add_argument_group("following a run")
    group.add_argument("--watch", nargs="?", type=int, const=0, metavar="PORT", help=said)
