"""What the names of metrics and failures mean, in a line each. docs/metrics.md has the exact rules."""

from evaluation.summary.causes import ENDINGS

_CATEGORIES = {"P": "perception", "O": "operation", "L": "logic", "C": "creativity"}

METRICS = {
    "AnsAcc": "answer accuracy in %, by GTA's own rule",
    "AnsAcc-corrected": "answer accuracy in %, by the rule that reads numbers and typography rightly",
    "AnsAcc-strict": "answer accuracy in %, counting only answers that commit to one result",
    "AnsAcc+I": "AnsAcc with the tasks whose result is an image",
    **{f"{key}-F1": f"F1 of the choice of {name} tools, against the reference" for key, name in _CATEGORIES.items()},
    "InstAcc": "% of steps that are of the right kind, a call or an answer, and have no error",
    "ToolAcc": "% of the reference's calls for which the right tool was chosen",
    "ArgAcc": "% of the reference's calls for which the tool and its arguments were right",
    "SummAcc": "answer accuracy in %, given all the reference's calls",
    "Root Score": "the mean score of a whole task, from 0 to 10",
    "Root SR": "success rate: % of tasks that score above the threshold",
    "Leaf SR": "% of leaf checkpoints that score above the threshold",
    "Tool SR": "% of tool calls without an error",
    **{f"{key}-SR": f"Root SR over the tasks that list {name} tools" for key, name in _CATEGORIES.items()},
    "Score/Cost": "Root Score over the dollars for one pass through the tasks",
    "Judge spread": "how far the judge's samples of one leaf lie apart, out of 10",
}

FAILURES = {
    "never started": "it failed before its first call",
    "context overflow": "its conversation outgrew the model's window",
    "reply cut": "the output limit cut its last reply",
    "refused": "the provider refused or filtered it",
    "forced to answer": "it answered on its budget's last turn",
    "harness error": "the harness raised or crashed",
    "budget reached": "a budget or its own turn limit stopped it",
    "no deliverable": "it left no answer, or no file where one is needed",
    "repeated calls": "it made the same call again",
    "invalid arguments": "it called an unknown tool, or with arguments that do not fit",
    "tool errors": "a tool call failed",
    "wrong answer": "nothing went wrong but the result",
    "unscored": "a provider, backend or judge failed; not held against the harness",
}


def ending(cause: str) -> str:
    return ENDINGS.get(cause, "met an outage" if cause == "outage" else cause)
