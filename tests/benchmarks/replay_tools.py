"""Replays GTA-Atomic's reference calls through MCP, and compares each result with the recorded one.

python -m tests.benchmarks.replay_tools FOLDER_OF_GTA_ATOMIC [--sample 8] [--tool OCR] [--misses]
"""

import argparse
import asyncio
import json
import math
import random
import re
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from mcp_tools.core.flags import add_flags
from mcp_tools.core.settings import ToolSettings
from tests.support.tools import connect

SLOW = ("ImageDescription", "RegionAttributeDescription", "CountGivenObject", "MathOCR")
BOX = re.compile(r"\((-?\d+), (-?\d+), (-?\d+), (-?\d+)\)")


@dataclass(frozen=True)
class Reference:
    task: str
    arguments: dict
    recorded: str


def reference_calls(dataset):
    calls = defaultdict(list)
    for task, entry in json.loads(dataset.read_text(encoding="utf-8")).items():
        for step, following in pairwise([*entry["dialogs"], {}]):
            for call in step.get("tool_calls", ()):
                result = following.get("content")
                recorded = str(result["content"]) if isinstance(result, dict) else ""
                calls[call["function"]["name"]].append(Reference(task, call["function"]["arguments"], recorded))
    return calls


def same_number(ours, recorded):
    try:
        return int(math.isclose(float(ours), float(recorded.replace(",", "")), rel_tol=1e-9)), 1
    except ValueError:
        return 0, 1


def same_text(ours, recorded):
    return int(ours.strip() == recorded.strip()), 1


def words_found(ours, recorded):
    def words(text):
        return set(re.findall(r"[a-z0-9]+", BOX.sub(" ", text.replace("\\n", "\n")).lower()))

    return len(words(ours) & words(recorded)), len(words(recorded))


def best_box_overlaps(ours, recorded):
    def area(left, top, right, bottom):
        return max(0, right - left) * max(0, bottom - top)

    def iou(a, b):
        shared = area(*map(max, a[:2], b[:2]), *map(min, a[2:], b[2:]))
        return shared / (area(*a) + area(*b) - shared)

    found, wanted = ([tuple(map(int, box)) for box in BOX.findall(text)] for text in (ours, recorded))
    return int(any(iou(best, box) > 0.5 for best in found[:1] for box in wanted)), int(bool(wanted))


def same_latex(ours, recorded):
    def bare(latex):
        return re.sub(r"\\(left|right|[()\[\]])|[\s${}]", "", latex)

    if recorded.startswith('{"request_id"') and (text := re.search(r'"text":"(.*?)"[,}]', recorded)):
        recorded = text[1].replace("\\\\", "\\")
    return int(bare(ours) == bare(recorded)), 1


# Free text and pictures have no entry: what was recorded is another model's words, or a stand-in image.
AGREEMENT = {
    "Calculator": (same_number, "equal as numbers"),
    "CountGivenObject": (same_number, "equal"),
    "MathOCR": (same_latex, "equal but for spacing and braces"),
    "OCR": (words_found, "recorded words found"),
    "Solver": (same_text, "equal as text"),
    "TextToBbox": (best_box_overlaps, "best box on a recorded one (IoU > 0.5)"),
}


async def replay(tools, name, references, show_misses):
    """The cells of one tool's row."""
    compare, meaning = AGREEMENT.get(name, (None, ""))
    ran, agreed, compared, seconds = 0, 0, 0, []
    for reference in references:
        start = time.perf_counter()
        outcome = await tools.call(name, **reference.arguments)
        if not outcome.error and not outcome.cached:
            seconds.append(time.perf_counter() - start)
        hits, out_of = compare("" if outcome.error else outcome.text, reference.recorded) if compare else (0, 0)
        ran, agreed, compared = ran + (not outcome.error), agreed + hits, compared + out_of
        if show_misses and (outcome.error or 2 * hits < out_of):
            print(f"  {name}, task {reference.task}: {outcome.text[:150]!r}, recorded {reference.recorded[:80]!r}")
    agreement = f"{agreed:,} of {compared:,} ({agreed / compared:.0%}) {meaning}" if compared else "not compared"
    median = f"{1000 * statistics.median(seconds):,.0f}" if seconds else ""
    return [f"{ran} of {len(references)}", agreement, median]


async def main(options):
    dataset = next(options.folder.rglob("dataset.json"))
    calls = reference_calls(dataset)
    print("| tool | reference calls | ran without error | agreement | median ms |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as workspace:
        shutil.copytree(dataset.parent / "image", Path(workspace, "image"))
        async with connect(Path(workspace), **vars(ToolSettings.from_flags(vars(options)))) as tools:
            for name in options.tool or sorted(calls):
                references = calls[name]
                if (name in SLOW or options.tool) and options.sample:
                    references = random.Random(options.seed).sample(references, min(options.sample, len(references)))
                if name in tools.toolbox.backends:
                    cells = await replay(tools, name, references, options.misses)
                else:
                    cells = ["unavailable", "", ""]
                print(f"| {' | '.join([name, str(len(calls[name])), *cells])} |", flush=True)
    print(f"\n{sum(map(len, calls.values()))} reference calls.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="GTA-Atomic")
    parser.add_argument("--tool", nargs="+", help="only these tools")
    parser.add_argument("--sample", type=int, metavar="N", help=f"only N calls of each --tool, or of {', '.join(SLOW)}")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--misses", action="store_true", help="show each call that failed or disagreed")
    add_flags(parser, ToolSettings)
    asyncio.run(main(parser.parse_args()))
