"""Warns where YAML takes the rest of a prompt or an answer for a comment."""

import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from tasks.errors import note

_KEYS = frozenset({"prompt", "answer", "references", "requirements", "check", "user"})
# `ticket #2` and `gate # 4` read as text. A comment that is meant has a space after its sign, and then words.
_AS_TEXT = re.compile(r"[ \t]+#[^\s#].*| # \d.*|\n +#\d.*")
# In `What does the # key do?` the sentence goes on, and a comment would be set off by two spaces.
_IN_SENTENCE = re.compile(r"(?<=[^\W\d]) # [a-z].*[.?!]$", re.MULTILINE)


def note_cut_text(text: str, path: Path) -> None:
    """The text must have been loaded already, so that it is known to be within the limits."""
    if not (_AS_TEXT.search(text) or _IN_SENTENCE.search(text)):
        return
    for document in yaml.compose_all(text, yaml.CSafeLoader):
        for key, scalar in dict.fromkeys(_unquoted(document, None)):
            end = scalar.end_mark.index
            if lost := _AS_TEXT.match(text, end) or _IN_SENTENCE.match(text, end):
                note(
                    f"{path}: line {scalar.end_mark.line + 1}: YAML takes {lost[0].strip()[:40]!r} for a comment, so "
                    f"{key} ends at {scalar.value[-30:]!r}. Put the whole text in quotes."
                )


def _unquoted(node: yaml.Node, under: str | None) -> Iterator[tuple[str, yaml.ScalarNode]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _unquoted(value, key.value if key.value in _KEYS else under)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _unquoted(item, under)
    elif isinstance(node, yaml.ScalarNode) and under and not node.style:
        yield under, node
