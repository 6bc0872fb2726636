"""What the proposer is told, and how its reply is read. It is only ever handed trials of training tasks."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from evaluation.patterns import BUILT_IN, TrialTrace, patterns_in, wording
from evaluation.words import shortened
from harnesses.improve.quoting import answers_of
from tasks.task import Task

SHOWN_CALLS = 6
SHOWN_PATTERNS = 3
SHOWN_EARLIER = 5
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)")

_REQUEST = """\
An AI agent failed the tasks below. You are improving the text that it gets as `{key}`.

The text now:
````
{text}
````

{findings}

Write a better text. Give short, general advice that would prevent such failures on new tasks of this kind.
Keep what is useful in the text now.
Do not mention these tasks, their numbers or their answers: a text that does is thrown out.
Reply with the whole new text in one fenced block, which starts with a line of ``` and ends with a line of ```."""


def request(
    key: str, text: str, lost: Sequence[TrialTrace], shown: Sequence[tuple[Task, TrialTrace]], earlier: Sequence[str]
) -> str:
    """Patterns are counted over all the `lost` trials, of which a few are `shown`."""
    counts = Counter(name for trace in lost for name in patterns_in(trace))
    words = {pattern.__name__: wording(pattern) for pattern in BUILT_IN}
    findings = [_failure(task, trace) for task, trace in shown]
    for name, count in counts.most_common(SHOWN_PATTERNS):
        did, mend = words[name]
        findings.append(f"In {count} of {len(lost)} failed trials the agent {did} ({name}). {mend}")
    if earlier:
        tried = (f"- {shortened(each, 200)}" for each in earlier[-SHOWN_EARLIER:])
        findings.append("\n".join(["These texts are being tried already, so take another approach:", *tried]))
    return _REQUEST.format(key=key, text=text, findings="\n\n".join(findings))


def _failure(task: Task, trace: TrialTrace) -> str:
    record, lines = trace.record, [f"Task: {shortened(task.request or task.user or '', 800)}"]
    for call in trace.calls[:SHOWN_CALLS]:
        arguments = shortened(json.dumps(call.arguments, ensure_ascii=False), 200)
        lines.append(f"It called {call.name} with {arguments} Result: {shortened(call.result, 200)}")
    if more := len(trace.calls[SHOWN_CALLS:]):
        lines.append(f"It made {more} more calls.")
    lines.append(f"Its answer: {shortened(record.answer or 'none', 400)}")
    if record.error:
        lines.append(f"It ended with: {shortened(record.error)}")
    if task.answer:
        lines.append(f"Expected: {shortened(' / '.join(sorted(answers_of(task))))}")
    if task.checkpoints:
        lines.append(f"Required: {shortened(' '.join(leaf.requirements for leaf in task.leaves()), 600)}")
    return "\n".join([*lines, f"Score: {record.score or 0:.0%}"])


def fenced(reply: str) -> str | None:
    """The last whole fenced block. One inside it is kept if its fence is shorter or names a language."""
    found, fences, lines = None, list[str](), list[str]()
    for line in reply.splitlines():
        if (fence := _FENCE.fullmatch(line)) and not fences:
            fences, lines = [fence[1]], []
            continue
        if fence and fence[1].startswith(fences[-1]):
            fences = [*fences, fence[1]] if fence[2].strip() else fences[:-1]
            if not fences:
                found = "\n".join(lines).strip()
        lines.append(line)
    return found
