"""The number of a list's item, in the styles that Word, PowerPoint and HTML share."""

_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}
_LARGEST = 3999


def counter(number: int, style: str) -> str:
    """`style` is HTML's: `a`, `A`, `i` or `I`. Any other gives digits."""
    if style not in ("a", "A", "i", "I") or not 0 < number <= _LARGEST:
        return str(number)
    if style in "aA":
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    text = ""
    for letters, value in _ROMAN.items():
        times, number = divmod(number, value)
        text += letters * times
    return text.upper() if style == "I" else text
