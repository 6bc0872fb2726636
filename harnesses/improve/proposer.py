"""What the proposer is told, and how its reply is read. It is only ever handed trials of training tasks."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from evaluation.messages import Message
from evaluation.patterns import BUILT_IN, TrialTrace, patterns_in, wording
from evaluation.words import shortened
from harnesses.gateway.call import Request, RequestRefused
from harnesses.gateway.model import Model
from harnesses.improve.ledger import Proposal
from harnesses.improve.quoting import answers_of
from tasks.task import Task

SHOWN_CALLS = 6
SHOWN_PATTERNS = 3
SHOWN_EARLIER = 5
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)")

_REQUEST = """\
An AI agent failed the tasks below. You are improving the text that it gets as `{key}`.

{now}

{findings}

Write a better text, addressed to the agent. Give short, general advice that would prevent such failures on new \
tasks of this kind.{length}
Do not mention these tasks, their files, their numbers or their answers: a text that does is thrown out.
Reply with the whole new text inside one fenced block, in this form:

```text
(the new text)
```"""
_AGAIN = Message.user('Give only that new text, word for word, as JSON: {"text": "..."}')
_TEXT = {
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
    "additionalProperties": False,
}


def request(
    key: str,
    text: str,
    lost: Sequence[TrialTrace],
    shown: Sequence[tuple[Task, TrialTrace]],
    earlier: Sequence[str],
    max_tokens: int | None,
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
    # Shown an empty block, a small model copies it and writes its text below.
    now = f"Keep what is useful in the text now:\n````\n{text}\n````" if text.strip() else "So far it gets none."
    length = f" Use at most {max_tokens // 4} words." if max_tokens else ""
    return _REQUEST.format(key=key, now=now, findings="\n\n".join(findings), length=length)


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


async def propose(model: Model, prompt: str) -> Proposal:
    """A small model often leaves the fence out. It is then asked for its text again, in a form that can be enforced."""
    reply = (await model.complete(Request((asked := Message.user(prompt),)))).message
    if not (text := fenced(reply.text)) and reply.text and not reply.truncated:
        with suppress(RequestRefused, ValueError, LookupError, TypeError, AttributeError):
            reply = (await model.complete(Request((asked, reply, _AGAIN), schema=_TEXT))).message
            text = json.loads(reply.text)["text"].strip()
    if text:
        return Proposal(text=text)
    return Proposal(thrown_out="ran into max_tokens=" if reply.truncated else "had no text in a fenced block")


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
