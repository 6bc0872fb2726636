import gzip
import re
import struct
import zipfile
from datetime import date, datetime, timedelta

import docx
import pptx
import pytest
import xlsxwriter
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from mcp_tools.core.outcome import MAX_RESULT_CHARS
from tests.support.documents import RED, rewrite, ruled_table, save_pdf, scan, swatch
from tests.support.tools import connect

PRICES = 'Café;Prix\r\nThé vert;3,50 €\r\n"Crème; brûlée";12,00 €\r\n'
PRICES_READ = 'Café,Prix\nThé vert,"3,50 €"\nCrème; brûlée,"12,00 €"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be"])
async def test_csv_comes_back_with_commas_and_says_how_it_was_saved(tmp_path, encoding):
    (tmp_path / "prices.csv").write_bytes(PRICES.encode(encoding))
    async with connect(tmp_path) as tools:
        text = await tools.text("ReadCSV", csv_file="prices")
    assert text == f"{PRICES_READ}[The file itself is {encoding}, separated by semicolons.]"


@pytest.mark.parametrize(
    ("saved", "rows"),
    [
        ("a,b\n1,2\n", "a,b\n1,2"),
        ("a\tb\r1,5\t2\r", 'a,b\n"1,5",2'),
        ("sep=|\na|b\n1|2\n", "a,b\n1,2"),
        ("Sales, 2025\n\n\na;b\n1;2\n;\n;\n", '"Sales, 2025"\n\na,b\n1,2'),
        ('a,b\n"two\nlines",007\n', 'a,b\n"two\nlines",007'),
        ("name,tags\nAna,a;b\nBo,c;d\n", "name,tags\nAna,a;b\nBo,c;d"),
        ("", "[t.csv has no text.]"),
    ],
)
async def test_csv_layouts(tmp_path, saved, rows):
    (tmp_path / "t.csv").write_bytes(saved.encode())
    async with connect(tmp_path) as tools:
        assert (await tools.text("ReadCSV", csv_file="t.csv")).partition("\n[The file")[0] == rows


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Отчёт о продажах за первый квартал. Выручка выросла на двенадцать процентов."),
        ("gb18030", "第一季度的销售报告。收入增长了百分之十二，主要来自华东地区的新客户。"),
        ("cp932", "第一四半期の売上報告です。売上は十二パーセント増えました。"),
        ("cp1253", "Καλημέρα κόσμε"),
        ("cp1252", "Größe: 5 m², “süß” – 3 €"),
        ("cp1252", "café"),
        ("cp1252", "£5"),
        ("cp1252", "José,Muñoz"),
        ("cp1252", "naïve résumé"),
        ("cp1252", "5 µm ± 2"),
    ],
)
async def test_text_in_older_encodings_comes_with_a_note(tmp_path, encoding, text):
    (tmp_path / "notes.md").write_bytes(text.encode(encoding))
    async with connect(tmp_path) as tools:
        read, note = (await tools.text("ReadText", file="notes.md")).split("\n")
    assert read == text
    assert (
        text.encode(encoding).decode(re.fullmatch(r"\[The file is not Unicode. It was read as (.*)\.]", note)[1])
        == text
    )


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("utf-16", "第一季度。"), ("utf-32", "é"), ("utf-8", "é"), ("ascii", "\x1b[31mfailed\x1b[0m")],
)
async def test_unicode_needs_no_note(tmp_path, encoding, text):
    (tmp_path / "notes.md").write_bytes(text.encode(encoding))
    async with connect(tmp_path) as tools:
        assert await tools.text("ReadText", file="notes.md") == text


async def test_read_text_can_be_left_out(tmp_path):
    async with connect(tmp_path, without_tool=("ReadText",)) as tools:
        names = {tool.name for tool in (await tools.client.list_tools()).tools}
    assert "ReadCSV" in names
    assert "ReadText" not in names


