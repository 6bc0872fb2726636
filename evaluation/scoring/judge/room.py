"""Who gets the judge's limited room: first the files that the task or the answer names."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

ASKED_FOR, HANDED_IN, HINTED_AT, UNNAMED = range(4)


class Mentions:
    def __init__(self, asked: str, answer: str = "") -> None:
        """`asked` is the prompt and the requirements. It outranks the answer, which may list every scratch file."""
        self._texts = {ASKED_FOR: asked.casefold(), HANDED_IN: answer.casefold()}

    def ranks(self, names: Sequence[str]) -> dict[str, int]:
        """By path. A bare `index.js` means the one nearest to the top, and not those of every installed package."""
        paths = {name: PurePosixPath(name.casefold()) for name in names}
        top: dict[str, int] = {}
        for path in paths.values():
            top[path.name] = min(top.get(path.name, len(path.parts)), len(path.parts))
        return {name: self._rank(path, len(path.parts) == top[path.name]) for name, path in paths.items()}

    def _rank(self, path: PurePosixPath, is_top: bool) -> int:
        for rank, text in self._texts.items():
            if _stands_in(path.name if is_top else str(path), text):
                return rank
        # Its folder, its archive, or its name as a word: "the report" for report.md.
        hints = [f"{path.parent}/", *(str(parent) for parent in path.parents if parent.suffix == ".zip")]
        hints += [path.stem] if is_top and len(path.stem) > 3 else []
        is_hinted = any(_stands_in(hint, text) for hint in hints for text in self._texts.values())
        return HINTED_AT if is_hinted else UNNAMED


def _stands_in(name: str, text: str) -> bool:
    # ASCII, since Chinese and Japanese put no space around a name.
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text, re.ASCII))


def shares(wants: Sequence[int], ranks: Sequence[int], room: int) -> list[int]:
    """Each rank is served before the next, but leaves it a tenth of the room, or a third if it is cut in any case."""
    given = [0] * len(wants)
    for rank in sorted(set(ranks)):
        own = [at for at in range(len(wants)) if ranks[at] == rank]
        later = sum(want for want, other in zip(wants, ranks, strict=True) if other > rank)
        fits = sum(wants[at] for at in own) <= room - min(later, room // 10)
        kept = min(later, room // (10 if fits else 3))
        for at, share in zip(own, equal_shares([wants[at] for at in own], room - kept), strict=True):
            given[at] = share
            room -= share
    return given


def equal_shares(wants: Sequence[int], room: int) -> list[int]:
    """Each gets what it wants or an equal part of what the smaller ones leave, so no file crowds out another."""
    given = [0] * len(wants)
    for served, at in enumerate(sorted(range(len(wants)), key=lambda at: wants[at])):
        given[at] = min(wants[at], -(-room // (len(wants) - served)))
        room -= given[at]
    return given
