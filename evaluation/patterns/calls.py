"""Patterns in a trial's tool calls."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from evaluation.patterns.reference import changes_state
from evaluation.patterns.trace import TracedCall, TrialTrace
from evaluation.records.server_signs import has_call_in_text

_CUT = re.compile(r"\[Cut at [\d,]+ |\[The first [\d,]+ bytes are left out")
_NAME_OR_ID = re.compile(r"(?=.*(?:\d|@|\.[A-Za-z]))(?=.*[A-Za-z])[\w#@./-]{4,80}")
_WRITTEN_CALL = re.compile(
    r"""\b(\w[\w.-]*)\(\s*(?:\w+\s*=|["'{])"""
    r"""|"(?:name|tool|function)":\s*"([^"]+)",\s*"(?:arguments|args|parameters|input)\""""
    r"|\bAction: *(\S+)\s+Action Input:"
)
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff", ".avif")


def call_in_text(trace: TrialTrace) -> int | None:
    """wrote a tool call as text, and it never ran

    Parse calls out of the text, or tell the model that this one did not run.
    """
    for step, reply in trace.replies.items():
        if reply.tool_calls or trace.chats[step].schema:
            continue
        later = [call for call in trace.calls if call.step >= step]
        if later and later[0].step == step:
            continue
        written = {name for match in _WRITTEN_CALL.findall(reply.text) for name in match} & trace.tool_names
        if any(not any(name.endswith(call.name) for call in later) for name in written):
            return step
        if not later and has_call_in_text(reply.text, trace.offered):
            return step
    return None


def gave_up_after_error(trace: TrialTrace) -> int | None:
    """stopped after a tool error, without another try

    After a failed call, ask for a corrected one before accepting an answer.
    """
    last = _last_calls(trace)
    worked = [(call.name, call.arguments) for call in last if not call.error]
    failed = (call for call in last if call.error and (call.name, call.arguments) not in worked)
    return next((call.step + 1 for call in failed), None)


def gave_up_after_empty(trace: TrialTrace) -> int | None:
    """stopped after an empty result, without another try

    When a lookup finds nothing, ask for a broader one or for another tool.
    """
    last = _last_calls(trace)
    if last and all(call.result.strip() in ("", "[]", "{}") and not changes_state(call.name) for call in last):
        return last[0].step + 1
    return None


def no_tool(trace: TrialTrace) -> int | None:
    """called no tool

    Require a tool call on the first turn, or have the model plan its calls first.
    """
    return trace.last_step if trace.replies and trace.tool_names and not trace.calls else None


def input_unread(trace: TrialTrace) -> int | None:
    """never read an input file

    Before accepting an answer, name the files that no call has opened.
    """
    return trace.last_step if trace.replies and any(unread_inputs(trace)) else None


def unread_inputs(trace: TrialTrace) -> Iterator[str]:
    given = [text for call in trace.calls if trace.inputs and not call.error for text in _strings(call.arguments)]
    for path, opening in trace.inputs.items():
        file = PurePosixPath(path)
        # A tool finds a file without its extension, and a harness may hand a file to the model itself.
        is_named = file.stem in given or any(file.name in text for text in given)
        is_shown = trace.record.conduct.images_sent and file.suffix.lower() in _PICTURES
        if not (is_named or is_shown or (opening and opening in trace.told(trace.last_step))):
            yield path


def repeated_call(trace: TrialTrace) -> int | None:
    """repeated a call, and got the same result

    Answer a repeat with a reminder of the first result, and ask for something else.
    """
    made = set()
    for call in trace.calls:
        if (same := (call.round, call.name, call.result, json.dumps(call.arguments, sort_keys=True))) in made:
            return call.step
        made.add(same)
    return None


def invalid_call(trace: TrialTrace) -> int | None:
    """called an unknown tool, or with arguments that do not fit

    Constrain arguments to the tool's schema, and send the schema back with the error.
    """
    return next((call.step for call in trace.calls if call.error == "invalid"), None)


def invented_argument(trace: TrialTrace) -> int | None:
    """failed a call on a name or id that it had not been given

    List the files or ids that exist, and have the model look one up before it uses it.
    """
    for call in trace.calls:
        if call.error == "failed" and (names := list(filter(_NAME_OR_ID.fullmatch, _strings(call.arguments)))):
            known = "\n".join([trace.told(call.step), *trace.inputs, *trace.record.deliverables]).lower()
            if any(name.rpartition("/")[2].lower() not in known for name in names):
                return call.step
    return None


def result_cut(trace: TrialTrace) -> int | None:
    """got a tool result that was cut

    Have the model read on, or ask for a smaller part.
    """
    return next((call.step for call in trace.calls if "[" in call.result and _CUT.search(call.result)), None)


def unasked_change(trace: TrialTrace) -> int | None:
    """changed state in a way that the reference solution does not

    Have each change checked against the request and the rules before it is made.
    """
    places = trace.record.grade.unasked if trace.record.grade else ()
    return next((trace.door_calls[place].step for place in places if place < len(trace.door_calls)), None)


def reference_skipped(trace: TrialTrace) -> int | None:
    """skipped a tool that the reference solution uses

    Have the model list the steps first, and check them off before it answers.
    """
    skipped = trace.record.grade and trace.record.grade.skipped
    # With no call at all, or with an input unread, another pattern says the same more plainly.
    return trace.last_step if skipped and trace.calls and not input_unread(trace) else None


def tool_error(trace: TrialTrace) -> int | None:
    """had a tool call fail along the way

    Say in the prompt which tool suits which input, and pass errors on whole.
    """
    step = next((call.step for call in trace.calls if call.error == "failed"), None)
    return None if step is None or gave_up_after_error(trace) == step + 1 else step


def _last_calls(trace: TrialTrace) -> list[TracedCall]:
    """Those of the last step that had any, if the model saw their results and chose to make no more."""
    if not (trace.calls and trace.chose_to_stop and trace.calls[-1].step < trace.last_step):
        return []
    return [call for call in trace.calls if call.step == trace.calls[-1].step]


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
