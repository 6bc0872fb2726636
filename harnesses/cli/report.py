"""`report`: rebuild a run's summary and report."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tasks.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder")
    add_analysis_arguments(parser)


def add_analysis_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--baseline", metavar="LABEL", help="compare each harness with this one, not every pair")
    parser.add_argument(
        "--count-similarity", action="store_true", help="also count the tasks that are scored by likeness"
    )


def run(arguments: Namespace) -> int:
    from rich.console import Console

    from evaluation.records.folder import read_manifest
    from evaluation.report import REPORT, write_report
    from evaluation.report.terminal import print_summary

    chosen = read_manifest(arguments.folder).analysis
    given = {"baseline": arguments.baseline, "count_similarity": arguments.count_similarity}
    analysis = chosen.model_copy(update={name: value for name, value in given.items() if value})
    try:
        summary = write_report(arguments.folder, analysis)
    except OSError as error:
        raise InputError(f"Cannot write the report in {arguments.folder}: {error.strerror}.") from None
    print_summary(summary, Console())
    print(f"\nReport: {arguments.folder / REPORT}")
    return summary.exit_status
