"""What `improve` is asked to do: `compare`'s settings for one harness, and those of the search."""

from typing import Any

from harnesses.study.config import Folder, StudyConfig
from mcp_tools.core.flags import Flag, flag

_SEARCH = "the search"
_ONLY_FOR_COMPARE = {
    *("split", "vary", "ablate", "faults", "mode", "replay", "replay_only", "fork_at", "debug"),
    *("baseline", "stop_early", "margin", "fail_if_worse"),
}


class ImproveConfig(StudyConfig):
    out: Folder | None = flag(None, "the search's folder, resumed if it exists (default: a new one under runs/)", "DIR")
    dry_run: bool = flag(False, "print the split and the gain that the test could detect, and stop")
    repeats: int = flag(1, "trials of each sealed task, and the most of any other", "N", ge=1)
    tune: tuple[str, ...] = flag(
        (),
        "switches, choices or texts of the harness; KEY=A,B lists the values (default: with.instructions)",
        "KEY",
        group=_SEARCH,
        in_a_row=True,
    )
    proposer: str | None = flag(None, "the model that writes new texts (default: --model)", "M", group=_SEARCH)
    candidates: int = flag(20, "how many texts to try", "N", group=_SEARCH, ge=1)
    max_trials: int | None = flag(None, "the most trials in all, with the sealed test's", "N", group=_SEARCH, ge=1)
    seed: int = flag(0, "sets the split and the order of the tasks", "N", group=_SEARCH, ge=0)

    @classmethod
    def flags(cls) -> dict[str, Flag]:
        return {name: each for name, each in super().flags().items() if name not in _ONLY_FOR_COMPARE}

    def study(self, **changes: Any) -> StudyConfig:
        given = {name: getattr(self, name) for name in self.model_fields_set if name in StudyConfig.model_fields}
        given["harness_folder"] = self.harness_folder
        return StudyConfig.model_construct(**given | changes)
