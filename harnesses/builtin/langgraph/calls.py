"""Running the calls of one turn, less those whose results are already known."""

from dataclasses import replace

from harnesses import Message, ToolCall, ToolResult
from harnesses.builtin.langgraph import prompts
from harnesses.builtin.langgraph.files import snapshot
from harnesses.builtin.langgraph.journal import Entry, identity
from harnesses.builtin.langgraph.state import State, TrialContext

READ_ONLY = frozenset(
    """ImageDescription ImageQualityTest OCR RegionAttributeDescription SoundCharacteristicExtraction
    SpeechToText TextToBbox VideoDescription VideoOCR VideoObjectDetection GoogleSearch ReadCSV ReadDOCX
    ReadPDF ReadPPTX ReadText ReadXLSX Calculator CountGivenObject MathOCR""".split()  # noqa: SIM905
)
"""After these tools there is no need to look through the workspace, which may hold thousands of files."""


async def run_calls(state: State, context: TrialContext) -> State:
    if not state.calls:
        return replace(state, outcomes=())
    thought = state.reply.text if state.reply and not state.guided and state.reply.text != state.plan else ""
    state = await (_run_new(state, context) if context.parts.repeat_guard else _run(state, state.calls, context))
    outcomes = (replace(state.outcomes[0], thought=thought), *state.outcomes[1:])
    return replace(
        state,
        outcomes=outcomes,
        journal=(*state.journal, *(outcome for outcome in outcomes if not outcome.repeat)),
        messages=() if state.guided else (*state.messages, Message.results(*(entry.result for entry in outcomes))),
    )


async def _run_new(state: State, context: TrialContext) -> State:
    """Gives an outcome for every call, and runs only those whose results are not known."""
    keys = [identity(call) for call in state.calls]
    earlier = [(place, entry) for place, entry in enumerate(state.journal) if entry.key in keys]
    if earlier and (stateful := {tool.name for tool in context.trial.tools if tool.stateful}):
        # What a stateful tool said stands only until another call to one of them.
        last = max((place for place, entry in enumerate(state.journal) if entry.call.name in stateful), default=0)
        earlier = [(place, entry) for place, entry in earlier if place == last or entry.call.name not in stateful]
    if earlier:  # A server may have written a file in the meantime.
        state = replace(state, files=await snapshot(context.trial.workspace, state.files))
    known = {entry.key: entry for _, entry in earlier if entry.files == state.files}
    if new := {key: call for key, call in zip(keys, state.calls, strict=True) if key not in known}:
        state = await _run(state, tuple(new.values()), context)
        known |= zip(new, state.outcomes, strict=True)

    # Asking again for a result that was shortened is how the model gets it back, and is no repeat.
    in_sight = {entry.key for place, entry in earlier if state.guided or place >= state.abridged} - new.keys()
    outcomes = []
    for key, call in zip(keys, state.calls, strict=True):
        result = replace(known[key].result, call_id=call.id)
        if repeat := key in in_sight:
            context.trial.note("repeat", f"{call.name} was not run again.")
            result = replace(result, text=prompts.REPEATED, images=())
        outcomes.append(Entry(call, result, known[key].files, repeat=repeat))
        in_sight.add(key)
    return replace(state, outcomes=tuple(outcomes))


async def _run(state: State, calls: tuple[ToolCall, ...], context: TrialContext) -> State:
    trial, files = context.trial, state.files
    results = [part for part in (await trial.run_calls(calls)).parts if isinstance(part, ToolResult)]
    if any(call.name not in READ_ONLY for call in calls):
        files = await snapshot(trial.workspace, files)
    # Of calls that ran side by side, one may have read a file before another wrote it.
    seen = files if len(calls) == 1 else state.files
    outcomes = tuple(Entry(call, result, seen) for call, result in zip(calls, results, strict=True))
    return replace(state, files=files, outcomes=outcomes)
