"""ReadSkill, which gives the body of an arm's Agent Skill when the model asks for it."""

from typing import Annotated

from mcp_tools.core.errors import InvalidCall, ToolError
from mcp_tools.core.outcome import MAX_RESULT_CHARS
from mcp_tools.core.tool import Context, tool
from mcp_tools.core.workspace import SKILL_FILE, SKILLS, Workspace

_PART_CHARS = MAX_RESULT_CHARS - 500


@tool("ReadSkill", backend="Agent Skills", work="light", addition=True, on_request=True)
def read_skill(
    context: Context,
    name: Annotated[str, "the skill's name"],
    file: Annotated[str, "a path in the skill's folder"] = SKILL_FILE,
    part: Annotated[int, "of a long file"] = 1,
) -> str:
    """Read a skill's instructions, or another file that they refer to."""
    folder = context.workspace.resolve(SKILLS)
    if name not in (names := sorted(each.parent.name for each in folder.glob(f"*/{SKILL_FILE}"))):
        raise InvalidCall(f"There is no skill {name}. The skills are: {', '.join(names) or 'none'}.")
    place = f"{SKILLS}/{name}"
    path = Workspace(context.workspace.resolve(place)).file(file.removeprefix(f"{place}/"))
    if "\0" in (text := path.read_text("utf-8-sig", errors="replace")):
        raise ToolError(f"{file} is not text. Other tools find it at {context.workspace.relative(path)}.")
    if not (piece := text[(part - 1) * _PART_CHARS : part * _PART_CHARS]) and part != 1:
        raise InvalidCall(f"{file} has no part {part}.")
    more = f"\n[It goes on in part={part + 1}.]" if len(text) > part * _PART_CHARS else ""
    return f"[This skill's files are in {place}/]\n{piece}{more}"
