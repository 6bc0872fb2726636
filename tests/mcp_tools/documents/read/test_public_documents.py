"""The readers on the Office files that other projects test with, most of them saved by Microsoft Office."""

import html
import re
import shutil
import subprocess
import unicodedata
from zipfile import ZipFile

import pypdfium2
import pytest

from mcp_tools.documents import read_document

SHOWN_PARTS = re.compile(
    r"word/(document|header|footer|footnotes|endnotes|comments)|ppt/(slides|comments)/[^/]*$"
    r"|xl/(sharedStrings|threadedComments/|drawings/d)|\w+/(charts/chart|diagrams/data)"
)
# LibreOffice's own words: a default title, a default footer, its name for an error, and the labels of its pivot tables.
ADDED_BY_LIBREOFFICE = {"title", "column", "page", "err", "result", "data", "all"}


def squeezed(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower())


@pytest.fixture
def documents(gta_data):
    found = sorted((gta_data / "documents").glob("*/*.???x"))
    assert len(found) >= 80
    return found


def test_every_stored_text_is_read_and_every_picture_and_chart_is_marked(documents):
    lost = {}
    for path in documents:
        with ZipFile(path) as archive:
            parts = [name for name in archive.namelist() if SHOWN_PARTS.match(name) and name.endswith(".xml")]
            xml = "".join(archive.read(name).decode() for name in parts)
        # Neither is on the page: a second copy for older programs, and the readings of Japanese words.
        xml = re.sub(r"(?s)<(mc:Fallback|rPh)\b.*?</\1>", "", xml)
        stored = re.findall(r"<(?:\w+:)?(?:t|text)(?: [^>]*)?>([^<]+)<", xml)
        text = read_document(path)
        whole = squeezed(text)
        missing = [each for each in stored if squeezed(re.sub("_x000D_", "", html.unescape(each))) not in whole]
        for tag, mark in ((r"<(\w+:)?pic[ >]|<v:imagedata", "[image"), (r"<c:chartSpace", "[chart")):
            missing += [mark] * (len(re.findall(tag, xml)) - text.count(mark))
        lost |= {path.name: missing} if missing else {}
    assert not lost


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docling/unit_test_headers_numbered.docx", "\n      2.3.8.2. Second"),
        ("docling/docx_rich_cells.docx", "x² and H₂O"),
        ("docling/drawingml.docx", "| Category 2 | 2.5 | 4.4 | 2 |"),
        ("docling/word_tables.docx", "| Cell 2.0 | Merged Cell 1.1 2.1 | Cell 2.2 |"),
        ("markitdown/equations.docx", "=2.2×10⁻⁴"),
        ("docling/powerpoint_sample.pptx", "\n2. List item5"),
        ("docling/xlsx_07_gap_tolerance_.xlsx", "\n1.02,,Rated"),
        ("docling/xlsx_comments.xlsx", "Comment by Jane Smith (JS) on G12 (310): Maximum"),
        ("calamine/date_1904.xlsx", "2021-01-01,15\n2021-01-02,16\n255:10:10,17"),
        ("calamine/strict_iso_paths.xlsx", ",1.50,7,4,5,2,78.46,"),
    ],
)
def test_what_is_worked_out_and_not_stored(gta_data, name, text):
    assert text in read_document(gta_data / "documents" / name)


@pytest.mark.real
@pytest.mark.timeout(600)
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_every_word_that_libreoffice_prints_is_read(documents, tmp_path):
    copies = [shutil.copy(path, tmp_path / f"{number}{path.suffix}") for number, path in enumerate(documents)]
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", tmp_path, *copies]
    subprocess.run(command, check=True, capture_output=True)
    lost = {}
    for number, path in enumerate(documents):
        with pypdfium2.PdfDocument(tmp_path / f"{number}.pdf") as pdf:
            printed = "\n".join(page.get_textpage().get_text_bounded() for page in pdf)
        text = read_document(path)
        # A chart's axes and a sheet's rounding print numbers that the file does not hold.
        word = r"[^\W\d_]+" if path.suffix == ".xlsx" or "[chart" in text else r"[^\W\d_]+|\d+"
        words = set(re.findall(word, unicodedata.normalize("NFKC", printed).lower())) - ADDED_BY_LIBREOFFICE
        whole = squeezed(text)
        missing = sorted(each for each in words if each not in whole)
        if path.suffix == ".xlsx":
            # A narrow cell cuts its word short, and the print runs the rest into the next cell's.
            missing = [w for w in missing if not any(w[:at] in whole and w[at:] in whole for at in range(len(w)))]
        if missing:
            lost[path.name] = missing
    assert not lost
