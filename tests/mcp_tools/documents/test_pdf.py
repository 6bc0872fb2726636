import random
import re
from collections import Counter

import pdfplumber
import pytest
import typst
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDictionary, PDFName, PDFString
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from mcp_tools.documents import read_document
from mcp_tools.documents.read.pdf.geometry import Box
from mcp_tools.documents.read.pdf.ruled import grids
from tests.support.documents import RED, save_pdf, swatch

LEDGER = [
    ["Item", "Note", "Debit", "Credit"],
    ["Rent", "Hall", "500", ""],
    ["Wage", "", "", "1 500"],
    ["Green tea", "Two tins", "4.50", ""],
    ["Refund", "Late", "", "12"],
]
ALL = (0, 0), (-1, -1)
RULINGS = {
    "none": [],
    "grid": [("GRID", *ALL, 0.5, "black")],
    "frame": [("BOX", *ALL, 0.5, "black")],
    "inner": [("INNERGRID", *ALL, 0.5, "black")],
    "across": [("LINEBELOW", *ALL, 0.5, "black")],
    "down": [("LINEAFTER", *ALL, 0.5, "black")],
    "under the heading": [("LINEBELOW", (0, 0), (-1, 0), 1, "black"), ("LINEAFTER", (0, 0), (0, -1), 1, "black")],
    "columns": [("BOX", *ALL, 0.5, "black"), ("LINEAFTER", *ALL, 0.5, "black")],
    "bands": [("LINEAFTER", *ALL, 0.5, "black"), *(("LINEBELOW", (0, n), (-1, n), 0.5, "black") for n in (0, 2, 4))],
    "shaded": [("ROWBACKGROUNDS", *ALL, ["lightgrey", "white"])],
}
PROSE = "The survey went on through the whole of the winter and no one complained of it."


def body(path):
    return read_document(path).partition("\n")[2]


def cells(text):
    rows = [line[1:-1].split("|") for line in text.splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip() for cell in row] for row in rows]


def paragraph(markup):
    return Paragraph(markup, getSampleStyleSheet()["Normal"])


@pytest.fixture
def flowed(tmp_path):
    def read(*parts):
        SimpleDocTemplate(str(tmp_path / "f.pdf")).build(list(parts))
        return body(tmp_path / "f.pdf")

    return read


@pytest.fixture
def drawn(tmp_path):
    return lambda draw: body(save_pdf(tmp_path / "f.pdf", draw))


@pytest.fixture
def typeset(tmp_path):
    def read(source):
        (tmp_path / "f.pdf").write_bytes(typst.compile(source.encode(), ignore_system_fonts=True))
        return body(tmp_path / "f.pdf")

    return read


@pytest.mark.parametrize("ruling", RULINGS)
@pytest.mark.parametrize("align", ["LEFT", "RIGHT"])
def test_a_table_keeps_its_rows_and_blank_cells_with_any_ruling(flowed, ruling, align):
    table = Table(LEDGER, 90, style=[*RULINGS[ruling], ("ALIGN", (2, 1), (-1, -1), align)])
    text = flowed(paragraph("Accounts"), table, paragraph(PROSE))
    assert cells(text) == LEDGER
    assert text.startswith("Accounts\n\n")
    assert text.endswith(f"\n\n{PROSE}")


@pytest.mark.parametrize("ruling", ["none", "grid", "across", "shaded"])
def test_a_cell_that_wraps_is_one_cell(flowed, ruling):
    rows = [["Risk", "Remedy", "Cost"], ["Flood in the lower store rooms", PROSE, "900"], ["Fire", "Alarms", "40"]]
    assert cells(flowed(Table([list(map(paragraph, row)) for row in rows], 110, style=RULINGS[ruling]))) == rows


def test_a_band_of_words_alone_is_parted_into_rows(flowed):
    rows = [["Name", "Town"], ["Ana", "Porto"], ["Ben", "Leeds"], ["Chi", "Hue"], ["Dev", "Pune"]]
    assert cells(flowed(Table(rows, 120, style=RULINGS["bands"]))) == rows


def test_a_merged_cell_stays_whole(flowed):
    rows = [["Sales in the first half", "", "Staff"], ["North", "10", "3"], ["", "20", "4"]]
    style = [*RULINGS["grid"], ("SPAN", (0, 0), (1, 0)), ("SPAN", (0, 1), (0, 2))]
    assert cells(flowed(Table(rows, 70, style=style))) == rows


def test_a_table_written_column_by_column_and_sideways(drawn):
    def draw(canvas):
        canvas.rotate(90)
        for x, column in enumerate(zip(*LEDGER, strict=True)):
            for y, text in enumerate(column):
                canvas.drawString(100 + 100 * x, -100 - 20 * y, text)

    assert cells(drawn(draw)) == LEDGER


