"""`tasks`: list, show, check or download tasks."""

from argparse import ArgumentParser, Namespace

from tasks.errors import InputError

_SUITE = "a bundled suite, gta-atomic or gta-workflow, a GTA folder or zip file, or a task file"


def add_arguments(parser: ArgumentParser) -> None:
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


def run(arguments: Namespace) -> int:
    from harnesses.cli.views import tasks as task_views

    if arguments.action == "download":
        return task_views.download_suite(arguments.suite, arguments.url)
    if not (suite := arguments.suite or arguments.tasks):
        if arguments.action != "list":
            raise InputError(f"Name a suite: gta-harness tasks {arguments.action} SUITE{' ID' * ('id' in arguments)}.")
        return task_views.list_suites()
    if arguments.action == "show":
        return task_views.show_task(suite, arguments.id)
    return task_views.list_tasks(suite) if arguments.action == "list" else task_views.check_suite(suite)
