"""Writing a run as the eval-pack that GTA's own scorer reads."""

import json
import re
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Any

from evaluation.records.folder import WORKSPACE, read_checkpoints, read_manifest, read_trials, trial_folder
from evaluation.records.grade import ScoredCheckpoint
from evaluation.records.trial import TrialRecord
from tasks.errors import InputError


def write_eval_pack(folder: Path, out: Path) -> None:
    """A pack holds each task once. So `out` is a file for one harness, model and repeat, and else a folder of packs."""
    folder, manifest = folder.resolve(), read_manifest(folder)
    # GTA's scorer takes only whole numbers for ids.
    spare = (number for number in count(1) if str(number) not in manifest.tasks)
    numbers = {name: int(name) if re.fullmatch("0|[1-9][0-9]*", name) else next(spare) for name in manifest.tasks}
    packs: defaultdict[tuple[str, str, int], dict[int, dict[str, Any]]] = defaultdict(dict)
    for record in read_trials(folder):
        if root := read_checkpoints(trial_folder(folder, record.dir)):
            packs[record.harness, record.model, record.repeat][numbers[record.task]] = _entry(folder, record, root)
    if not packs:
        raise InputError(f"An eval-pack is for tasks with checkpoints, and {folder} has no finished trial of one.")
    if len(packs) > 1 and out.suffix == ".json":
        raise InputError(f"The run makes {len(packs)} packs, one for each harness, model and repeat: name a folder.")
    for at, ((harness, model, repeat), entries) in enumerate(sorted(packs.items()), 1):
        tasks = [{"task_id": task, "sample_idx": n, **entries[task]} for n, task in enumerate(sorted(entries), 1)]
        origin = {"backend": "gta-harness", "harness": harness, "model": model, "repeat": repeat}
        name = re.sub(r"[^\w.-]+", "-", f"{at}-{harness[:80]}-{model[:80]}-{repeat}.json")
        path = out / name if len(packs) > 1 or out.is_dir() else out
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"schema_version": 1, "generated_from": origin, "tasks": tasks}, indent=2) + "\n")


def _entry(folder: Path, record: TrialRecord, root: ScoredCheckpoint) -> dict[str, Any]:
    workspace = folder / record.dir / WORKSPACE
    return {
        "origin_prompt": [root.requirements],
        "assistant_outputs": [[{"role": "assistant", "content": record.answer}]],
        "attached_files": [str(workspace / name) for name in record.deliverables],
        "full_tree": [_node(child) for child in root.sub_tasks],
        "meta": {"gta_harness_task": record.task, "gta_harness_workspace": str(workspace)},
    }


def _node(node: ScoredCheckpoint) -> dict[str, Any]:
    """Without our scores, which the other scorer must not see."""
    children = {"sub_tasks": [_node(child) for child in node.sub_tasks]} if node.sub_tasks else {}
    return {"id": node.id, "requirements": node.requirements, "weight": node.weight, **children}