def test_columns_of_prose_and_lists_are_no_tables(typeset):
    sentences = [f"Sentence {n} tells how the survey went on through the winter." for n in range(24)]
    table = ",".join(f"[{cell}]" for row in LEDGER for cell in row)
    text = typeset(
        f"#set page(columns: 2)\n#set par(justify: true)\n#set text(hyphenate: false)\n{' '.join(sentences[:12])}\n"
        f"#table(columns: 4, stroke: none, {table})\n#colbreak()\n{' '.join(sentences[12:])}\n"
        "#enum(body-indent: 2em)[One][Two][Three]"
    )
    assert cells(text) == LEDGER
    assert re.findall(r"Sentence .*?\.", " ".join(text.split())) == sentences


def test_a_numbered_list_is_no_table(drawn):
    def draw(canvas):
        for n, step in enumerate(["Open the valve", "Start the pump", "Check the dial"], 1):
            canvas.drawString(100, 700 - 20 * n, str(n))
            canvas.drawString(130, 700 - 20 * n, step)

    assert drawn(draw) == "1\tOpen the valve\n2\tStart the pump\n3\tCheck the dial"


def test_no_layout_of_words_and_rules_loses_or_repeats_a_word(tmp_path):
    chance, written = random.Random(1), []

    def draw(canvas):
        places = [(50 + 70 * x, 700 - 16 * y) for y in range(8) for x in range(5)]
        for x, y in sorted(chance.sample(places, chance.randint(1, 35)), reverse=chance.random() < 0.3):
            written.append(chance.choice(["", "a", "Word"]) + str(len(written)))
            canvas.drawString(x + chance.choice([4, 4, 10]), y + chance.choice([4, 4, 4, 6]), written[-1])
        for _ in range(chance.randint(0, 12)):
            (x1, y1), (x2, y2) = chance.sample(places, 2)
            canvas.line(*chance.choice([(x1, y1, x2, y1), (x1, y1, x1, y2), (50, y1, 400, y1), (x1, 580, x1, 720)]))

    text = read_document(save_pdf(tmp_path / "f.pdf", *[draw] * 100))
    assert sorted(re.findall(r"\w+", re.sub("--- Page .*", "", text))) == sorted(written)


def test_text_is_read_from_the_top_whatever_its_order_in_the_file(drawn):
    def draw(canvas):
        for x, y, text in [(300, 600, "2019"), (100, 600, "Porto"), (100, 20, "Page 1"), (100, 700, "Schools")]:
            canvas.drawString(x, y, text)

    assert drawn(draw) == "Schools\nPorto\t2019\nPage 1"


@pytest.mark.parametrize("step", ["line", "word", "letter"])
def test_overprinted_bold_is_read_once_and_double_letters_twice(drawn, step):
    line = "Bill 1100 will fall"

    def draw(canvas):
        for part in re.finditer({"line": ".+", "word": r"\S+ ?", "letter": "."}[step], line):
            for x, y in [(0, 0), (0.3, 0), (0, 0.3), (0.3, 0.3)]:
                canvas.drawString(60 + canvas.stringWidth(line[: part.start()]) + x, 700 + y, part[0])

    assert drawn(draw) == line


def test_raised_and_lowered_text(flowed, typeset):
    expected = "10⁶ of H₂O cost 900¹ in the office, or x^(n+1).\n¹Estimated"
    first = paragraph("10<sup>6</sup> of H<sub>2</sub>O cost 900<sup>1</sup> in the office, or x<sup>n+1</sup>.")
    assert flowed(first, paragraph("<sup>1</sup>Estimated")) == expected
    # Typst takes the font's own small digits, and its ligature for ffi.
    source = "10#super[6] of H#sub[2]O cost 900#super[1] in the office, or x#super[n+1].\n\n#super[1]Estimated"
    assert typeset(source) == expected


def test_comments_come_with_their_author_and_the_words_that_they_mark(drawn):
    def draw(canvas):
        canvas.drawString(100, 700, "Pay within thirty days")
        area = [155, 712, 190, 712, 155, 697, 190, 697]
        for kind, more in [("StrikeOut", {"QuadPoints": PDFArray(area)}), ("Text", {}), ("Text", {"F": 2})]:
            entries = {"Subtype": PDFName(kind), "Rect": PDFArray([155, 697, 190, 712]), "T": PDFString("Ana")}
            canvas._addAnnotation(PDFDictionary(entries | {"Contents": PDFString("Sixty?")} | more))

    assert drawn(draw).splitlines() == [
        "Pay within thirty days",
        '[Strike-out by Ana on "thirty": Sixty?]',
        "[Comment by Ana: Sixty?]",
    ]


def test_a_forms_values_stand_beside_their_labels(drawn):
    def draw(canvas):
        for x, y, label in [(100, 700, "Name:"), (100, 670, "Town:"), (125, 640, "Member"), (125, 610, "Guest")]:
            canvas.drawString(x, y, label)
        canvas.acroForm.textfield(name="name", value="Ana Silva", x=150, y=695, height=20)
        canvas.acroForm.choice(
            name="town", value="P", options=[("Leeds", "L"), ("Porto", "P")], x=150, y=665, height=20
        )
        canvas.acroForm.checkbox(name="member", checked=True, x=100, y=635)
        canvas.acroForm.checkbox(name="guest", x=100, y=605)

    assert drawn(draw).splitlines() == ["Name:\tAna Silva", "Town:\tPorto", "☒ Member", "☐ Guest"]


