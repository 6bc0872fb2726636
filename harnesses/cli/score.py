"""`score`: score a run again, or results from elsewhere."""

from argparse import ArgumentParser, Namespace
from functools import partial

from harnesses.cli.flags import add_scoring_arguments, settings_of
from harnesses.cli.report import add_analysis_arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--tasks", required=True, metavar="T", help="the suite that the results are for")
    parser.add_argument(
        "--from",
        dest="from_",
        required=True,
        nargs="+",
        action="extend",
        metavar="PATH",
        help="run folders, OpenCompass predictions, eval-packs, or folders of ID/final.txt and ID/files/; "
        "PATH,as=LABEL,model=NAME names one",
    )
    parser.add_argument("--out", required=True, metavar="DIR", help="the run folder to write or add to")
    parser.add_argument("--only", metavar="ID,ID", help="only these tasks")
    parser.add_argument("--limit", metavar="N", help="only the first N tasks")
    add_analysis_arguments(parser)
    add_scoring_arguments(parser)


def run(arguments: Namespace) -> int:
    from harnesses.cli.views.results import show_run
    from harnesses.runner.rescore import run_rescoring
    from harnesses.study.config import ScoreConfig

    return show_run(partial(run_rescoring, ScoreConfig.of(settings_of(arguments))), rescored=True)
