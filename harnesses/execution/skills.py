"""Reads a folder of Agent Skills: each is a folder with a `SKILL.md`, whose front matter names and describes it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from harnesses.loading.named_paths import files_under
from mcp_tools.core.workspace import SKILL_FILE, SKILLS
from tasks.errors import InputError
from tasks.task import TaskFile
from tasks.text_files import file_text

MOST_FILES = 2000
MOST_BYTES = 64 * 2**20
"""Of all the skills together, since every trial gets a copy."""

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)", re.DOTALL)
_CATALOGUE = (
    "You have these skills. When one fits the task, first read its instructions with the tool ReadSkill, "
    "and follow them."
)


@dataclass(frozen=True)
class Skill:
    name: str
    description: str
    files: tuple[TaskFile, ...]
    """With their paths in a trial's workspace."""


def read_skills(folder: Path) -> tuple[Skill, ...]:
    """`folder` holds skills, or is one."""
    found = sorted(folder.glob(SKILL_FILE)) or sorted(folder.glob(f"*/{SKILL_FILE}"))
    if not found:
        raise InputError(f"{folder} holds no skill. A skill is a folder with a {SKILL_FILE}: name it, or its parent.")
    skills = tuple(map(_skill, found))
    if twice := [name for name, count in Counter(skill.name for skill in skills).items() if count > 1]:
        raise InputError(f"Two skills in {folder} have the name {twice[0]}. Rename one.")
    sizes = [file.source.stat().st_size for skill in skills for file in skill.files]
    if len(sizes) > MOST_FILES or sum(sizes) > MOST_BYTES:
        raise InputError(f"The skills in {folder} pass the limit of {MOST_FILES:,} files or {MOST_BYTES >> 20} MB.")
    return skills


def catalogue(skills: Iterable[Skill]) -> str:
    lines = [f"- {skill.name}: {skill.description}" for skill in skills]
    return "\n".join([_CATALOGUE, *lines]) if lines else ""


def _skill(path: Path) -> Skill:
    import yaml

    if not (head := _FRONT_MATTER.match(file_text(path).text)):
        raise InputError(f"{path} must start with its name: and description:, between two lines of ---.")
    try:
        fields = yaml.load(head[1], yaml.BaseLoader)
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise InputError(f"{path}: its front matter is not YAML: {problem}. Quote a value that has a colon.") from None
    fields = fields if isinstance(fields, dict) else {}
    name, description = fields.get("name", path.resolve().parent.name), fields.get("description")
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w-]{0,63}", name):
        raise InputError(f"{path}: a skill's name has up to 64 letters, digits and hyphens, and {name!r} does not.")
    if not isinstance(description, str) or not description.strip():
        raise InputError(f"{path} needs a description:, which tells the model when to use the skill.")
    inside = (file.relative_to(path.parent) for file in files_under(path.parent) if file.is_file())
    # Hidden files may hold keys, and no bundle would have them.
    shown = (file for file in inside if not any(part.startswith(".") for part in file.parts))
    files = (TaskFile(path=f"{SKILLS}/{name}/{file.as_posix()}", source=path.parent / file) for file in shown)
    return Skill(name, " ".join(description.split()), tuple(files))
