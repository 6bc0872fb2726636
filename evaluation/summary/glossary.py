"""What the names of metrics mean, in a line each. docs/metrics.md has the exact rules."""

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
