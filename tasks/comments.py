"""Finds where YAML takes the rest of a prompt or an answer for a comment."""

import re
from collections.abc import Iterator

import yaml

_KEYS = frozenset({"prompt", "answer", "choices", "references", "requirements", "check", "user", "system"})
# `ticket #2` and `gate # 4` read as text. A comment that is meant has a space after its sign, and then words.
_AS_TEXT = re.compile(r"[ \t]+#[^\s#].*| # [A-Z]?\d.*|\n +#\d.*")
# In `What does the # key do?` the sentence goes on, and a comment would be set off by two spaces.
_IN_SENTENCE = re.compile(r"(?<=[^\W\d]) # [a-z].*[.?!]$", re.MULTILINE)
# In `answer: 42 # 6 * 7` the comment shows the working.
_AFTER_NUMBER = re.compile(r"-?[\d.]+ # .*")


def cut_texts(text: str) -> dict[int, str]:
    """What is cut from each task, by its place in the list. The text must be known to be within the limits."""
    if "#" not in text or not (_AS_TEXT.search(text) or _IN_SENTENCE.search(text)):
        return {}
    cuts: dict[int, str] = {}
    for document in yaml.compose_all(text, yaml.CSafeLoader):
        for at, entry in enumerate(document.value if isinstance(document, yaml.SequenceNode) else [document]):
            if found := list(filter(None, (_cut(key, scalar, text) for key, scalar in _unquoted(entry, None)))):
                cuts[at] = (
                    f"{'; '.join(found)}. Put the whole text in quotes, or two spaces before and one after the #."
                )
    return cuts


def _cut(key: str, scalar: yaml.ScalarNode, text: str) -> str | None:
    end = scalar.end_mark.index
    lost = _AS_TEXT.match(text, end) or _IN_SENTENCE.match(text, end)
    if not lost or _AFTER_NUMBER.fullmatch(scalar.value + lost[0]):
        return None
    left = f"ends at {scalar.value[-30:]!r}" if scalar.value else "is empty"
    return f"line {scalar.end_mark.line + 1}: YAML takes {lost[0].strip()[:40]!r} for a comment, so {key} {left}"


def _unquoted(node: yaml.Node, under: str | None) -> Iterator[tuple[str, yaml.ScalarNode]]:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value != "metadata":
                yield from _unquoted(value, key.value if key.value in _KEYS else under)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _unquoted(item, under)
    elif isinstance(node, yaml.ScalarNode) and under and not node.style:
        yield under, node
