"""What `why --fork` is asked to do. It is apart from its planning, which plain `why` need not import."""

from evaluation.statistics.decisive_step import ROLLOUTS
from mcp_tools.core.flags import Settings, flag


class ForkConfig(Settings, title="with --fork"):
    only: tuple[str, ...] = flag((), "only these tasks", "ID,ID")
    rollouts: int = flag(ROLLOUTS, "the most rollouts from any one step", "N", ge=1, le=1000)
    with_: str | None = flag(None, "the model that takes over from the fork (default: the run's own)", "M")
    max_run_cost: float | None = flag(
        None, "stop when the rollouts have cost this (default: what is left of the run's own limit)", "USD", gt=0
    )
    concurrency: int | None = flag(None, "rollouts at a time (default: as in the run)", "N", ge=1)
    dry_run: bool = flag(False, "print the cost, and stop")
    trust: bool = flag(False, "run the code, and call the addresses, that a run made elsewhere names")
