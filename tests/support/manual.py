"""The README and the pages of docs/, for tests that run what they show."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    """`language` is a pattern."""
    return re.findall(rf"^```(?:{language})\n(.*?)^```", text(page), re.DOTALL | re.MULTILINE)


def commands(page):
    """Each shell command, with what the page says that it prints."""
    found = []
    for block in blocks(page, "sh|console"):
        prompt = r"\$ " if block.startswith("$ ") else ""
        for part in re.split(rf"^{prompt}", block.replace("\\\n", ""), flags=re.MULTILINE):
            command, _, printed = part.partition("\n")
            if command:
                found.append((re.sub(r"\s+# [^']*$", "", command), printed))
    return found


def visible(output):
    """Its lines as a page shows them: a table pads its rows with spaces, which a page does not keep."""
    return [line.rstrip() for line in output.strip().splitlines()]


def shows(shown, printed):
    """Whether a page quotes this output. A line of `...` stands for other lines, and ` ...` for the rest of one."""

    def pattern(line):
        if line.strip() == "...":
            return r"(?:.*\n)+"
        return re.escape(line.removesuffix(" ...")) + (r"\s.*\n" if line.endswith(" ...") else r"\n")

    return bool(re.fullmatch("".join(map(pattern, visible(shown))), "".join(f"{line}\n" for line in visible(printed))))
