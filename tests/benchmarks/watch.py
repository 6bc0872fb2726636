"""The processor time that `--watch` takes:  python -m tests.benchmarks.watch [TRIALS]

First a real run on a scripted model that takes half a second a call: unwatched, served to nobody, and followed.
Then a folder of 10,000 made-up trials that gains one each second. The reader asks as the page does, and draws nothing.
"""

import json
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil

from harnesses.progress.live_server import listening
from harnesses.storage.run_folder import RunFolder
from tests.support.made_up_runs import random_trials, write_run
from tests.support.model_server import ModelServer
from tests.support.runs import calculating, command, sums


def news(address):
    """Yields whether each reply had new results."""
    version, opener = "", build_opener(ProxyHandler({}))
    while True:
        with opener.open(f"{address}live/news?version={version}") as reply:
            said, data = json.load(reply)
        version = said["version"]
        yield data is not None


def follow(address):
    with suppress(OSError):
        for _ in news(address):
            pass


def slowly(seen):
    time.sleep(0.5)
    return calculating(seen)


def real_run(folder, trials, how):
    with ModelServer(slowly) as server:
        arguments = "--tasks", sums(folder, trials // 2), "--harness", "react", "react,as=b", "--model", server.spec()
        words = command(*arguments, *["--watch"] * (how != "unwatched"), out=how)
        before, start = psutil.Process().cpu_times(), time.monotonic()
        with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
            for line in run.stdout:
                if how == "followed" and (found := re.search(r"Watch it at (\S+)", line)):
                    threading.Thread(target=follow, args=(found[1],), daemon=True).start()
    after = psutil.Process().cpu_times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{trials} trials, {how}: {used:.2f} s of CPU in {time.monotonic() - start:.1f} s")


def large_folder(folder, seconds=90):
    trials = random_trials(200, [f"harness-{n}" for n in range(5)], [f"model-{n}" for n in range(5)], 2)
    write_run(folder, trials)
    with RunFolder.locked(folder) as run, listening(0) as serve:
        replies = news(serve(folder))
        next(replies)
        before, start, renewed = time.process_time() - time.thread_time(), time.monotonic(), 0
        while time.monotonic() < start + seconds:
            run.append(trials.pop())
            renewed += next(replies)
        used = time.process_time() - time.thread_time() - before
        print(f"10,000 trials: {used:.2f} s of CPU in {time.monotonic() - start:.0f} s, renewed {renewed} times")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for how in ("unwatched", "served", "followed"):
            real_run(Path(name), int(sys.argv[1]) if len(sys.argv) > 1 else 400, how)
        large_folder(Path(name, "large"))