async def test_following_the_notices_reads_every_row_once(tmp_path):
    rows = [f"{number},item {number}" for number in range(4000)]
    (tmp_path / "long.csv").write_text("\n".join(rows))
    seen, part = [], "1"
    async with connect(tmp_path) as tools:
        while part:
            text = await tools.text("ReadCSV", csv_file="long.csv", part=part)
            body, part = re.fullmatch(r"(?s)(.*?)(?:\n\[Cut at 19,000 .* part=(\d+) for more.])?", text).groups()
            seen += body.splitlines()
        assert "last part is 4" in await tools.error("ReadCSV", csv_file="long.csv", part=5)
    assert seen == rows


async def test_a_100_mb_csv_is_cut(tmp_path):
    path = tmp_path / "huge.csv"
    path.write_bytes(b"1234,5678\n" * 10_000_000)
    async with connect(tmp_path) as tools:
        text = await tools.text("ReadCSV", csv_file="huge.csv")
    path.unlink()
    assert len(text) <= MAX_RESULT_CHARS
    assert text.endswith("1234,5678\n[Cut at 19,000 characters. Call again with part=2 for more.]")


async def test_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet("Sales")
        sheet.merge_range("A1:D1", "Sales in 2025")
        sheet.write_row("A3", ["day", "share", "postcode", "total"])
        sheet.write_datetime("A4", date(2025, 3, 1), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write("B4", 0.125, book.add_format({"num_format": "0.0%"}))
        sheet.write("C4", 2134, book.add_format({"num_format": "00000"}))
        sheet.write_formula("D4", "=0.1+0.2", value=0.1 + 0.2)
        sheet.write_datetime("A5", datetime(2025, 3, 2, 9, 30), book.add_format({"num_format": "d mmm hh:mm"}))
        sheet.write_datetime("B5", timedelta(hours=26, minutes=5), book.add_format({"num_format": "[h]:mm"}))
        rates = book.add_worksheet("Rates")
        rates.write_row("A1", [True, 7])
        rates.hide()
    rewrite(tmp_path / "book.xlsx", "xl/worksheets/sheet1.xml", lambda xml: xml.replace('ref="A1:D5"', 'ref="A1"'))
    async with connect(tmp_path) as tools:
        assert (await tools.text("ReadXLSX", file="book")).splitlines() == [
            "Sheets: Sales, Rates",
            "",
            "--- Sheet: Sales ---",
            "Sales in 2025",
            "",
            "day,share,postcode,total",
            "2025-03-01,12.5%,02134,0.3",
            "2025-03-02 09:30:00,26:05:00,,",
            "",
            "--- Sheet: Rates (hidden) ---",
            "TRUE,7",
        ]
        assert await tools.text("ReadXLSX", file="book", sheet="rates") == "--- Sheet: Rates (hidden) ---\nTRUE,7"
        assert "Its sheets: Sales, Rates" in await tools.error("ReadXLSX", file="book", sheet="Costs")


async def test_word_document(tmp_path):
    document = docx.Document()
    document.add_heading("Terms", 2)
    paragraph = document.add_paragraph("Pay within ")
    paragraph._p.append(parse_xml(f"<w:del {nsdecls('w')}><w:r><w:delText>30</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {nsdecls('w')}><w:r><w:t>45</w:t></w:r></w:ins>"))
    document.add_comment(paragraph.add_run(" days."), "Agreed by phone")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Item"
    for place, text in {(0, 2): "Price", (1, 0): "A|B", (1, 2): "4"}.items():
        table.cell(*place).text = text
    for text, style in (("Sign", "List Number"), ("Send", "List Number"), ("Keep a copy", "List Bullet")):
        document.add_paragraph(text, style)
    document.add_picture(swatch(RED))
    document.sections[0].footer.paragraphs[0].text = "Confidential"
    document.save(tmp_path / "terms.docx")
    async with connect(tmp_path) as tools:
        text = await tools.text("ReadDOCX", file="terms.docx")
    assert text.split("\n\n") == [
        "## Terms",
        "Pay within 45 days.",
        "| Item |  | Price |\n| --- | --- | --- |\n| A\\|B |  | 4 |",
        "1. Sign\n2. Send\n- Keep a copy",
        "[image]",
        "--- Footer ---\nConfidential",
        '--- Comments ---\nComment on "days.": Agreed by phone',
    ]


async def test_footnotes_and_text_boxes_are_read_once(tmp_path):
    document = docx.Document()
    box = "<w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
    run = f"""<w:r {nsdecls("w")} xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006">
        <w:footnoteReference w:id="2"/>
        <mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"""
    document.add_paragraph("Claim")._p.append(parse_xml(run))
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Source</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(tmp_path / "paper.docx")
    async with connect(tmp_path) as tools:
        assert await tools.text("ReadDOCX", file="paper") == "Claim[^1]\nBoxed\n\n--- Footnotes ---\n[^1]: Source"


async def test_presentation(tmp_path):
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6))
    first.shapes.title.text, first.placeholders[1].text = "Plan", "Hire\nTrain"
    first.notes_slide.notes_text_frame.text = "Pause here"
    second.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Grouped"
    for cell, text in zip(second.shapes.add_table(2, 1, 0, 0, 9, 9).table.iter_cells(), ("Cost", "7"), strict=True):
        cell.text = text
    data = CategoryChartData()
    data.categories = ["Q1", "Q2", "Q3"]
    data.add_series("Units", [3, None, 5])
    second.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, data)
    deck.save(tmp_path / "plan.pptx")
    async with connect(tmp_path) as tools:
        assert (await tools.text("ReadPPTX", file="plan.pptx")).split("\n\n") == [
            "--- Slide 1 of 2 ---\n# Plan\nHire\nTrain\nNotes: Pause here",
            "--- Slide 2 of 2 ---\nGrouped\n| Cost |\n| --- |\n| 7 |\n"
            "[chart]\n|  | Units |\n| --- | --- |\n| Q1 | 3 |\n| Q2 |  |\n| Q3 | 5 |",
        ]


