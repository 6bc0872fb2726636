"""Results that were made elsewhere, in any of the three layouts that GTA knows."""

from collections.abc import Sequence
from pathlib import Path

from evaluation.importers.eval_pack import read_eval_pack
from evaluation.importers.folders import is_result_folder, read_result_folder
from evaluation.importers.opencompass import read_predictions
from evaluation.importers.result import ImportedResults, Result
from tasks.data_files import read_data
from tasks.errors import InputError
from tasks.fields import explain
from tasks.task import Task

__all__ = ["ImportedResults", "Result", "read_results"]


def read_results(path: Path, suite: Sequence[Task]) -> ImportedResults:
    """`suite` is all of the tasks in their order, since OpenCompass numbers them by it."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_dir() and is_result_folder(path):
        return read_result_folder(path)
    data = read_data(path) if path.suffix.lower() == ".json" and path.is_file() else None
    try:
        if isinstance(data, dict) and isinstance(data.get("tasks"), list):
            return read_eval_pack(path, data, suite)
        if isinstance(data, dict) and any(isinstance(entry, dict) and "prediction" in entry for entry in data.values()):
            return read_predictions(data, suite)
    except ValueError as error:
        raise InputError(f"{path}: {explain(error)}") from None
    raise InputError(
        f"{path} is not a run folder, a folder of ID/final.txt, an eval-pack or a file of OpenCompass predictions."
    )
