"""Has Inspect write logs of two solvers into the folder that is its argument. It runs in Inspect's own environment."""

import sys

from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes, match
from inspect_ai.solver import solver


def reply(messages, *_):
    output = ModelOutput.from_content("mockllm/model", messages[-1].text)
    output.usage = ModelUsage(input_tokens=70, input_tokens_cache_read=20, output_tokens=10, total_tokens=100)
    return output


@solver
def knows(up_to, calls=1, crashes_on=None):
    async def solve(state, generate):
        if state.sample_id == crashes_on:
            raise RuntimeError("The provider is down.")
        for _ in range(calls):
            state = await generate(state)
        if state.sample_id > up_to:
            state.output.completion = "No idea."
        return state

    return solve


def run(folder, chosen, log_format="eval", **settings):
    samples = [Sample(f"Say word{number}", target=f"word{number}", id=number) for number in range(1, 11)]
    task = Task(samples, name="words", scorer=[includes(), match()], epochs=Epochs(2), fail_on_error=False)
    model = get_model("mockllm/model", custom_outputs=reply)
    eval(
        task, model, solver=chosen, log_dir=f"{sys.argv[1]}/{folder}", log_format=log_format, display="none", **settings
    )


run("pair", knows(9, calls=2))
run("pair", knows(2), log_format="json")
run("outage", knows(10, crashes_on=3))