@pytest.mark.parametrize("form", ["plain", "cropped", "rotated"])
async def test_pdf_keeps_pages_and_tables(tmp_path, form):
    def second(canvas):
        if form == "cropped":
            canvas.setCropBox((50, 300, 550, 700))
        if form == "rotated":
            canvas.setPageRotation(90)
            canvas.transform(0, 1, -1, 0, 800, 0)
        canvas.drawString(100, 520, "Before")
        ruled_table([["Item", "Note", "Price"], ["Green tea", "", "4.50"]])(canvas)
        canvas.drawString(100, 420, "Total")
        canvas.drawString(300, 420, "4.50")

    save_pdf(tmp_path / "bill.pdf", ["Dear Ana,", "thank you."], second)
    async with connect(tmp_path) as tools:
        assert (await tools.text("ReadPDF", file="bill")).split("\n\n") == [
            "--- Page 1 of 2 ---\nDear Ana,\nthank you.",
            "--- Page 2 of 2 ---\nBefore",
            "| Item | Note | Price |\n| --- | --- | --- |\n| Green tea |  | 4.50 |",
            "Total\t4.50",
        ]


async def test_a_filled_form_has_its_values(tmp_path):
    def form(canvas):
        canvas.drawString(100, 700, "Name:")
        canvas.acroForm.textfield(name="name", value="Ana Silva", x=150, y=690)

    saved = save_pdf(tmp_path / "form.pdf", form).read_bytes()
    async with connect(tmp_path) as tools:
        assert re.search(r"Name:\s+Ana Silva", await tools.text("ReadPDF", file="form.pdf"))
    assert (tmp_path / "form.pdf").read_bytes() == saved


