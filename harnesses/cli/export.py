"""`export`: a run in a format that other programs read."""

from argparse import Namespace
from importlib import import_module

from evaluation.records.folder import MANIFEST, TRIALS, iter_lines, read_manifest
from evaluation.report import REPORT, SUMMARY
from harnesses.cli.arguments import WRITERS
from harnesses.improve import ledger
from mcp_tools.core.paths import files_inside
from mcp_tools.core.secrets import Secrets, guard_passwords
from mcp_tools.core.writing import drafting
from tasks.errors import InputError

LEDGER = "exported.txt"
"""In the run folder: the hashes of the files that were exported from it, which can therefore be made again."""
SEARCH_WRITER = ("harnesses.improve.bundles", "write_search_bundle")


def run(arguments: Namespace) -> int:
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
