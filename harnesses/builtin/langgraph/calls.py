"""Running the calls of one turn, less those whose results are already known."""

from dataclasses import replace

from harnesses import Message, ToolResult, Trial
from harnesses.builtin.langgraph import prompts
from harnesses.builtin.langgraph.files import snapshot
from harnesses.builtin.langgraph.journal import Entry, identity
from harnesses.builtin.langgraph.state import State


async def run_calls(state: State, trial: Trial) -> State:
    if not state.calls:
        return replace(state, outcomes=())
    before = snapshot(trial.workspace)
    known = {identity(entry.call): entry for entry in state.journal if entry.files == before}
    new = {identity(call): call for call in state.calls if identity(call) not in known}
    if new:
        results = [part for part in (await trial.run_calls(list(new.values()))).parts if isinstance(part, ToolResult)]
        # Of calls that ran side by side, one may have read a file before another wrote it.
        files = snapshot(trial.workspace) if len(new) == 1 else before
        known |= {key: Entry(call, result, files) for (key, call), result in zip(new.items(), results, strict=True)}

    # Asking again for a result that was shortened is how the model gets it back, and is no repeat.
    in_sight = {identity(entry.call) for entry in state.journal[0 if state.guided else state.abridged :]} - new.keys()
    thought = state.reply.text if state.reply and not state.guided and state.reply.text != state.plan else ""
    outcomes: list[Entry] = []
    for call in state.calls:
        entry, repeat = known[identity(call)], identity(call) in in_sight
        result = replace(entry.result, call_id=call.id)
        if repeat:
            trial.note("repeat", f"{call.name} was not run again.")
            result = replace(result, text=prompts.REPEATED, images=())
        outcomes.append(Entry(call, result, entry.files, "" if outcomes else thought, repeat))
        in_sight.add(identity(call))
    return replace(
        state,
        outcomes=tuple(outcomes),
        journal=(*state.journal, *(outcome for outcome in outcomes if not outcome.repeat)),
        messages=() if state.guided else (*state.messages, Message.results(*(entry.result for entry in outcomes))),
    )
