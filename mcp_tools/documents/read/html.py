"""A web page as Markdown: what a reader sees, without scripts and styles."""

import re
from base64 import b64decode
from binascii import Error as NotBase64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from mcp_tools.documents.read import text


def read(path: Path, encoding: str) -> Iterator[str]:
    page = BeautifulSoup("".join(text.read(path, encoding)), "lxml")
    title = page.head.title.get_text().strip() if page.head and page.head.title else ""
    # Not the whole head: without a body tag, lxml leaves elements such as nav and section in it.
    for unseen in page(["title", "script", "style", "template"]):
        unseen.extract()
    for span in page.select("span + span"):
        span.insert_before(" ")  # Style sheets set them apart, as a dish and its price.
    for image in page("img"):
        image.replace_with(f"[image: {image['alt']}]" if image.get("alt") else "[image]")
    for link in page.select('a[href^="data:"]'):
        link.unwrap()
    converter = MarkdownConverter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )
    body = converter.convert_soup(page).strip()
    yield f"{body}\n" if title in body else f"# {title}\n\n{body}\n"


def inline_images(path: Path) -> Iterator[bytes]:
    for encoded in re.findall(r"data:image/[\w.+-]+;base64,([\w+/=\s]+)", "".join(text.read(path))):
        with suppress(NotBase64):
            yield b64decode(encoded)
