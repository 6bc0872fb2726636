"""Has Harbor run a job of two agents in the folder that is its argument. It runs in Harbor's own environment.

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
        if "test.sh" in command and self.reward is not None:
            self.trial_paths.reward_text_path.write_text(str(self.reward))
        return ExecResult(stdout="", stderr="", return_code=0)


class Knows(NopAgent):
    def __init__(self, *arguments, up_to, lost=None, **options):
        super().__init__(*arguments, **options)
        self.up_to, self.lost = up_to, lost

    @staticmethod
    def name():
        return "knows"

    async def run(self, instruction, environment, context):
        number = int(instruction.split()[0])
        environment.reward = None if number == self.lost else int(number <= self.up_to)
        context.n_input_tokens, context.n_output_tokens, context.cost_usd = 90, 10, 0.01 * self.up_to


async def run(folder, name, *options):
    agents = [{"import_path": "__main__:Knows", "model_name": "mock/model", "kwargs": each} for each in options]
    config = JobConfig(
        job_name=name,
        jobs_dir=folder / "jobs",
        quiet=True,
        agents=agents,
        environment={"import_path": "__main__:NoContainer"},
        datasets=[{"path": folder / "words"}],
    )
    await (await Job.create(config)).run()


folder = Path(sys.argv[1])
for number in range(1, 11):
    files = {"instruction.md": str(number), "task.toml": "", "environment/Dockerfile": "", "tests/test.sh": ""}
    for name, text in files.items():
        (path := folder / "words" / f"word{number}" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
asyncio.run(run(folder, "pair", {"up_to": 9}, {"up_to": 2}))
asyncio.run(run(folder, "outage", {"up_to": 10, "lost": 3}))
