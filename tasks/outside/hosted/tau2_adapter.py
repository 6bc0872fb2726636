"""tau2-bench's tasks, tools, prompts and reward, as `main.py` serves them. It fits versions 0.2 and 1.0."""

import hashlib
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

Said = list[dict[str, Any]]


class JudgeNeeded(Exception):
    """Carries the request that the suite would send to its own judge."""


class Adapter:
    def __init__(self, domain: str, data: str | None = None) -> None:
        if data:
            os.environ["TAU2_DATA_DIR"] = data
        paths = import_module("tau2.utils.utils")
        if data:  # NVIDIA's build does not read the variable.
            vars(paths)["DATA_DIR"] = vars(import_module("tau2.utils"))["DATA_DIR"] = Path(data)
        import_module("loguru").logger.remove()
        self.domain, self.folder = domain, paths.DATA_DIR / "tau2/domains" / domain
        for file in (self.folder / name for name in ("db.json", "policy.md", "tasks.json", "split_tasks.json")):
            if not file.is_file():
                sys.exit(f"there is no {file}. With data=, name the folder that holds tau2/domains/")
        self.source = import_module(f"tau2.domains.{domain}.environment")
        self.messages = import_module("tau2.data_model.message")
        self.evaluator = import_module("tau2.evaluator.evaluator")
        # Scoring takes up to three fresh databases, and each is slow to load.
        self.fresh = [self.source.get_environment() for _ in range(3)]
        self.environment = self.fresh[0]
        functions = [tool.openai_schema["function"] for tool in self.environment.get_tools()]
        self.schemas = [(each["name"], each["description"], each["parameters"]) for each in functions]

    def describe(self) -> dict[str, Any]:
        from tau2 import config
        from tau2.agent.llm_agent import LLMAgent
        from tau2.orchestrator.orchestrator import DEFAULT_FIRST_AGENT_MESSAGE
        from tau2.user import user_simulator as user

        tasks = [
            {
                "id": task.id,
                "scenario": str(task.user_scenario),
                "criteria": task.model_dump(mode="json", include={"id", "evaluation_criteria"}, exclude_none=True),
                "judged": bool(_assertions(task)),
                "has_initial_state": task.initial_state is not None,
            }
            for task in self.source.get_tasks(None)
        ]
        files = (self.folder / "db.json", Path(self.source.__file__ or "").with_name("tools.py"))
        return {
            "release": hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12],
            "system": LLMAgent(tools=[], domain_policy=self.environment.get_policy(), llm="").system_prompt,
            "user_system": user.UserSimulator(instructions="{brief}", llm="").system_prompt,
            "greeting": DEFAULT_FIRST_AGENT_MESSAGE.content,
            "endings": [user.STOP, user.TRANSFER, user.OUT_OF_SCOPE],
            "steps": config.DEFAULT_MAX_STEPS,
            "splits": self.source.get_tasks_split(),
            "tasks": tasks,
        }

    def answer_files(self) -> list[str]:
        return [str(file) for file in self.folder.glob("tasks*.json")]

    def begin(self, task: str) -> None:
        """Every task starts from the same database."""

    def tools(self) -> list[tuple[str, str, Any]]:
        return self.schemas

    def call(self, name: str, arguments: dict[str, Any]) -> tuple[str, bool]:
        result = self.environment.get_response(self.messages.ToolCall(id="", name=name, arguments=arguments))
        return result.content, result.error

    def reward(self, criteria: Any, journal: Said, transcript: Said, ended: bool, **_: object) -> dict[str, Any]:
        """All but the assertions, for which `ask` has the request to a judge."""
        from tau2.config import DEFAULT_MAX_ERRORS

        tools = {name for name, _, _ in self.schemas}
        failures = [entry for entry in journal if entry["failed"]]
        failures += [each for each in transcript if each.get("failed") and each["name"] not in tools]
        if len(failures) >= DEFAULT_MAX_ERRORS:
            return {"reward": 0.0, "reason": f"{DEFAULT_MAX_ERRORS} tool calls failed."}
        if not ended:
            return {"reward": 0.0, "reason": "The user did not end the conversation."}
        task = _task(criteria)
        assertions = _assertions(task)
        if basis := task.evaluation_criteria and task.evaluation_criteria.reward_basis:
            task.evaluation_criteria.reward_basis = [part for part in basis if part.value != "NL_ASSERTION"]
        earned = self._evaluate(task, journal, transcript)
        if not earned.reward:
            failed = [part.value for part, reward in earned.reward_breakdown.items() if not reward]
            return {"reward": 0.0, "reason": f"tau2's check fails on {' and '.join(failed)}."}
        if assertions and not any(each["role"] == "assistant" for each in transcript[1:]):
            return {"reward": 0.0, "reason": "The agent said nothing for a judge to read."}
        try:
            return self.verdict(criteria, transcript)
        except JudgeNeeded as needed:
            return {"ask": needed.args[0]}

    def _evaluate(self, task: Any, journal: Said, transcript: Said) -> Any:
        """The parts that need no judge take no notice of how messages and calls were interleaved."""
        kinds = self.messages
        said = [each["content"] for each in transcript if each["role"] == "assistant" and each["content"]]
        messages = [kinds.AssistantMessage(role="assistant", content=text) for text in said]
        for entry in journal:
            call = kinds.ToolCall(id="", name=entry["name"], arguments=entry["arguments"])
            messages.append(kinds.AssistantMessage(role="assistant", tool_calls=[call]))
            messages.append(kinds.ToolMessage(id="", role="tool", content=entry["text"]))
        times = {"start_time": "", "end_time": "", "duration": 0}
        run = self.evaluator.SimulationRun(
            id="", task_id=task.id, termination_reason="user_stop", messages=messages, **times
        )

        def construct(**_: object) -> Any:
            return self.fresh.pop() if self.fresh else self.source.get_environment()

        with patch.object(self.evaluator.registry, "get_env_constructor", return_value=construct):
            return self.evaluator.evaluate_simulation(run, task, self.evaluator.EvaluationType.ALL, False, self.domain)

    def verdict(self, criteria: Any, transcript: Said, reply: str | None = None, **_: object) -> dict[str, Any]:
        """What the suite makes of a judge's reply about the assertions. Raises ValueError if it holds no verdict."""
        from tau2.evaluator import evaluator_nl_assertions as judging

        def generate(messages: Any, **_: object) -> SimpleNamespace:
            if reply is None:
                raise JudgeNeeded([(message.role, message.content) for message in messages])
            # Unlike the suite's own judge, most put a fence around their JSON.
            found = json.JSONDecoder(strict=False).raw_decode(reply, reply.index("{"))[0]
            return SimpleNamespace(content=json.dumps(found))

        if not (assertions := _assertions(_task(criteria))):
            return {"reward": 1.0, "reason": "tau2's check holds."}
        messages = [SimpleNamespace(**each) for each in transcript]
        with patch.object(judging, "generate", generate):
            checks = judging.NLAssertionsEvaluator.evaluate_nl_assertions(messages, assertions)
        if len(checks) < len(assertions):  # The suite would count those that are missing as met.
            raise ValueError("the reply leaves out an assertion")
        met = sum(check.met for check in checks)
        return {"reward": float(met == len(checks)), "reason": f"The judge accepts {met} of {len(checks)} assertions."}


def _task(criteria: dict[str, Any]) -> Any:
    from tau2.data_model.tasks import Task

    return Task.model_validate({**criteria, "user_scenario": {"instructions": ""}})


def _assertions(task: Any) -> list[str]:
    """Many tasks have assertions that do not count towards their reward."""
    criteria = task.evaluation_criteria
    counts = criteria and any(part.value == "NL_ASSERTION" for part in criteria.reward_basis)
    return (criteria.nl_assertions or []) if counts else []
