"""The judge's verdicts on work that was scored before."""

from collections.abc import Mapping
from pathlib import Path

from evaluation.records.grade import ScoredCheckpoint
from evaluation.scoring.checkpoints import Mark
from tasks.task import Task


def kept_verdicts(task: Task, leaves: Mapping[str, float], tree: Path | None = None) -> dict[str, Mark]:
    """`leaves` has the scores, and the file `tree`, if it is still there, the reasons."""
    nodes = [ScoredCheckpoint.model_validate_json(tree.read_bytes())] if tree and tree.is_file() else []
    for node in nodes:
        nodes += node.sub_tasks
    told = {node.id: (node.reason, node.samples) for node in nodes}
    return {leaf.id: Mark(leaves[leaf.id], *told.get(leaf.id, ("", ()))) for leaf in task.leaves() if not leaf.check}
