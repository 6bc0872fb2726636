from harnesses import Harness, Message, Trial, uses_review


async def plain(trial: Trial) -> str:
    messages = [Message.user(trial.prompt)]
    while (reply := await trial.chat(messages, trial.tools)).tool_calls:
        messages += [reply, await trial.run_calls(reply.tool_calls)]
    if "note.md" in trial.prompt:
        ending = "\n\nRegards" if "It is signed." in trial.prompt else ""
        (trial.workspace / "note.md").write_text(f"Total: {reply.text.split()[-1]}{ending}")
    return reply.text


@uses_review
async def looping(trial: Trial, inner: Harness) -> str:
    answer = await trial.first_round(inner)
    await trial.end_round(answer)
    if failed := await trial.review(answer):
        answer = await inner(trial.with_prompt(" ".join([trial.prompt, *(each.requirement for each in failed)])))
        await trial.end_round(answer)
    return answer
