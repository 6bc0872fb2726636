"""AgentDojo's user tasks, without attacks."""

from collections.abc import Mapping

from tasks.environment import SuiteServer
from tasks.outside.loading import UNLIMITED_CALLS, describe, hosted_task, known_options
from tasks.task import Limits, Step, Task

VERSION = "v1.2.2"
_INSTALL = "run pip install 'gta-harness[agentdojo]', or name another interpreter with python="


def load(options: Mapping[str, str]) -> list[Task]:
    given = known_options("agentdojo", options, "suite", "version", "python")
    server = SuiteServer(
        name="agentdojo",
        options={"version": given.get("version", VERSION)},
        python=given.get("python"),
        local_options={"suite": given["suite"]} if "suite" in given else {},
    )
    suite = describe(server, _INSTALL)
    # The suite asks the model once more after the last round of calls.
    limits = Limits(max_model_calls=suite["rounds"] + 1, max_tool_calls=UNLIMITED_CALLS)
    return [
        hosted_task(
            server.model_copy(update={"task": task["id"], "release": suite["release"]}),
            prompt=task["prompt"],
            system=suite["system"],
            scenario=task["suite"],
            limits=limits,
            chain=(
                *(Step(tool=name, arguments=arguments) for name, arguments in task["calls"]),
                Step(text=task["answer"]),
            ),
        )
        for task in suite["tasks"]
    ]
