"""Between bytes and text, and other things that every package does with text."""

from collections.abc import Sequence

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# With Thai or a second Latin code page in the list, short Western files are taken for it.
CODE_PAGES = (
    *("cp1252", "cp1251", "koi8-r", "cp1253", "cp1255", "cp1256"),
    *("cp932", "euc_jp", "gb18030", "big5hkscs", "cp949"),
)


def detect_encoding(data: bytes, code_pages: Sequence[str] = CODE_PAGES) -> str | None:
    """One of `UNICODE`, or a guess among `code_pages`. None for what does not look like text."""
    import chardet

    allowed = (*UNICODE, *code_pages)
    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=allowed, compat_names=False)["encoding"]


def to_utf8(text: str) -> bytes:
    """Models write halves of surrogate pairs, and each of those becomes a question mark."""
    return text.encode(errors="replace")


def well_formed(text: str) -> str:
    return to_utf8(text).decode()


def comma_separated(text: str) -> list[str]:
    """The items of a flag's value, in which `,,` is a literal comma."""
    return [item.replace("\0", ",").strip() for item in text.replace(",,", "\0").split(",")]


def with_pairs_joined(text: str) -> str:
    """Each pair of surrogates becomes the character that it stands for, and a lone one the replacement character."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
