"""A harness of your own: gta-harness compare --harness react docs/examples/my_agent.py:run"""

from harnesses import Message, Trial


async def run(trial: Trial, advice: str = "Use the tools, and check each result.") -> str:
    messages = [Message.system(advice), Message.user(trial.prompt)]
    while trial.remaining.turns > 1:
        reply = await trial.chat(messages, trial.tools)
        if not reply.tool_calls:
            return reply.text
        messages += [reply, await trial.run_calls(reply.tool_calls)]
    messages.append(Message.user("Answer now, from what you have."))
    return (await trial.chat(messages, trial.tools, tool_choice="none")).text
