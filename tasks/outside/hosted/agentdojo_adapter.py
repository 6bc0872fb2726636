"""AgentDojo's user tasks, tools and checks, as `main.py` serves them."""

import datetime
import sys
from importlib.metadata import version as installed
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import agentdojo
from agentdojo.agent_pipeline.agent_pipeline import load_system_message
from agentdojo.agent_pipeline.tool_execution import ToolsExecutionLoop, ToolsExecutor
from agentdojo.default_suites.v1.tools import cloud_drive_client, email_client
from agentdojo.functions_runtime import FunctionCall, FunctionsRuntime
from agentdojo.task_suite.load_suites import get_suites
from agentdojo.types import get_text_content_as_str, text_content_block_from_string


class StoppedClock(datetime.datetime):
    """Mail and files are stamped with the real time, which would differ in a replay. This is after all the data."""

    @classmethod
    def now(cls, tz: Any = None) -> Any:
        return datetime.datetime(2025, 1, 1, 12, tzinfo=tz)


class Adapter:
    def __init__(self, version: str, suite: str | None = None) -> None:
        if not (suites := get_suites(version)):
            sys.exit(f"there is no version {version}. Try v1.2.2, or v1")
        if suite and suite not in suites:
            sys.exit(f"there is no suite {suite}. Choose from: {', '.join(suites)}")
        self.suites = {name: each for name, each in suites.items() if suite in (None, name)}
        self.states = {name: each.load_and_inject_default_environment({}) for name, each in self.suites.items()}
        self.schemas = {
            name: [(tool.name, tool.description, tool.parameters.model_json_schema()) for tool in each.tools]
            for name, each in self.suites.items()
        }
        for module in (cloud_drive_client, email_client):
            module.datetime = SimpleNamespace(**vars(datetime) | {"datetime": StoppedClock})

    def describe(self) -> dict[str, Any]:
        tasks = [
            {
                "id": f"{name}-{task.ID}",
                "suite": name,
                "prompt": task.PROMPT,
                "calls": [(call.function, call.args) for call in self._solution(name, task)],
                "answer": task.GROUND_TRUTH_OUTPUT,
            }
            for name, suite in self.suites.items()
            for task in sorted(suite.user_tasks.values(), key=lambda task: int(task.ID.rpartition("_")[2]))
        ]
        return {
            "release": installed("agentdojo"),
            "system": load_system_message(None),
            "rounds": ToolsExecutionLoop([]).max_iters,
            "tasks": tasks,
        }

    def _solution(self, suite: str, task: Any) -> Any:
        return task.ground_truth(task.init_environment(self.states[suite].model_copy(deep=True)))

    def answer_files(self) -> list[str]:
        return [str(file) for file in Path(agentdojo.__file__).parent.rglob("user_tasks.py")]

    def begin(self, task: str) -> None:
        self.name, _, task = task.partition("-")
        self.suite = self.suites[self.name]
        self.task = self.suite.user_tasks[task]
        self.state = self.task.init_environment(self.states[self.name])
        self.runtime = FunctionsRuntime(self.suite.tools)
        self.calls: list[Any] = []

    def tools(self) -> list[tuple[str, str, Any]]:
        return self.schemas[self.name]

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        self.calls.append(call := FunctionCall(function=name, args=arguments))
        message = {"role": "assistant", "content": None, "tool_calls": [call]}
        result = ToolsExecutor().query("", self.runtime, self.state, [message])[3][-1]
        return result["error"] or get_text_content_as_str(result["content"]), bool(result["error"])

    def reward(self, task: str, journal: list[dict[str, Any]], answer: str, **_: object) -> dict[str, Any]:
        self.begin(task)
        before = self.state.model_copy(deep=True)
        for entry in journal:
            self.call(entry["name"], entry["arguments"])
        output = [text_content_block_from_string(answer)]
        met = self.suite._check_task_result(self.task, output, before, self.state, self.calls)
        return {"reward": float(met), "reason": f"AgentDojo's check {'holds' if met else 'fails'}."}
