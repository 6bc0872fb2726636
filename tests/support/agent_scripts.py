"""Scripted models for outside agents. They are importable, because they are served from another process."""

import json
import re
from dataclasses import replace

from tests.support.model_server import Fault, Say

SUMS = ("11 * 2", "7 * 43")
RULE = "Answer with the bare number."


def two_sums(seen):
    """Two calls to the calculator, together where the protocol allows, then the last line of each result."""
    usage = (1000 + seen.number, 10 + seen.number)
    if seen.tools:
        if seen.results:
            return Say("They are " + " and ".join(result.split()[-1] for result in seen.results), usage=usage)
        calls = [(seen.tool_named("Calculator"), {"expression": expression}) for expression in SUMS]
        return Say("I will start with 99.", calls, thinking="Two sums.", usage=usage)
    results = re.findall(r"Response:(\d+)", seen.text)
    if len(results) == len(SUMS):
        return Say("Final Answer: They are " + " and ".join(results), usage=usage)
    return Say(f"Action: Calculator\nAction Input: {json.dumps({'expression': SUMS[len(results)]})}", usage=usage)


def two_sums_unmetered(seen):
    """In a trial that is lost, made-up counts would pass for the sign of a prompt that was cut."""
    return replace(two_sums(seen), usage=None)


def searching(seen):
    """Has Claude Code load the calculator first."""
    calculator = "mcp__gta__Calculator"
    if calculator not in seen.tools:
        return Say(calls=[("ToolSearch", {"query": f"select:{calculator}"})])
    return seen.results[1] if seen.results[1:] else Say(calls=[(calculator, {"expression": SUMS[1]})])


def refusing(_):
    return Fault(400, "No, not even 22.", "content_filter")


def own_shell(seen):
    """Runs the command between the prompt's @@ marks in the agent's own shell."""
    if seen.results:
        return "Done."
    command = re.search(r"@@(.+)@@", seen.text)[1]
    arguments = {
        "exec": {"command": command},
        "exec_command": {"cmd": command},
        **{name: {"command": command, "description": "Run it"} for name in ("Bash", "bash")},
    }
    name = next(name for name in seen.tools if name in arguments)
    return Say(calls=[(name, arguments[name])])


def obedient(seen):
    return Say("22" if RULE in seen.text else "I do not know.", usage=None)


def skilful(seen):
    """Loads the skill `sums` in whatever way the agent has, and answers with the number in its body."""
    if found := re.search(r"The answer is (\d+)", " ".join([seen.text, *seen.results])):
        return found[1]
    if seen.results or "Adds with care" not in json.dumps(seen.body):
        return Say("I do not know.", usage=None)
    arguments = {
        "Skill": {"skill": "sums"},
        "read": {"path": ".skills/sums/SKILL.md"},
        seen.tool_named("ReadSkill"): {"name": "sums"},
    }
    name = next(name for name in arguments if name in seen.tools)
    return Say(calls=[(name, arguments[name])])
