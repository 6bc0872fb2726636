"""Patterns in how a trial ended, and in what it said last."""

import re

from evaluation.patterns.trace import TrialTrace

_NUMBER = re.compile(r"(?<![\d.])\d+(?:\.\d+)?")
_THOUSANDS = re.compile(r",(?<=\d,)(?=\d{3}(?!\d))")
_INTENT = re.compile(r"\b(?:I will|I['’]ll|I['’]m going to|I am going to|let me(?! know)|let['’]s)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_ASKS = re.compile(r"\b(?:(?:could|can|would) you(?! like)|please (?:provide|specify|confirm|tell|share))\b", re.I)
_VERDICTS = ("yes", "no", "true", "false")
SHORT_ANSWER = 3
"""In words. In a longer answer without a number, nothing marks the words that are the result."""


def context_overflow(trace: TrialTrace) -> int | None:
    """overflowed its context

    Shorten old tool results, or start again from a summary, before the window is full.
    """
    overflows = (step for step, chat in trace.chats.items() if chat.failure == "overflow")
    return next(overflows, trace.last_step if trace.record.cause == "overflow" else None)


def reply_cut(trace: TrialTrace) -> int | None:
    """had a reply cut at the output limit

    Ask for shorter replies or have the model go on, or raise the model's max_tokens=.
    """
    cut = (step for step, reply in trace.replies.items() if reply.truncated)
    return next(cut, trace.last_step if trace.record.cause == "reply_cut" else None)


def refused(trace: TrialTrace) -> bool:
    """was refused or filtered by the provider

    Look for what the harness adds to the request that sets the filter off.
    """
    return trace.record.cause == "refused"


def crashed(trace: TrialTrace) -> bool:
    """crashed

    Mend the error that the trial's record gives.
    """
    return trace.record.status == "harness_error" and trace.record.cause not in ("overflow", "refused")


def out_of_budget(trace: TrialTrace) -> bool:
    """reached a limit before it had answered

    Watch what is left of the budget, and keep a turn for the answer.
    """
    return trace.record.status == "budget"


def forced_answer(trace: TrialTrace) -> bool:
    """had to answer on its last turn

    Spend fewer turns on plans and repeats, or make several calls in a turn.
    """
    return trace.record.cause in ("forced_answer", "turn_limit") and trace.record.status == "completed"


def no_answer(trace: TrialTrace) -> bool:
    """ended with no answer and no file

    When a reply is empty, ask again.
    """
    return trace.chose_to_stop and not (trace.record.answer.strip() or trace.record.deliverables)


def announced_only(trace: TrialTrace) -> bool:
    """said what it would do next, and stopped

    When a reply without a call announces more work, tell the model to go on.
    """
    return _ends_alone(trace) and bool(_INTENT.search(_SENTENCE_END.split(trace.record.answer[-400:].strip())[-1]))


def asked_nobody(trace: TrialTrace) -> bool:
    """ended by asking a user who is not there

    Say in the prompt that nobody will reply, and that the tools can find what is missing.
    """
    return _ends_alone(trace) and bool(_ASKS.search(trace.record.answer[-300:]))


def unsupported_answer(trace: TrialTrace) -> bool:
    """gave an answer that is in no tool result

    Have the model work the result out with a tool, and quote it.
    """
    results = "\n".join(call.result for call in trace.calls if not call.error)
    if trace.record.kind != "answer" or not results or trace.record.status != "completed":
        return False
    answer, asked = trace.record.answer, trace.task.prompt if trace.task else ""
    given = set(_numbers(asked))
    if stated := [number for number in _numbers(answer) if number not in given]:
        return not _is_among(stated[-1], results)
    words, known = re.findall(r"[^\W\d]{2,}", answer.lower()), f"{asked}\n{results}".lower()
    return 0 < len(words) <= SHORT_ANSWER and not any(word in known or word in _VERDICTS for word in words)


def stopped_early(trace: TrialTrace) -> bool:
    """stopped with most of its budget left

    Have the model check its work against the request before it answers.
    """
    if not (trace.budget and _ends_alone(trace)):
        return False
    record, budget = trace.record, trace.budget
    spent = [
        (record.model_calls, budget.max_model_calls),
        (record.tool_calls, budget.max_tool_calls),
        (record.input_tokens + record.output_tokens, budget.max_total_tokens),
        (record.cost_usd or 0, budget.max_cost),
        (record.seconds, budget.timeout),
    ]
    return all(2 * used < limit for used, limit in spent if limit)


def _ends_alone(trace: TrialTrace) -> bool:
    return trace.chose_to_stop and not (trace.task and trace.task.has_user)


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(_THOUSANDS.sub("", text))


def _is_among(number: str, results: str) -> bool:
    """Rounding is allowed for. A comma in a result may part thousands, or the cells of a row."""
    value, slack = float(number), 0.5001 * 10 ** -len(number.partition(".")[2])
    # For speed, only those words are read that hold the last digits of its whole part, or of the one below.
    digits = int(number.partition(".")[0][-3:])
    same, below = str(digits), str((digits - 1) % 1000)
    near = " ".join([word for word in results.split() if same in word or below in word])
    return any(abs(float(each) - value) <= slack for each in {*_NUMBER.findall(near), *_numbers(near)})
