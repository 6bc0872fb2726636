"""An equation on one line, as a person would type it: x=(-b±√(b²-4ac))/(2a)."""

import re

from mcp_tools.documents.read.layout import around, lowered, raised
from mcp_tools.documents.read.office.package import Element, value


def equation(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(map(equation, element.iterfind(name))).strip()

    def each(name: str) -> list[str]:
        return [equation(child).strip() for child in element.iterfind(name)]

    def scripts() -> str:
        return lowered(part("sub")) + raised(part("sup"))

    match element.tag:
        case "t":
            return str(element.text or "").replace("\u2061", "")  # The invisible sign of applying a function.
        case "del" | "moveFrom":
            return ""
        case "f" if value(element, "fPr/type") == "noBar":
            return f"{part('num')} over {part('den')}"
        case "f":
            return f"{_grouped(part('num'))}/{_grouped(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            base = part("e")
            return (base if re.fullmatch(r"[\w.,]*", base) else _grouped(base)) + scripts()
        case "sPre":
            return f" {scripts()}{part('e')}"
        case "rad":
            return f"{raised(part('deg'))}√({part('e')})"
        case "nary":
            return f"{value(element, 'naryPr/chr', default='∫')}{scripts()} {part('e')}"
        case "d":
            opening, closing = value(element, "dPr/begChr", default="("), value(element, "dPr/endChr", default=")")
            return opening + value(element, "dPr/sepChr", default="|").join(each("e")) + closing
        case "func":
            argument = part("e")
            return part("fName") + (argument if _is_bracketed(argument) else f"({argument})")
        case "limLow" | "limUpp":
            return part("e") + around(part("lim"), "_(" if element.tag == "limLow" else "^(", ")")
        case "acc":
            return _grouped(part("e")) + value(element, "accPr/chr", default="\u0302")
        case "bar":
            return _grouped(part("e")) + ("\u0305" if value(element, "barPr/pos") == "top" else "\u0332")
        case "groupChr":
            return f"{value(element, 'groupChrPr/chr', default='⏟')}({part('e')})"
        case "m":
            return f"[{'; '.join(each('mr'))}]"
        case "mr":
            return ", ".join(each("e"))
        case "eqArr":
            return "; ".join(each("e")).replace("&", "")
        case "oMathPara":
            return "\n".join(each("oMath"))
    return _in_a_row(element)


def _in_a_row(parent: Element) -> str:
    """A fraction is set apart from a factor beside it, or 2 and ¾ would read as 23/4."""
    texts = [(child.tag, text) for child in parent if (text := equation(child))]
    line = ""
    for number, (tag, text) in enumerate(texts):
        following = texts[number + 1][1] if number + 1 < len(texts) else ""
        if tag == "f" and re.match(r"[\w(√]", following):
            text = f"({text})"
        elif tag in ("f", "func", "nary") and re.search(r"[\w)]$", line):
            text = f" {text}"
        line += text
    return line


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.,]+|\w", text) or _is_bracketed(text) else f"({text})"


def _is_bracketed(text: str) -> bool:
    """Whether one pair of brackets holds all of it, which is not so in (a)+(b)."""
    depth = 0
    for at, character in enumerate(text, 1):
        depth += (character == "(") - (character == ")")
        if not depth:
            return at == len(text) > 1
    return False
