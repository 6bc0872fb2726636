"""The user's harnesses in the fairness benchmark."""

import subprocess
import sys
import time

from harnesses import Message, Trial

THINKING_SECONDS = 0.005


async def own(trial: Trial) -> str:
    """A tool loop that computes a little in each turn."""
    messages = [Message.user(trial.prompt)]
    while True:
        compute(THINKING_SECONDS)
        reply = await trial.chat(messages, trial.tools)
        if not reply.tool_calls:
            return reply.text
        messages += [reply, await trial.run_calls(reply.tool_calls)]


async def hog(trial: Trial, seconds: float) -> str:
    """Takes a core in another process, and Python's lock in the worker."""
    with subprocess.Popen([sys.executable, "-Sc", f"import time\nwhile time.thread_time() < {seconds}: pass"]):
        compute(seconds / 2)
    return "done"


def compute(seconds: float) -> None:
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(1000))
