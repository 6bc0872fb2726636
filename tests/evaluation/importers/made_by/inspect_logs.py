"""Has Inspect write logs into the folder that is its argument. It runs in Inspect's own environment.

`reported.json` has, for each folder of logs, the headline figures that Inspect gives for those that count.
"""

import json
import sys
from pathlib import Path

from inspect_ai import Epochs, Task, eval, eval_set, score
from inspect_ai.dataset import Sample
from inspect_ai.log import (
    ProvenanceData,
    invalidate_samples,
    merge_eval_log_shards,
    read_eval_log,
    write_eval_log,
)
from inspect_ai.log._headline import headline_metric
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import (
    SampleScore,
    Score,
    accuracy,
    exact,
    includes,
    match,
    mean,
    metric,
    model_graded_qa,
    scorer,
)
from inspect_ai.solver import solver

ROOT = Path(sys.argv[1])
reported = {}
outage = {"ids": set()}


def reply(messages, *_):
    is_grading = "GRADE" in messages[-1].text
    output = ModelOutput.from_content("mockllm/model", "GRADE: C" if is_grading else messages[-1].text)
    usage = ModelUsage(input_tokens=70, input_tokens_cache_read=20, output_tokens=10, total_tokens=100)
    output.usage = ModelUsage(input_tokens=890, output_tokens=10, total_tokens=900) if is_grading else usage
    return output


def mock(name="model"):
    return get_model(f"mockllm/{name}", custom_outputs=reply)


@solver
def knows(up_to, calls=1, crashes_on=None, tires=0):
    async def solve(state, generate):
        if state.sample_id == crashes_on or state.sample_id in outage["ids"]:
            outage["ids"].discard(state.sample_id)
            raise RuntimeError("The provider is down.")
        for _ in range(calls):
            state = await generate(state)
        if state.sample_id > up_to - tires * (state.epoch - 1):
            state.output.completion = "No idea."
        return state

    return solve


@scorer(metrics={"short": [mean()], "right": [mean()]})
def parts():
    async def grade(state, target):
        return Score(value={"short": 1, "right": int(target.text in state.output.completion)})

    return grade


@metric
def worst():
    def compute(scores: list[SampleScore]):
        return min(each.score.as_float() for each in scores)

    return compute


def words(opening="Say", **settings):
    samples = [Sample(f"{opening} word{number}", target=f"word{number}", id=number) for number in range(1, 11)]
    return Task(samples, **{"name": "words", "scorer": includes(), "fail_on_error": False, **settings})


def report(folder, log):
    assert log.status == "success", log.error
    reported.setdefault(folder, []).append(headline_metric(log).metric.value)
    return log


def run(folder, chosen, task=None, **settings):
    (log,) = eval(task or words(), mock(), solver=chosen, log_dir=str(ROOT / folder), display="none", **settings)
    return report(folder, log)


twice = {"scorer": [includes(), match()], "epochs": Epochs(2)}
run("pair", knows(9, calls=2), words(**twice))
run("pair", knows(2), words(**twice), log_format="json")
run("outage", knows(10, crashes_on=3), words(**twice))

run("headline", knows(7), words(scorer=[exact(), includes()], headline_metric="includes"))
run("headline_part", knows(7), words(scorer=parts(), headline_metric="parts.right"))
for name, reducer in {"max": "max", "pass_at": "pass_at_2", "several": ["at_least_2", "mean"]}.items():
    run(name, knows(8, tires=3), words(epochs=Epochs(3, reducer)), log_format="json" if name == "max" else "eval")
run("worst", knows(7), words(metrics=[worst()]))
run("worst_first", knows(7), words(metrics=[worst(), accuracy()]))

run("versions", knows(3), words(version=1))
run("versions", knows(8), words(version=2))
run("limits", knows(3, calls=3), token_limit=150)
run("limits", knows(8, calls=3))
run("roles", knows(3), model_roles={"planner": "mockllm/small"})
run("roles", knows(8), model_roles={"planner": "mockllm/large"})
for name, up_to in (("labels", 3), ("audits", 8)):
    run("long_opening", knows(up_to), words("Take care. " * 600 + name, name=name))

run("graded_by_itself", knows(10), words(scorer=model_graded_qa()))
run("graded_by_name", knows(10), words(scorer=model_graded_qa(model=mock("marker"))))
run("graded_by_role", knows(10), words(scorer=model_graded_qa()), model_roles={"grader": mock("marker")})

first = read_eval_log(run("rescored", knows(7), words(scorer=model_graded_qa())).location)
again = score(first, includes(), model=mock(), action="overwrite", display="none")
write_eval_log(again, first.location.replace(".eval", "-scored.eval"))
reported["rescored"].clear()
report("rescored", again)

whole = read_eval_log(run("invalidated", knows(7)).location)
wrong = [sample.uuid for sample in whole.samples if sample.id in (1, 10)]
write_eval_log(invalidate_samples(whole, wrong, ProvenanceData(author="test", reason="A tool was down.")))

outage["ids"] = {4}
retry = {"retry_attempts": 2, "retry_wait": 0.01, "retry_cleanup": False, "display": "none"}
_, (last,) = eval_set(words(solver=knows(7), fail_on_error=True), str(ROOT / "retried"), model=mock(), **retry)
report("retried", last)

for folder in ("shards", "late_shard"):
    for number, ids in enumerate(([1, 2, 3, 4, 5], [6, 7, 8, 9, 10])):
        outage["ids"] = {10} if (folder, number) == ("late_shard", 1) else set()
        run(f"{folder}/all.shards/{number}", knows(7), sample_id=ids)
    report(folder, merge_eval_log_shards(str(ROOT / folder / "all.eval"), words(), sample_count=10).log)
run("late_shard/all.shards/1", knows(7), sample_id=[6, 7, 8, 9, 10])

(ROOT / "reported.json").write_text(json.dumps(reported))
