import csv
import json
import re
from datetime import datetime

import docx
import openpyxl
import pdfplumber
import pptx
import pytest
from PIL import Image

from mcp_tools.documents import embedded_images, page_pictures, read_document
from tests.support.documents import BLUE, RED, middle, swatch
from tests.support.tools import connect

REPORT = """# Review
Sales **rose**, says [the source](https://example.org/a).

{{image_2}}

3. Third
   - inner
4. Fourth

| Region | Units |
| --- | --: |
| 华东 | 1,200 |

1. Again
"""
TABLE = "| Region | Units |\n| --- | --- |\n| 华东 | 1,200 |"


@pytest.fixture
def workspace(tmp_path):
    for name, colour in (("red.png", RED), ("blue.png", BLUE)):
        (tmp_path / name).write_bytes(swatch(colour).read())
    return tmp_path


@pytest.mark.parametrize(
    "data",
    [
        [["name", "n"], ['Zoë, "Z"', 1.5], ["two\nlines", None]],
        json.dumps([{"name": 'Zoë, "Z"', "n": 1.5}, {"name": "two\nlines"}]),
        '```json\n[["name", "n"], ["Zoë, \\"Z\\"", "1.5"], ["two\\nlines", ""]]\n```',
    ],
)
async def test_csv(tmp_path, data):
    async with connect(tmp_path) as tools:
        path = await tools.file("CsvFileGenerator", filename="people", output_dir="out", data_str=data)
    assert path == tmp_path / "out" / "people.csv"
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["name", "n"], ['Zoë, "Z"', "1.5"], ["two\nlines", ""]]


async def test_a_workbook_has_numbers_as_numbers_and_codes_as_text(tmp_path):
    typed = {"42": 42, "-3.50": -3.5, "$1,200.50": 1200.5, "12.3%": 0.123, "2025-03-01": datetime(2025, 3, 1)}
    texts = ["007", "+4420794600", "4111111111111111", "1,5", "2025-13-45", "#N/A", "NaN", "销售"]
    data = {"Q1/Q2": [["typed"], [*typed, 0.1 + 0.2, True]], "Texts": [["text"], texts]}
    async with connect(tmp_path) as tools:
        book = openpyxl.load_workbook(await tools.file("XlsxFileGenerator", filename="b.xlsx", data_str=data))
    assert book.sheetnames == ["Q1-Q2", "Texts"]
    assert [cell.value for cell in book["Q1-Q2"][2]] == [*typed.values(), pytest.approx(0.3), True]
    assert [cell.number_format for cell in book["Q1-Q2"][2][1:4]] == ["0.00", '"$"#,##0.00', "0.0%"]
    assert [(cell.value, cell.data_type) for cell in book["Texts"][2]] == [(text, "s") for text in texts]
    assert book["Texts"]["A1"].font.bold
    assert book["Texts"].column_dimensions["C"].width > 16


@pytest.mark.parametrize(("formulas", "kind"), [(False, "s"), (True, "f")])
async def test_formulas_only_when_asked_for(tmp_path, formulas, kind):
    async with connect(tmp_path) as tools:
        result = await tools.text("XlsxFileGenerator", filename="b", data_str=[[2, "=A1*2"]], formulas=formulas)
        assert (await tools.text("ReadXLSX", file="b")).endswith("2,=A1*2")
    assert openpyxl.load_workbook(tmp_path / "b.xlsx").active["B1"].data_type == kind
    assert ("formulas=true" in result) is not formulas


async def test_docx(workspace):
    async with connect(workspace) as tools:
        path = await tools.file("DocxFileGenerator", filename="r", content=REPORT, image_paths="red.png, blue.png")
    assert read_document(path).split("\n\n") == [
        "# Review",
        "Sales rose, says [the source](https://example.org/a).",
        "[image]",
        "3. Third\n  - inner\n4. Fourth",
        TABLE,
        "1. Again",
        "[image]",
    ]
    assert [middle(image) for image in embedded_images(path)] == [BLUE, RED]
    assert [run.text for run in docx.Document(path).paragraphs[1].runs if run.bold] == ["rose"]


