"""The words of a `compare` command that runs one cell of the run again. The page adds the task and the step."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from evaluation.records.conditions import Analysis
from evaluation.records.manifest import SOURCES, HarnessEntry, Manifest, flag_words
from evaluation.records.trial import TrialRecord
from mcp_tools.core.flags import dashed
from tasks.errors import InputError
from tasks.spec import Spec

RUN = "{run}"
"""Stands for the run folder, which the page knows from its own address."""
_OF_THE_WHOLE_RUN = {
    *("tasks", "harness", "model", "only", "limit", "split", "repeats", "out", "ray", "vary", "ablate", "dry-run"),
    *("replay", "replay-only", "fork-at", "debug", *map(dashed, Analysis.flags())),
}


def cell_command(manifest: Manifest, trial: TrialRecord) -> list[str] | None:
    """None when no command is on record, as for imported results and functions as harnesses."""
    if not (manifest.flags and (entry := manifest.harnesses.get(trial.harness)) and entry.budget):
        return None
    try:
        harness = [] if manifest.mode == "step" else _harness(manifest.flags.get("harness", ()), entry, trial)
        model = _model(manifest.flags.get("model", ()), manifest, trial.model)
    except InputError:
        return None
    if harness is None or model is None:
        return None
    tasks = ["--tasks", manifest.suite] if manifest.suite and "tasks" in manifest.flags else []
    rest = flag_words({name: values for name, values in manifest.flags.items() if name not in _OF_THE_WHOLE_RUN})
    return ["gta-harness", "compare", *tasks, *harness, *model, *rest]


def _harness(named: Sequence[str], entry: HarnessEntry, trial: TrialRecord) -> list[str] | None:
    """The `--harness` flag: as the user wrote it, so that their edits apply, or else for the run's copy of it."""
    if not (entry.spec and entry.budget):
        return None
    for given in named:
        spec = Spec.parse(given)
        file = spec.name.rpartition(":")[0]
        is_named = spec.options.get("as", given.strip()) == trial.harness
        if is_named and (":" in spec.name or SOURCES not in entry.spec) and (".py" not in file or Path(file).exists()):
            return ["--harness", given]
    # A harness's folder has the same name under sources/ as under trials/.
    name = "".join(PurePosixPath(trial.dir).parts[1:2])
    spec = Spec.parse(entry.spec.replace(SOURCES, f"{RUN}/sources/{name}"))
    limits = {key: str(value) for key, value in entry.budget.model_dump(exclude_none=True).items()}
    return ["--harness", str(Spec(spec.name, {**spec.options, **limits, "as": trial.harness}))]


def _model(given: Sequence[str], manifest: Manifest, label: str) -> list[str] | None:
    name = manifest.models[label].name if label in manifest.models else label
    if not given:
        return [] if name.startswith("local/") else None
    specs = {text: Spec.parse(text) for text in given}
    found = [text for text, spec in specs.items() if spec.options.get("as") == label]
    found = found or [text for text, spec in specs.items() if "as" not in spec.options and spec.name == name]
    return [word for text in found for word in ("--model", text)] or None
