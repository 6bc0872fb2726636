"""The warm process. It imports a job's libraries once, then forks a supervisor for each call, which forks the job.

The warm process never sees a job's code or result, so nothing can pass from one call to the next.
"""

import os
import tempfile
import time
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from types import ModuleType

import psutil

from mcp_tools.core.load import SAMPLE_SECONDS, TreeWait, thread_wait
from mcp_tools.sandbox.child import DONE, FAILED, STARTED, run_child
from mcp_tools.sandbox.process_tree import ProcessTree
from mcp_tools.sandbox.protocol import JobProgress, JobResult, Limits, SandboxJob
from mcp_tools.sandbox.warm import forks

_CHECK_SECONDS = 0.05


def serve(job_name: str, descriptor: str) -> None:
    """Serves jobs until the other end of the socket closes."""
    module = import_module(f"mcp_tools.sandbox.jobs.{job_name}")
    module.warm_up()
    caller = Connection(forks(descriptor))
    try:
        caller.send(_supervise(module, caller.recv(), caller))
    finally:
        os._exit(0)


def _supervise(module: ModuleType, job: SandboxJob, caller: Connection) -> JobResult:
    printed, result = bytearray(), bytearray()
    with tempfile.TemporaryDirectory(prefix="gta-sandbox-", ignore_cleanup_errors=True) as scratch:
        tree, timer = ProcessTree(), _Timer(caller)
        pipes = tree.pipe_to(printed.extend), tree.pipe_to(result.extend)
        with tree.fork(lambda: run_child(module, job, scratch, *pipes)):
            timer.excuse_own_wait()
            child, passed = psutil.Process(tree.pid), None
            for _ in tree.watch(_CHECK_SECONDS, caller.fileno()):
                if result[1:2]:  # The job has given its result.
                    timer.excuse_own_wait()
                timer.report_if_due()
                passed = _too_much(job.limits, timer, printed, result) or _overuse(child, job)
                if passed or not tree.open_pipes:
                    break
            timer.excuse_own_wait()
            passed = passed or _overuse(child, job)
            timer.report()
    passed, code = passed or _too_much(job.limits, timer, printed, result), tree.status or 0
    text = printed.decode(errors="replace")
    if not result.startswith(STARTED):
        return JobResult("broken", bytes(result))
    if not passed and result[1:2] in (DONE, FAILED):
        return JobResult("done" if result[1:2] == DONE else "failed", bytes(result[2:]), text)
    ending = f"signal {-code}" if code < 0 else f"exit status {code}"
    message = f"was stopped at the limit of {passed}" if passed else f"ended with {ending} before it gave a result"
    return JobResult("failed", f"The program {message}.".encode(), text)


class _Timer:
    """Counts the time of this process's children, less their waits for a core, and keeps the caller told of it."""

    def __init__(self, caller: Connection) -> None:
        self.caller = caller
        self.seconds = 0.0
        self._wait = TreeWait(os.getpid(), with_root=False)
        self._reported = time.monotonic()
        self._own_wait, self._excused = thread_wait(os.getpid()), 0.0

    def excuse_own_wait(self) -> None:
        """While this process waits for a core, it can neither start the job nor see that the job has ended."""
        before, self._own_wait = self._own_wait, thread_wait(os.getpid())
        self._excused += self._own_wait - before

    def report_if_due(self) -> None:
        if time.monotonic() - self._reported >= SAMPLE_SECONDS:
            self.report()

    def report(self) -> None:
        lost = self._wait.sample(also=self._excused)
        self._own_wait, self._excused = thread_wait(os.getpid()), 0.0
        since, self._reported = self._reported, time.monotonic()
        seconds = self._reported - since - lost
        self.seconds += seconds
        self.caller.send(JobProgress(seconds, asleep=not self._wait.active))


def _too_much(limits: Limits, timer: _Timer, printed: bytearray, result: bytearray) -> str | None:
    """The limit that the job has passed."""
    if timer.seconds > limits.seconds:
        return f"{limits.seconds:g} seconds"
    if len(printed) > limits.printed_mb << 20:
        return f"{limits.printed_mb} MB of printed output"
    if len(result) > limits.result_mb << 20:
        return f"{limits.result_mb} MB for a result"
    return None


def _overuse(child: psutil.Process, job: SandboxJob) -> str | None:
    """What the kernel's limits do not bound: threads, bytes written over many files, and several processes' memory."""
    limits, threads, written, memory = job.limits, 0, 0, 0
    for process in psutil.Process().children(recursive=True) if job.programs else [child]:
        # It has ended, or this system does not count.
        with suppress(psutil.Error, OSError, AttributeError, RuntimeError):
            if (threads := threads + process.num_threads()) > limits.threads:
                return f"{limits.threads} {'processes and threads' if job.programs else 'threads'}"
            if job.programs and (memory := memory + _own_memory(process)) > limits.memory_mb << 20:
                return f"{limits.memory_mb} MB of memory"
            counters = process.io_counters()
            if (written := written + max(counters.write_chars, counters.write_bytes)) > limits.written_mb << 20:
                return f"{limits.written_mb} MB written"
    return None


def _own_memory(process: psutil.Process) -> int:
    used = process.memory_info()
    return int(used.rss - used.shared)
