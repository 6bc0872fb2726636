"""The ceiling and the floors of a suite. None of them calls the model."""

from typing import Any

from harnesses import Trial
from harnesses.traits import Traits, described_by
from harnesses.trial import control

_READERS = {
    "OCR": ("image", ".png .jpg .jpeg .webp .gif .bmp .tif .tiff"),
    "ReadCSV": ("csv_file", ".csv .tsv"),
    "ReadPDF": ("file", ".pdf"),
    "ReadDOCX": ("file", ".docx"),
    "ReadPPTX": ("file", ".pptx"),
    "ReadXLSX": ("file", ".xlsx"),
    "ReadText": ("file", ".txt .md .json .html"),
}


@described_by(lambda: Traits(uses_model=False))
async def noop(trial: Trial) -> str:
    """Does nothing. Its score is what an empty answer earns."""
    return ""


@described_by(lambda: Traits(uses_model=False))
async def echo(trial: Trial) -> str:
    """Answers with the text of the task's files. Its score is what reading alone earns."""
    offered = {tool.name for tool in trial.tools}
    texts = []
    for path in sorted(path for path in trial.workspace.rglob("*") if path.is_file()):
        for reader, (argument, suffixes) in _READERS.items():
            if reader in offered and path.suffix.lower() in suffixes.split() and trial.remaining.tool_calls:
                result = await trial.call_tool(reader, {argument: path.relative_to(trial.workspace).as_posix()})
                texts += [] if result.is_error else [result.text]
    return "\n\n".join(texts)


@described_by(lambda: Traits(uses_model=False, reference=True))
async def reference(trial: Trial) -> str:
    """Replays the task's reference solution through the tools: the most that the tools and the scoring allow."""
    answer = ""
    # A chain names a file by what its own call returned, which need not be what the call returns here.
    renamed: dict[str, str] = {}
    for step in control(trial).reference:
        if step.tool is None:
            answer = step.text
            continue
        arguments: dict[str, Any] = {
            name: renamed.get(value, value) if isinstance(value, str) else value
            for name, value in step.arguments.items()
        }
        result = await trial.call_tool(step.tool, arguments)
        if step.text.strip() and not result.is_error and _is_file(trial, result.text):
            renamed[step.text.strip()] = result.text
    return answer


def _is_file(trial: Trial, text: str) -> bool:
    return any(path.relative_to(trial.workspace).as_posix() == text for path in trial.workspace.rglob("*"))
