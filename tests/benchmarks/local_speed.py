"""The same trials on a local model, in turn: `python -m tests.benchmarks.local_speed [--other PYTHON] [FLAG...]`.

They run as `compare` runs them by default. Then they run with `--other`, the interpreter of another version, or else
one at a time with no drafts. The flags go to `compare`.
"""

import argparse
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean
from sys import executable

from evaluation.records.events import ModelEvent, read_events
from evaluation.records.folder import read_trials, trial_folder
from harnesses.gateway.call import texts_of


def replies(run, record):
    events = read_events(trial_folder(run, record.dir))
    return ["".join(texts_of([each.reply])) for each in events if isinstance(each, ModelEvent) and each.reply]


def measure(python, flags, out):
    started = time.monotonic()
    subprocess.run([python, "-m", "harnesses.compare", *flags, "--out", out], cwd=out.parent, capture_output=True)
    seconds = time.monotonic() - started
    records = read_trials(out)
    trials = {(each.harness, each.task): (each.score, replies(out, each)) for each in records}
    return seconds, sum(each.output_tokens for each in records), trials


def changed_replies(ours, theirs):
    """Up to a trial's first change, since its later requests differ."""
    compared, changed = Counter(), Counter()
    for key, (_, written) in ours.items():
        for one, other in zip(written, theirs[key][1], strict=False):
            compared[key[0]] += 1
            if one != other:
                changed[key[0]] += 1
                break
    return ", ".join(f"{harness} {changed[harness]} of {compared[harness]}" for harness in sorted(compared))


def scores(trials):
    harnesses = sorted({harness for harness, _ in trials})
    means = (fmean(score for key, (score, _) in trials.items() if key[0] == harness) for harness in harnesses)
    return ", ".join(f"{harness} {100 * mean:.1f}" for harness, mean in zip(harnesses, means, strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--other", metavar="PYTHON")
    parser.add_argument("--model", default="local/HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--max-model-calls", default="4")
    given, flags = parser.parse_known_args()
    flags += ["--max-model-calls", given.max_model_calls, "--model"]
    ways = {"default": (executable, [*flags, given.model])}
    if given.other:
        ways["other version"] = given.other, [*flags, given.model]
    else:
        ways["one at a time, no drafts"] = executable, [*flags, f"{given.model},draft=false", "--concurrency", "1"]
    print("| run | seconds | tokens written | scores | replies unlike the default's |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        first = None
        for number, (name, (python, arguments)) in enumerate(ways.items()):
            seconds, written, trials = measure(python, arguments, Path(folder, str(number)))
            changed = changed_replies(first, trials) if first else ""
            print(f"| {name} | {seconds:.0f} | {written} | {scores(trials)} | {changed} |", flush=True)
            first = first or trials


if __name__ == "__main__":
    main()