async def test_a_long_pdf_comes_in_whole_pages(tmp_path):
    save_pdf(tmp_path / "long.pdf", *([f"{page}.{line} {'word ' * 20}" for line in range(70)] for page in (1, 2, 3)))
    async with connect(tmp_path) as tools:
        first = await tools.text("ReadPDF", file="long.pdf")
        rest = await tools.text("ReadPDF", file="long.pdf", page=3)
        assert "its last page is 3" in await tools.error("ReadPDF", file="long.pdf", page=4)
    assert first.endswith("Call again with page=3 for more.]")
    assert "[Cut" not in rest
    assert re.findall(r"\d\.\d+", first + rest) == [f"{page}.{line}" for page in (1, 2, 3) for line in range(70)]


async def test_one_very_long_page_comes_in_parts(tmp_path):
    def dense(canvas):
        canvas.setFontSize(3)
        for line in range(100):
            canvas.drawString(10, 800 - 5 * line, f"{'word ' * 40}end{line}")

    save_pdf(tmp_path / "dense.pdf", dense, ["Last"])
    async with connect(tmp_path) as tools:
        first, second = [await tools.text("ReadPDF", file="dense.pdf", part=part) for part in (1, 2)]
    assert first.endswith("Call again with page=1, part=2 for more.]")
    assert second.endswith("Call again with page=2 for more.]")
    assert re.findall(r"end\d+", first + second) == [f"end{line}" for line in range(100)]


async def test_a_scanned_page_is_read_by_ocr(tmp_path):
    save_pdf(tmp_path / "scan.pdf", scan(["Invoice", "4821"], ["Total", "96.40"]))
    async with connect(tmp_path) as tools:
        text = await tools.text("ReadPDF", file="scan.pdf")
    assert text.startswith("--- Page 1 of 1 (OCR) ---\nInvoice\t4821\nTotal\t96.40")


def inflating(path):
    """Only the size that the archive declares is large, which is all that a reader needs in order to refuse."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, 3_000_000_000)
    path.write_bytes(data)


def oversized(path):
    with path.open("wb") as file:
        file.truncate(300 << 20)


def truncated(path):
    docx.Document().save(path)
    path.write_bytes(path.read_bytes()[:5000])


def broken_xml(path):
    docx.Document().save(path)
    rewrite(path, "word/document.xml", lambda xml: xml[:-20])


def holding(data):
    return lambda path: path.write_bytes(data)


COMPOUND_FILE = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)


@pytest.mark.parametrize(
    ("tool", "name", "make", "cause"),
    [
        ("ReadPDF", "f.pdf", lambda path: save_pdf(path, ["secret"], encrypt="password"), "is encrypted"),
        ("ReadPDF", "f.pdf", holding(b"%PDF-1.7\nnothing more"), "is corrupt"),
        ("ReadPDF", "f.pdf", holding(b""), "is empty"),
        ("ReadPDF", "f.pdf", lambda path: docx.Document().save(path), "Use ReadDOCX"),
        ("ReadDOCX", "f.docx", truncated, "is corrupt"),
        ("ReadDOCX", "f.docx", broken_xml, "is corrupt"),
        ("ReadDOCX", "f.docx", inflating, "limit of 256 MB"),
        ("ReadDOCX", "f.md", holding(b"# Notes"), "Use ReadText"),
        ("ReadXLSX", "f.xlsx", holding(COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le")), "is encrypted"),
        ("ReadPPTX", "f.ppt", holding(COMPOUND_FILE), "before 2007"),
        ("ReadText", "f.txt", oversized, "limit of 256 MB"),
        ("ReadText", "f.txt", holding(swatch(RED).read()), "not a text file"),
        ("ReadPDF", "f.png", holding(swatch(RED).read()), "not a text file or a document"),
        ("ReadXLSX", "f.jpg", lambda path: Image.new("RGB", (40, 40)).save(path), "not a text file or a document"),
        ("ReadDOCX", "f.csv.gz", holding(gzip.compress(b"a,b\n1,2\n" * 100, mtime=0)), "not a text file or a document"),
    ],
)
async def test_a_file_that_cannot_be_read_gets_its_cause(tmp_path, tool, name, make, cause):
    make(tmp_path / name)
    async with connect(tmp_path) as tools:
        message = await tools.error(tool, file=name)
    assert cause in message
    assert message.startswith(name)
