"""Workers on a Ray cluster. An actor starts an ordinary worker process, and relays its channel and its files."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from harnesses.study.plan import Plan
from harnesses.workers.machines import Machines
from tasks.errors import InputError

LOCAL = "local"


def check_cluster(address: str, plan: Plan) -> None:
    if not find_spec("ray"):
        raise InputError("--ray needs Ray: pip install 'gta-harness[ray]'")
    if address != LOCAL and plan.uses_models:
        for model in plan.models.compared:
            if model.provider == "local":
                raise InputError(
                    f"{model.label} is served on this machine's loopback, which other nodes cannot reach: "
                    "serve it yourself and name it as openai/NAME,base_url=URL, or use --ray local."
                )


@contextmanager
def cluster(address: str, plan: Plan) -> Iterator[Machines]:
    # Ray reads these as it is imported. Without the second, it takes 127.0.0.1 to mean the machine's public address.
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address == LOCAL:
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    from harnesses.workers.ray.nodes import Nodes

    own = {"_node_ip_address": "127.0.0.1", "include_dashboard": False} if address == LOCAL else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **own)
    except (OSError, ValueError, RuntimeError, ImportError, ray.exceptions.RayError) as error:
        raise InputError(
            f"--ray {address}: {str(error).rstrip('.')}. Give the HOST:PORT that `ray start` printed, auto, or local."
        ) from None
    try:
        yield Nodes(plan)
    finally:
        ray.shutdown()
