"""Notes on a server that spoiled calls without reporting an error, each with its remedy. They change no score."""

from collections.abc import Iterator, Sequence

from evaluation.records.server_signs import CALLS_IN_TEXT, PROMPT_CUT, UNKNOWN_STOP
from evaluation.records.trial import TrialRecord
from evaluation.summary.sample import Grid
from evaluation.words import counted, listed

_SAID = {
    CALLS_IN_TEXT: "tool calls were left in the text of the reply, so no tool ran. Give the server the tool parser "
    "for this model (vLLM: --tool-call-parser; llama.cpp: --jinja), or use react,protocol=text.",
    PROMPT_CUT: "the token counts show that the server cut the prompt to fit its window. Raise the server's window "
    "(Ollama: OLLAMA_CONTEXT_LENGTH), and give the model the same context_window=.",
}


def server_notes(grid: Grid) -> Iterator[str]:
    for model in dict.fromkeys(model for _, model in grid):
        trials = [trial for cell in grid.values() if cell.model == model for trial in cell.trials]
        for sign in sorted({sign for trial in trials for sign in trial.conduct.server_signs}):
            if sign == PROMPT_CUT and _counts_never_vary(trials):
                continue
            marked = [trial.harness for trial in trials if sign in trial.conduct.server_signs]
            said = _SAID.get(sign) or (
                f"a reply ended with {sign.removeprefix(UNKNOWN_STOP)!r}, which was taken for a normal end. "
                "Check what the server means by it."
            )
            yield f"{model}: in {counted(len(marked), 'trial')} of {listed(dict.fromkeys(marked))}, {said}"


def _counts_never_vary(trials: Sequence[TrialRecord]) -> bool:
    """Some servers report one made-up count for every call. A trial of several calls has the sign only if they vary."""
    metered = [(trial, trial.model_calls - trial.unmetered_calls) for trial in trials if trial.input_tokens]
    if any(calls > 1 and PROMPT_CUT in trial.conduct.server_signs for trial, calls in metered):
        return False
    return len(metered) > 1 and len({trial.input_tokens / max(calls, 1) for trial, calls in metered}) == 1
