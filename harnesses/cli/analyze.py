"""`analyze`: the statistics of a run, for scores that were made elsewhere."""

from argparse import ArgumentParser, Namespace
from math import inf
from pathlib import Path

from harnesses.cli.report import add_analysis_arguments
from tasks.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        type=Path,
        metavar="FILE.csv",
        help="a table with the columns task, harness, model and score; or Inspect's logs; or Harbor's job folders",
    )
    parser.add_argument("--json", action="store_true", help="print the summary as JSON")
    parser.add_argument("--max-score", type=float, default=1, metavar="N", help="the top of the scale (default: 1)")
    parser.add_argument("--scorer", metavar="NAME", help="which score of a log to use (default: the first)")
    add_analysis_arguments(parser)
    parser.add_argument("--stop-early", action="store_true", help="use only the tasks that a run stopping early would")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the order of those tasks (default: 0)")
    parser.add_argument("--margin", type=float, metavar="POINTS", help="call harnesses equal that are this close")
    parser.add_argument(
        "--fail-if-worse", type=float, metavar="POINTS", help="exit 3 when a harness loses more than this to --baseline"
    )


def run(arguments: Namespace) -> int:
    from rich.console import Console

    from evaluation.importers.scores import read_scores
    from evaluation.records.manifest import Analysis
    from evaluation.report.terminal import print_summary
    from evaluation.summary.build import summarize
    from evaluation.summary.choices import check_choices

    if not 0 < arguments.max_score < inf:
        raise InputError(f"--max-score must be a number above 0, not {arguments.max_score:g}.")
    analysis = Analysis(**{name: value for name, value in vars(arguments).items() if name in Analysis.model_fields})
    check_choices(analysis)
    trials, notes = read_scores(arguments.paths, arguments.max_score, arguments.scorer)
    summary = summarize(trials, analysis=analysis)
    summary = summary.model_copy(update={"notes": (*notes, *summary.notes)})
    if arguments.json:
        print(summary.model_dump_json(indent=2, ensure_ascii=True))
    else:
        print_summary(summary, Console())
    return summary.exit_status
