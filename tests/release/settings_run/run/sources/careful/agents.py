from harnesses import Message, Trial


async def careful(trial: Trial, advice: str = "Be brief.") -> str:
    messages = [Message.system(advice), Message.user(trial.prompt)]
    while (reply := await trial.chat(messages, trial.tools)).tool_calls:
        messages += [reply, await trial.run_calls(reply.tool_calls)]
    return reply.text
