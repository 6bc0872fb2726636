"""`export`: a run in a format that other programs read."""

from argparse import ArgumentParser, Namespace
from importlib import import_module
from pathlib import Path

from mcp_tools.core.paths import files_inside
from mcp_tools.core.writing import drafting
from tasks.errors import InputError

LEDGER = "exported.txt"
"""In the run folder: the hashes of the files that were exported from it, which can therefore be made again."""
WRITERS = {
    "atif": ("evaluation.exporters.atif", "write_atif"),
    "eval-pack": ("evaluation.exporters.eval_pack", "write_eval_pack"),
    "csv": ("evaluation.exporters.table", "write_csv"),
    "bundle": ("harnesses.storage.bundling", "write_bundle"),
    "paper": ("evaluation.exporters.paper", "write_paper"),
}
SEARCH_WRITER = ("harnesses.improve.bundles", "write_search_bundle")


def add_arguments(parser: ArgumentParser) -> None:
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


def run(arguments: Namespace) -> int:
    from evaluation.records.folder import MANIFEST, TRIALS, iter_lines, read_manifest
    from evaluation.report import REPORT, SUMMARY
    from harnesses.gateway.secrets import Secrets, guard_passwords
    from harnesses.improve import ledger

    folder, out = arguments.folder, arguments.out
    is_search = arguments.format == "bundle" and (folder / ledger.LEDGER).is_file()
    run_folder = folder / ledger.SEARCH if is_search else folder
    manifest = read_manifest(run_folder)
    if not any(iter_lines(run_folder)):
        raise InputError(f"{folder} has no finished trial to export.")
    if out.resolve() in {
        (folder / name).resolve() for name in (".", MANIFEST, TRIALS, SUMMARY, REPORT, LEDGER, "trials")
    }:
        raise InputError(f"--out {out} would write over the run itself: choose another path.")
    module, writer = SEARCH_WRITER if is_search else WRITERS[arguments.format]
    options = {"tasks": arguments.tasks} if arguments.format == "bundle" else {}
    # A run that an earlier version made may hold its passwords.
    guard_passwords([manifest.flags, *(entry.options for entry in manifest.harnesses.values())])
    try:
        with drafting(out, folder / LEDGER) as draft:
            getattr(import_module(module), writer)(folder, draft, **options)
            if arguments.format != "bundle":
                Secrets().hide_in_files([draft] if draft.is_file() else files_inside(draft))
    except FileExistsError as error:
        raise InputError(
            f"{error.filename} exists, and is not an unchanged export of {folder}: delete it, or choose another --out."
        ) from None
    except OSError as error:
        raise InputError(f"Cannot write {error.filename or out}: {error.strerror}. Choose another --out.") from None
    print(f"Wrote {out}")
    return 0
