"""Make the starter suite's pictures and PDFs again: `python tasks/suites/starter/make_files.py [FOLDER]`."""

import sys
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A5
from reportlab.pdfgen.canvas import Canvas

FONTS = Path(get_data_path(), "fonts", "ttf")


def draw_receipt(path: Path, shop: str, rows: list[tuple[str, str]], footer: str) -> None:
    image = Image.new("RGB", (460, 190 + 44 * len(rows)), "#fbfaf5")
    draw = ImageDraw.Draw(image)
    font = ImageFont.truetype(FONTS / "DejaVuSansMono.ttf", 24)
    draw.text((230, 45), shop, "black", ImageFont.truetype(FONTS / "DejaVuSansMono-Bold.ttf", 30), "mm")
    draw.line((30, 80, 430, 80), "gray", 2)
    for row, (item, price) in enumerate(rows):
        draw.text((30, 115 + 44 * row), item, "black", font, "lm")
        draw.text((430, 115 + 44 * row), price, "black", font, "rm")
    draw.text((230, image.height - 45), footer, "black", font, "mm")
    image.save(path)


def draw_sign(path: Path, colour: str, title: str, lines: list[str]) -> None:
    image = Image.new("RGB", (720, 170 + 64 * len(lines)), colour)
    draw = ImageDraw.Draw(image)
    draw.rounded_rectangle((12, 12, 708, image.height - 12), 22, outline="white", width=5)
    draw.text((360, 75), title, "white", ImageFont.truetype(FONTS / "DejaVuSans-Bold.ttf", 48), "mm")
    for row, line in enumerate(lines):
        draw.text((360, 160 + 64 * row), line, "white", ImageFont.truetype(FONTS / "DejaVuSans.ttf", 34), "mm")
    image.save(path)


def write_letter(path: Path, title: str, lines: list[str]) -> None:
    page = Canvas(str(path), pagesize=A5, invariant=True)
    page.setTitle(title)
    page.setFont("Helvetica-Bold", 15)
    page.drawString(45, 530, title)
    page.setFont("Helvetica", 11)
    for row, line in enumerate(lines):
        page.drawString(45, 495 - 20 * row, line)
    page.save()


def make_files(folder: Path) -> None:
    draw_receipt(
        folder / "receipt.png",
        "Alder Street Deli",
        [("Sandwich", "11.50"), ("Salad", "9.65"), ("Coffee", "4.25"), ("Tax", "2.03"), ("TOTAL", "$27.43")],
        "Please come again",
    )
    draw_sign(
        folder / "ferry.png",
        "#14532d",
        "LAST FERRY",
        ["Monday to Friday 22:40", "Saturday 23:15", "Sunday 18:25", "Enquiries: 555-0142"],
    )
    draw_sign(folder / "parking.png", "#1e3a8a", "MILL LANE CAR PARK", ["$2.35 per hour", "Pay at the machine"])
    write_letter(
        folder / "booking.pdf",
        "Harbour View Hotel: booking confirmation",
        [
            "Thank you for your booking.",
            "Arrival: 9 May. Departure: 12 May.",
            "You will stay in room 614, with breakfast included.",
            "To change your booking, call 555-0177.",
        ],
    )
    write_letter(
        folder / "lease.pdf",
        "Lease of Flat 2, Orchard Road",
        [
            "The term of this lease is 18 months.",
            "The rent is $1185 per month.",
            "The tenant pays for electricity and water.",
        ],
    )


if __name__ == "__main__":
    make_files(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