async def test_pdf(workspace):
    async with connect(workspace) as tools:
        path = await tools.file("PdfFileGenerator", filename="r", content=REPORT, image_paths=["red.png", "blue.png"])
    assert f"3. Third\n• inner\n4. Fourth\n\n{TABLE}\n\n1. Again" in read_document(path)
    assert {RED, BLUE} <= {colour for _, colour in page_pictures(path, longest_side=400)[0].getcolors(1 << 20)}
    with pdfplumber.open(path) as pdf:
        page = pdf.pages[0]
        words = {word["text"]: word for word in page.extract_words(extra_attrs=["size", "fontname"])}
        assert words["Sales"]["top"] < page.images[0]["top"] < words["Third"]["top"]
        assert page.images[0]["width"] == pytest.approx(2 * page.images[0]["height"])
        assert [link["uri"] for link in page.hyperlinks] == ["https://example.org/a"]
    assert words["Review"]["size"] > 1.5 * words["Sales"]["size"]
    assert "Bold" in words["rose"]["fontname"]


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("季度销售", "CJKsc"),
        ("売上のテスト", "CJKjp"),
        ("한국어", "CJKkr"),
        ("Привет Ελλάδα Łódź", "DejaVu"),
        ("שלום", "DejaVu"),
        ("مرحبا", "DejaVu"),
        ("भारत", "Devanagari"),
        ("ภาษาไทย", "Thai"),
    ],
)
async def test_a_pdf_carries_a_font_for_its_script(tmp_path, text, font):
    async with connect(tmp_path) as tools:
        path = await tools.file("PdfFileGenerator", filename="r", content=f"# {text}")
    assert read_document(path).splitlines()[1] == text
    with pdfplumber.open(path) as pdf:
        first = pdf.pages[0].chars[0]
    assert font in first["fontname"]
    assert (first["x0"] > 400) == (text in ("שלום", "مرحبا"))


async def test_a_pdf_never_has_empty_boxes(tmp_path):
    async with connect(tmp_path) as tools:
        result = await tools.text("PdfFileGenerator", filename="r", content="Done ✅🚀\ue000")
        assert "lack ሰ ላ ም" in await tools.error("PdfFileGenerator", filename="other", content="ሰላም")
    assert result == "r.pdf\nLeft out, because no font has them: 🚀\ue000"
    assert read_document(tmp_path / "r.pdf").splitlines()[1] == "Done ✔"
    assert not (tmp_path / "other.pdf").exists()


async def test_a_wide_table_stays_on_the_page_with_its_numbers_whole(tmp_path):
    numbers = [f"{1_234_567 + column:,}" for column in range(12)]
    content = f"|{'|'.join('ABCDEFGHIJKLM')}|\n{'|-' * 13}|\n|{'|'.join(numbers)}|{'some words ' * 20}|\n\n{'x' * 300}"
    async with connect(tmp_path) as tools:
        path = await tools.file("PdfFileGenerator", filename="r", content=content)
    assert " | ".join(numbers) in read_document(path)
    with pdfplumber.open(path) as pdf:
        assert max(character["x1"] for character in pdf.pages[0].chars) < pdf.pages[0].width - 50


@pytest.mark.parametrize("tool", ["PdfFileGenerator", "DocxFileGenerator"])
async def test_plain_text_stays_as_typed(tmp_path, tool):
    line = '# **a** #read("/x") <b>$1 & 2$</b> \\ "q" // @c'
    async with connect(tmp_path) as tools:
        path = await tools.file(tool, filename="r", content=f"{line}\0\nnext", render_markdown=False)
    assert f"{line}\nnext" in read_document(path)


async def test_a_photograph_is_placed_upright_whatever_its_extension(tmp_path):
    orientation = Image.Exif()
    orientation[0x0112] = 6
    Image.new("CMYK", (80, 40)).save(tmp_path / "my photo.png", "JPEG", exif=orientation)
    async with connect(tmp_path) as tools:
        path = await tools.file("DocxFileGenerator", filename="r", content="![The view](<my photo.png>)")
    assert [image.size for image in embedded_images(path)] == [(40, 80)]
    assert read_document(path).endswith("The view")


