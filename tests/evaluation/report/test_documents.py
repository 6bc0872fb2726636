import datetime

import docx
import openpyxl
import pytest

from evaluation.report import documents
from tests.support.made_up_runs import trial

NAMES = ("a.xlsx", "a.docx", "broken.docx")


@pytest.fixture
def pack(tmp_path, monkeypatch):
    """As on a machine with no renderer."""
    monkeypatch.setattr("mcp_tools.documents.render.renderers._find", lambda _: None)
    record = trial(0, "a", 1, deliverables=NAMES)
    (workspace := tmp_path / record.dir / "workspace").mkdir(parents=True)
    book = openpyxl.Workbook()
    for row in (
        ["Item", "Date", "Share", "Sum"],
        ["Lamps", datetime.date(2026, 3, 9), 0.218],
        ["Total", None, None, 441.5],
    ):
        book.active.append(row)
    book.active["C2"].number_format = "0.0%"
    book.save(workspace / "a.xlsx")
    document = docx.Document()
    document.add_paragraph("Units\t19\n29")
    document.save(workspace / "a.docx")
    (workspace / "broken.docx").write_bytes(b"PK\x03\x04\0 and no more")

    def packed(unlimited):
        made = documents.pack_documents(tmp_path, [record], inline=True, unlimited=unlimited)
        return {place.rpartition("/")[2]: made["inline"][name] for place, name in made["packs"].items()}

    return packed


def test_without_a_renderer_a_preview_is_the_tools_reading(pack):
    found = pack(unlimited=True)
    assert "Total,,,441.5" in found["a.xlsx"]["text"]
    assert "2026-03-09" in found["a.xlsx"]["text"]
    assert "21.8%" in found["a.xlsx"]["text"]
    assert found["a.docx"]["text"].split() == ["Units", "19", "29"]
    assert "broken.docx" in found["broken.docx"]["unread"]
    assert not any("pages" in each for each in found.values())


def test_a_build_is_bounded_and_keeps_what_earlier_ones_made(pack, monkeypatch):
    monkeypatch.setattr(documents, "READING_SECONDS", -1)
    assert pack(unlimited=False) == {}
    assert pack(unlimited=True).keys() == pack(unlimited=False).keys() == set(NAMES)
