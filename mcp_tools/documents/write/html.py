"""A page or a fragment as a whole HTML file that browsers decode correctly."""

import re
from html import escape

from mcp_tools.core.errors import ToolError
from mcp_tools.documents.write.input import printable, unwrapped

_CHARSET = '<meta charset="utf-8">'
_PAGE = """<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
</head>
<body>
{body}
</body>
</html>
"""


def write_html(code: str, title: str) -> bytes:
    code = unwrapped(printable(code), "html|").strip()
    if not code.startswith("<") and (fence := re.search(r"(?s)```html\s(.*)```", code)):
        code = fence[1].strip()  # A fence among prose.
    if not code:
        raise ToolError("html_code is empty.")
    openings = (re.search(rf"(?i)<{tag}(\s[^>]*)?>", code) for tag in ("head", "html", "!doctype"))
    opening = next(filter(None, openings), None)
    if opening is None:
        return _PAGE.format(title=escape(title), body=code).encode()
    code, declared = re.subn(r"""(?i)(<meta\s[^>]*charset\s*=\s*["']?)[\w-]+""", r"\1utf-8", code, count=1)
    if not declared:
        code = f"{code[: opening.end()]}\n{_CHARSET}{code[opening.end() :]}"
    return f"{code}\n".encode()
