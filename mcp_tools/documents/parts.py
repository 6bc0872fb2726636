"""Long text in parts of a bounded size, which put together are the whole of it."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from threading import Lock

Parts = Iterator[tuple[str, bool]]


def parts(pieces: Iterable[str], size: int) -> Parts:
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


def start_of(pieces: Iterable[str], characters: int) -> str:
    """The text up to the piece that takes it past that many characters. No later piece is read."""
    taken, length = [], 0
    for piece in pieces:
        taken.append(piece)
        if (length := length + len(piece)) > characters:
            break
    return "".join(taken)


class Bookmarks:
    """The long texts that were read last, each as far as it was read, so that the next part costs only itself."""

    def __init__(self, texts: int) -> None:
        self._texts = texts
        self._open: dict[Hashable, tuple[list[tuple[str, bool]], Parts]] = {}
        self._lock = Lock()

    def read(
        self, key: Hashable, start: Callable[[], Parts], wanted: int, stop: Callable[[], bool]
    ) -> list[tuple[str, bool]]:
        """The parts up to the wanted one, or fewer if the text ends or `stop` says so. `key` stands for the text."""
        # Taken out while it is read, so that no two threads share a reader and one that failed is not kept.
        with self._lock:
            kept = self._open.pop(key, None)
        read, rest = kept or ([], start())
        while not read or (len(read) < wanted and read[-1][1] and not stop()):
            read.append(next(rest))
        asked = read[:wanted]
        if read[0][1]:
            with self._lock:
                self._open[key] = read, rest if read[-1][1] else iter(())
                if len(self._open) > self._texts:
                    del self._open[next(iter(self._open))]
        return asked
