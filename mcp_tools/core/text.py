"""Text that UTF-8 can hold. Models write halves of surrogate pairs, and each of those becomes a question mark."""


def to_utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def well_formed(text: str) -> str:
    return to_utf8(text).decode()