def test_pictures_and_drawings_are_marked_in_place(drawn):
    def draw(canvas):
        for y, text in [(700, "Photo"), (500, "Chart"), (300, "End")]:
            canvas.drawString(100, y, text)
        canvas.drawImage(ImageReader(swatch(RED)), 100, 550, 200, 100)
        canvas.wedge(100, 350, 200, 450, 0, 120, fill=1)
        canvas.roundRect(90, 285, 100, 40, 8)

    assert drawn(draw).splitlines() == ["Photo", "[image]", "Chart", "[drawing]", "End"]


@pytest.mark.parametrize("angle", [184, *(pytest.param(angle, marks=pytest.mark.real) for angle in (90, 270))])
def test_a_turned_scan_is_read_upright_with_its_table(tmp_path, angle):
    rows = [["Item", "Debit", "Credit"], ["Rent", "600", ""], ["Wages", "", "900"]]
    scan = Image.new("RGB", (800, 600), "white")
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            ImageDraw.Draw(scan).text((60 + 260 * x, 200 + 60 * y), text, "black", ImageFont.load_default(36))
    scan.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save(tmp_path / "scan.pdf")
    assert cells(body(tmp_path / "scan.pdf")) == rows


NICS = ["| Alaska | 209 | 3,062 | 3,209 | 191 |", "| 76 | 8 | 1 |  |  | 9 |", "| California | 98 452 | 41 181 |"]
SCAN = ["Docling bundles PDF document conversion to JSON and Markdown in an easy self contained package"]
# What each file shows, in order. Model-labelled, from pictures of the pages.
PUBLIC = {
    "markitdown/RECEIPT-2024-TXN-98765_retail_purchase": ["TOTAL $821.14", "[image] Thank you for shopping!"],
    "markitdown/SPARSE-2024-INV-1234_borderless_table": [
        "|  | B-07 |  | 289 | -23 |  |",
        "Variance Analysis: [image]",
        "| $18,720.00 |  | Critical |",
    ],
    "markitdown/masterformat_partial_numbering": ["Ken Sargent House Section", "1. INTENT .1 The intent"],
    "pdfplumber/annotations": ["Dummy PDF file [Strike-out", "[Comment by Jeremy Singer-Vine: A popup note]"],
    "pdfplumber/issue-71-duplicate-chars": [
        "北京师范大学珠海分校 计算机科学与技术",
        "证书 | 3com 认证网络大师 | 2019年05月 |",
    ],
    "pdfplumber/issue-842-example": ["CO.,LTD. 2011 年年度报告 [image] 股票代码：300218 股票简称"],
    "pdfplumber/la-precinct-bulletin-2014-p1": ["KASHKARI REP 247 EDMUND G BROWN DEM 69", "G. LIU YES 90 NO 142"],
    "pdfplumber/nics-background-checks-2015-11": ["| Return to Seller - Private Sale |", *NICS],
    "pdfplumber/nics-background-checks-2015-11-rotated": NICS,
    "pdfplumber/table-curves-example": ["| Hypersensitivity, allergic oedema and Anaphylaxis | Rare | Uncommon |"],
    "pdfplumber/word365_structure": ["| En-tête 1 | En-tête 2 | En-tête 3 |", "| Ligne 1 | Alouette | Farfadet |"],
    "docling/ocr_test": SCAN,
    "docling/ocr_test_rotated_90": SCAN,
    "docling/ocr_test_rotated_180": SCAN,
}


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.real] * ("ocr" in n)) for n in PUBLIC])
def test_public_files_are_read_whole(gta_data, name):
    path = gta_data / "documents" / f"{name}.pdf"
    text = read_document(path)
    in_order = ".*".join(re.escape(" ".join(part.split())) for part in PUBLIC[name])
    assert re.search(in_order, " ".join(text.split()))
    # Another parser finds no character that is missing here. It would count overprinted ones twice.
    with pdfplumber.open(path) as pdf:
        theirs = Counter(letter for page in pdf.pages for c in page.chars for letter in c["text"] if letter.isalnum())
    assert not (set(theirs) - set(text) if "issue-" in name else theirs - Counter(text))


def test_a_rule_that_is_drawn_in_uneven_pieces_is_one_rule():
    floors = [
        Box(50, 0.4, 100, 0.4),
        Box(0, 0, 49.5, 0),
        Box(10, 0.2, 20, 0.2),
        Box(0, 40, 100, 40),
        Box(200, 40, 260, 40),
    ]
    [grid] = grids([*floors, Box(50, 0, 50, 20), Box(50, 20, 50, 40)])
    assert sorted(grid.floors) == [pytest.approx((0, 0.2, 100, 0.2)), (0, 40, 100, 40)]
    assert grid.walls == [(50, 0, 50, 40)]
