"""A folder of `ID/final.txt` and `ID/files/`."""

from pathlib import Path

from evaluation.importers.result import ImportedResults, Result
from mcp_tools.core.paths import is_inside
from tasks.data_files import read_text
from tasks.errors import InputError
from tasks.suite import files_under


def is_result_folder(folder: Path) -> bool:
    return any(map(_holds_a_result, folder.iterdir()))


def read_result_folder(folder: Path) -> ImportedResults:
    return ImportedResults(
        "result folders", {each.name: _result(each) for each in sorted(folder.iterdir()) if _holds_a_result(each)}
    )


def _holds_a_result(folder: Path) -> bool:
    return (folder / "final.txt").is_file() or (folder / "files").is_dir()


def _result(folder: Path) -> Result:
    final, files = folder / "final.txt", folder / "files"
    made = files_under(files) if files.is_dir() else []
    for file in [final, *made]:
        # It would be sent to the judge, whatever it is.
        if not is_inside(file, folder):
            raise InputError(f"{file} is a link out of its folder: remove it, or put the file itself there.")
    answer = read_text(final).strip() if final.is_file() else ""
    signs = {
        "no final.txt, so the answer is empty": not final.is_file(),
        "files outside files/, which are not scored": set(files_under(folder)) - {final, *made},
    }
    doubts = tuple(doubt for doubt, seen in signs.items() if seen)
    return Result(answer, {file.relative_to(files).as_posix(): file for file in made}, doubts=doubts)
