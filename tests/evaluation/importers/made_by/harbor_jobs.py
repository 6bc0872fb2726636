"""Has Harbor run jobs in the folder that is its argument. It runs in Harbor's own environment.

Harbor's job runner, verifier and writers are the real ones. A stand-in takes the place of the container.
"""

import asyncio
import sys
from pathlib import Path

from harbor.agents.nop import NopAgent
from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities
from harbor.job import Job
from harbor.models.job.config import JobConfig


class NoContainer(BaseEnvironment):
    reward = None

    @staticmethod
    def type():
        return "none"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(mounted=True)

    def _validate_definition(self):
        pass

    async def _nothing(self, *_, **__):
        pass

    start = stop = upload_file = upload_dir = download_file = download_dir = _nothing

    async def exec(self, command, *_, **__):
        if "test.sh" in command and self.trial_paths.trial_dir.parent.name == "regraded":
            self.reward = 1
        if "test.sh" in command and self.reward is not None:
            self.trial_paths.reward_text_path.write_text(str(self.reward))
        return ExecResult(stdout="", stderr="", return_code=0)


class Knows(NopAgent):
    def __init__(self, *arguments, up_to, lost=None, slow=None, **options):
        super().__init__(*arguments, **options)
        self.up_to, self.lost, self.slow = up_to, lost, slow

    @staticmethod
    def name():
        return "knows"

    async def run(self, instruction, environment, context):
        number = int(instruction.split()[0])
        environment.reward = None if number == self.lost else int(number <= self.up_to)
        context.n_input_tokens, context.n_output_tokens, context.cost_usd = 90, 10, 0.01 * self.up_to
        if number == self.slow:
            raise TimeoutError


async def run(jobs, name, *options, tasks="words", **settings):
    agents = [{"import_path": "__main__:Knows", "model_name": "mock/model", "kwargs": each} for each in options]
    config = JobConfig(
        job_name=name,
        jobs_dir=ROOT / jobs,
        quiet=True,
        environment={"import_path": "__main__:NoContainer"},
        datasets=[{"path": ROOT / tasks}],
        **({"agents": agents} if agents else {}),
        **settings,
    )
    await (await Job.create(config)).run()


def write_tasks(name, settings=""):
    for number in range(1, 11):
        files = {"instruction.md": str(number), "task.toml": settings, "environment/Dockerfile": ""}
        for file, text in (files | {"tests/test.sh": "", "tests/Dockerfile": ""}).items():
            (path := ROOT / name / f"word{number}" / file).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)


async def main():
    write_tasks("words")
    write_tasks("revised/words", "[agent]\ntimeout_sec = 99")
    write_tasks("lenient/words", '[verifier]\nenvironment_mode = "separate"')
    await run("jobs", "pair", {"up_to": 9}, {"up_to": 2})
    await run("jobs", "outage", {"up_to": 10, "lost": 3})
    await run("timeout", "slow", {"up_to": 6, "slow": 8})
    await run("versions", "old", {"up_to": 4})
    await run("versions", "new", {"up_to": 4}, {"up_to": 9}, tasks="revised/words")
    await run("regrade", "first", {"up_to": 4}, timeout_multiplier=2)
    source = {"action": "regrade", "type": "local", "path": ROOT / "regrade/first"}
    await run("regrade", "regraded", tasks="lenient/words", source_jobs=[source])


ROOT = Path(sys.argv[1])
asyncio.run(main())
