"""`check: {run: COMMAND}`: a confined command on a copy of the workspace."""

import shutil
import stat
import tempfile
from pathlib import Path, PurePosixPath

from evaluation.scoring.work import Work
from mcp_tools.core.errors import ToolError
from mcp_tools.sandbox.runner import run_command
from tasks.check import Check
from tasks.task import Task

_SHOWN_CHARS = 1000


def command_fault(check: Check, task: Task, work: Work) -> str | None:
    """It ends with the command's last output, which may show what was expected."""
    assert check.run
    with tempfile.TemporaryDirectory(prefix="gta-check-", ignore_cleanup_errors=True) as scratch:
        copy = Path(scratch).resolve()
        if work.workspace.is_dir():
            shutil.copytree(work.workspace, copy, copy_function=_copy, dirs_exist_ok=True)
        for file in task.files:
            if any(map(PurePosixPath(file.path).match, check.restore)):
                try:
                    _copy(file.source, copy / file.path, mode=0o755)
                except (IsADirectoryError, NotADirectoryError, FileExistsError):
                    return f"Something else has taken the place of {file.path}."
        try:
            status, output = run_command(check.run, copy, confined=True)
        except ToolError as error:
            return str(error)
    said = output.replace(f"{copy}/", "").strip()[-_SHOWN_CHARS:]
    return f"The command ended with exit status {status}. {said}".strip() if status else None


def _copy(source: str | Path, target: str | Path, mode: int = 0) -> None:
    """A run folder keeps a task's files read-only."""
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    Path(target).chmod(mode or Path(source).stat().st_mode | stat.S_IWUSR)
