"""Long text in parts of a bounded size, which put together are the whole of it."""

from collections.abc import Iterable, Iterator


def parts(pieces: Iterable[str], size: int) -> Iterator[tuple[str, bool]]:
    """Each part, and whether more follows. A part ends with a line where it can."""
    held: list[str] = []
    length = 0
    for piece in pieces:
        held.append(piece)
        length += len(piece)
        if length > size:
            text, start = "".join(held), 0
            while len(text) - start > size:
                earliest, latest = start + size // 2, start + size
                end = text.rfind("\n", earliest, latest) + 1 or text.rfind(" ", earliest, latest) + 1 or latest
                yield text[start:end], True
                start = end
            held, length = [text[start:]], len(text) - start
    yield "".join(held), False
