from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reportlab.lib.utils import ImageReader

from evaluation.scoring.checks.deliverable import Deliverable
from evaluation.scoring.work import Work
from mcp_tools.core.errors import ToolError
from mcp_tools.documents import embedded_images, page_pictures, read_document
from mcp_tools.documents.parts import parts
from tests.support.documents import BLUE, RED, middle, save_pdf, swatch


def test_a_web_page_is_what_its_reader_sees(tmp_path):
    picture = b64encode(swatch(RED).read()).decode()
    (tmp_path / "page.html").write_text(
        f"<title>Menu</title><style>p {{}}</style><script>let x</script><h2>Tea</h2><!-- draft --><p>a_b &amp; c"
        f"<ul><li>Green</ul><table><tr><td>Size<td>Price<tr><td>S<td>3</table>"
        f'<img alt="cup" src="data:image/png;base64,{picture}">'
    )
    assert read_document(tmp_path / "page.html").split("\n\n") == [
        "# Menu",
        "## Tea",
        "a_b & c",
        "- Green",
        "| Size | Price |\n| --- | --- |\n| S | 3 |",
        "[image: cup]",
    ]
    assert [middle(image) for image in embedded_images(tmp_path / "page.html")] == [RED]


def test_pictures_of_and_in_a_pdf(tmp_path, caplog):
    def covered_in(colour):
        return lambda canvas: canvas.drawImage(ImageReader(swatch(colour)), 0, 0, 595, 842)

    path = save_pdf(tmp_path / "two.pdf", covered_in(RED), covered_in(BLUE))
    assert [(middle(page), page.height) for page in page_pictures(path, longest_side=200)] == [(RED, 200), (BLUE, 200)]
    assert [(middle(image), image.size) for image in embedded_images(path, limit=1)] == [(RED, (240, 120))]
    assert not caplog.text


def test_content_decides_the_format(tmp_path):
    document = docx.Document()
    document.add_paragraph("Hello")
    document.save(tmp_path / "letter.txt")
    assert read_document(tmp_path / "letter.txt") == "Hello"


def test_a_missing_file_is_a_tool_error(tmp_path):
    with pytest.raises(ToolError, match=r"gone\.pdf cannot be read"):
        read_document(tmp_path / "gone.pdf")


def test_pdfs_can_be_read_from_many_threads(tmp_path):
    paths = [save_pdf(tmp_path / f"{number}.pdf", [f"Document {number}"]) for number in range(8)] * 10

    def read(path):
        return read_document(path).splitlines()[-1], page_pictures(path, longest_side=50)[0].height

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, paths)) == [(f"Document {path.stem}", 50) for path in paths]


@given(st.lists(st.text("ab \n", max_size=40)), st.integers(1, 30))
def test_parts_are_bounded_and_lose_nothing(pieces, size):
    texts, more = zip(*parts(pieces, size), strict=True)
    assert "".join(texts) == "".join(pieces)
    assert max(map(len, texts)) <= size
    assert more == (True,) * (len(texts) - 1) + (False,)


def test_a_page_with_no_body_tag_is_read_and_its_spans_stay_apart(tmp_path):
    page = tmp_path / "menu.html"
    page.write_text('<meta charset="utf-8"><section><span>Soup</span><span>6.50</span></section>')
    assert "Soup 6.50" in read_document(page)


@pytest.mark.parametrize(
    ("name", "saved"),
    [("a.txt", "Café: 12"), ("a.csv", "Café,12"), ("a.html", "<p>Café: 12"), ("a.json", '{"Café": 12}')],
)
def test_the_note_on_a_guessed_encoding_changes_nothing_for_the_checks(tmp_path, name, saved):
    def seen(encoding):
        (tmp_path / name).write_bytes(saved.encode(encoding))
        deliverable = Deliverable(name, Work("", tmp_path, (name,), None))
        return deliverable.text, deliverable.outline.blocks

    assert seen("utf-8") == seen("cp1252")
    assert read_document(tmp_path / name).startswith("--- The file is not Unicode. It was read as cp1252 ---\n")