async def test_pptx(workspace):
    slides = [
        {"title": "Review", "content": "March 2026"},
        {"title": "销售", "content": ["**North** grew", ["by 3%"]], "notes": "Pause"},
        {"title": "Figures", "content": f"{TABLE}\n\n{{{{image_2}}}}"},
    ]
    async with connect(workspace) as tools:
        arguments = {"slides_content_str": json.dumps(slides), "image_paths": "red.png,blue.png"}
        path = await tools.file("PptxFileGenerator", filename="deck", **arguments)
    assert read_document(path).split("\n\n") == [
        "--- Slide 1 of 3 ---\n# Review\nMarch 2026",
        "--- Slide 2 of 3 ---\n# 销售\nNorth grew\n  by 3%\n[image]\nNotes: Pause",
        f"--- Slide 3 of 3 ---\n# Figures\n{TABLE}\n[image]",
    ]
    assert [middle(image) for image in embedded_images(path)] == [RED, BLUE]
    _, body, picture = pptx.Presentation(path).slides[1].shapes
    assert body.left + body.width <= picture.left


@pytest.mark.parametrize(
    "content",
    [
        [f"point w{number}" for number in range(60)],
        " ".join(f"w{number}" for number in range(1500)),
        "|word|\n|-|\n" + "".join(f"|w{number}|\n" for number in range(60)),
    ],
    ids=["list", "paragraph", "table"],
)
async def test_what_does_not_fit_a_slide_goes_on_to_the_next(tmp_path, content):
    async with connect(tmp_path) as tools:
        result = await tools.text("PptxFileGenerator", filename="d", slides_content_str=[{"content": content}])
    deck = pptx.Presentation(tmp_path / "d.pptx")
    assert result.endswith(f"there are {len(deck.slides)}.")
    assert re.findall(r"w\d+", read_document(tmp_path / "d.pptx")) == re.findall(r"w\d+", str(content))
    assert all(shape.top + shape.height <= deck.slide_height for slide in deck.slides for shape in slide.shapes)


@pytest.mark.parametrize(
    "code",
    [
        "<h1>Café</h1>",
        "Here it is:\n```html\n<h1>Café</h1>\n```\nEnjoy.",
        "```\n<!DOCTYPE html><html><body><header><h1>Café</h1></header></body></html>\n```",
        '<!DOCTYPE html><html><head><meta charset="iso-8859-1"></head><body><h1>Café</h1></body></html>',
    ],
)
async def test_html(tmp_path, code):
    async with connect(tmp_path) as tools:
        page = (await tools.file("HtmlFileGenerator", filename="menu", html_code=code)).read_text("utf-8")
    assert page.startswith("<!DOCTYPE html>")
    assert page.endswith("</html>\n")
    assert re.findall(r'charset="(.*?)"', page) == ["utf-8"]
    assert re.search(r"<body>\s*(<header>)?<h1>Café</h1>(</header>)?\s*</body>", page)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("CsvFileGenerator", {"data_str": '[["a"'}, "not valid JSON"),
        ("XlsxFileGenerator", {"data_str": "[1, 2]"}, "list of rows"),
        ("XlsxFileGenerator", {"data_str": [["x" * 40_000]]}, "Cell A1 is longer"),
        ("DocxFileGenerator", {"content": " "}, "content is empty"),
        ("DocxFileGenerator", {"content": "{{image_1}}"}, "{{image_1}} has no image"),
        ("PdfFileGenerator", {"content": "![](../secret.png)"}, "outside the workspace"),
        ("PptxFileGenerator", {"slides_content_str": [{"title": "a", "bullets": ["b"]}]}, "Slide 1 has bullets"),
        ("PptxFileGenerator", {"slides_content_str": "[]"}, "an object for each slide"),
        ("HtmlFileGenerator", {"html_code": "```html\n```"}, "is empty"),
    ],
)
async def test_bad_input_names_its_cause_and_leaves_no_file(tmp_path, tool, arguments, cause):
    async with connect(tmp_path) as tools:
        assert cause in await tools.error(tool, filename="out/f", **arguments)
    assert not list(tmp_path.iterdir())
