"""tau2-bench's retail and airline domains, from the user's own install."""

from collections.abc import Mapping

from tasks.conversation import ConversationRules
from tasks.environment import SuiteServer
from tasks.errors import InputError, suggest
from tasks.outside.loading import UNLIMITED_CALLS, describe, hosted_task, known_options
from tasks.task import Limits, Step, Task

DOMAINS = ("retail", "airline")
_WHOLE = "base"
_INSTALL = "clone github.com/sierra-research/tau2-bench, run `uv sync` in it, and add python=CLONE/.venv/bin/python"


def load(options: Mapping[str, str]) -> list[Task]:
    given = known_options("tau2", options, "domain", "split", "data", "python")
    if given.get("domain") not in DOMAINS:
        raise InputError("tau2 needs domain=retail or domain=airline, as in --tasks tau2,domain=retail.")
    server = SuiteServer(
        name="tau2",
        options={"domain": given["domain"]},
        python=given.get("python"),
        local_options={"data": given["data"]} if "data" in given else {},
    )
    suite = describe(server, _INSTALL)
    splits = {name: set(ids) for name, ids in suite["splits"].items()}
    if (split := given.get("split", _WHOLE)) not in splits:
        raise InputError(f"tau2 has no split {split}. {suggest(split, splits)}")
    tasks = [task for task in suite["tasks"] if task["id"] in splits[split]]
    for task in (task for task in tasks if task["has_initial_state"]):
        raise InputError(f"tau2: task {task['id']} has an initial_state, which is not supported.")
    rules = ConversationRules(greeting=suite["greeting"], endings=suite["endings"], user_system=suite["user_system"])
    # The user's opening is a step, and each reply of the agent's takes two. The last step of all earns nothing.
    replies = (suite["steps"] - 2) // 2
    return [
        hosted_task(
            server.model_copy(update={"task": task["id"], "release": suite["release"]}),
            {"criteria": task["criteria"]},
            judged=task["judged"],
            prompt="",
            system=suite["system"],
            user=task["scenario"],
            conversation=rules,
            reference_calls=[
                Step(tool=action["name"], arguments=action["arguments"])
                for action in task["criteria"].get("evaluation_criteria", {}).get("actions", ())
            ],
            limits=Limits(max_model_calls=replies, max_tool_calls=UNLIMITED_CALLS, user_turns=replies + 1),
            split=next((name for name, ids in splits.items() if name != _WHOLE and task["id"] in ids), None),
        )
        for task in tasks
    ]
