from contextlib import contextmanager

import openpyxl
import pytest
import xlsxwriter
from openpyxl.chart import BarChart, Reference

from evaluation.scoring.checks.outline import outline_of
from evaluation.scoring.files import text_of
from mcp_tools.core.errors import OverLimit
from mcp_tools.documents import read_document
from mcp_tools.documents.read.office.number_formats import shown
from mcp_tools.documents.read.xlsx.cells import Workbook
from tests.support.documents import RED, as_strict, swatch
from tests.support.tools import connect

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@contextmanager
def one_sheet(path):
    with xlsxwriter.Workbook(path) as book:
        yield book, book.add_worksheet("S")


@pytest.mark.parametrize(
    ("stored", "code", "text"),
    [
        ("1200.5", '"$"#,##0.00', "$1,200.50"),
        ("-3.456", '#,##0.00\\ "€"', "-3.456 €"),
        ("5", "[$CHF-807] #,##0", "CHF 5"),
        ("-12.5", ACCOUNTING, "-$12.50"),
        ("0", ACCOUNTING, "0"),
        ("-2", "[Red]0;[Blue]0", "-2"),
        ("2500000", '0.0,,"M"', "2.5M"),
        ("2500000", '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "2.5M"),
        ("2500", '[>=1000000]0.0,,"M";[>=1000]0,"K";0', "2.5K"),
        ("12345678", "000-00-0000", "012-34-5678"),
        ("2", "\\1\\.0#", "1.02"),
        ("0.07", "0.0%", "7.0%"),
        ("7", '0"%"', "7%"),
        ("0.5", "#.00", "0.50"),
        ("3", 'General" days"', "3 days"),
        ("1.5", "# ?/?", "1.5"),
        ("1.5", "?/?", "1.5"),
        ("12345", "0.00E+00", "12345"),
        ("1", '"Yes";;"No"', "Yes (1)"),
        ("3", ";;;", "3"),
        ("0.30000000000000004", "General", "0.3"),
        ("45717", "dddd, d mmmm yyyy", "2025-03-01"),
        ("45717", "mmm-yy", "2025-03-01 (Mar)"),
        ("45717", "dddd", "2025-03-01 (Saturday)"),
        ("0.4", "h:mm AM/PM", "09:36:00"),
        ("99999999", "yyyy-mm-dd", "99999999"),
    ],
)
def test_a_number_wears_its_format_and_keeps_its_digits(stored, code, text):
    assert shown(stored, code) == text


def test_all_that_a_sheet_shows(tmp_path):
    with one_sheet(tmp_path / "a.xlsx") as (book, sheet):
        sheet.write_row("A1", ["Region", "Line\r\nbreak _x0041_", "Cost"])
        sheet.merge_range("A2:A3", "North")
        sheet.write_rich_string("B2", "10", book.add_format({"font_script": 1}), "6")
        sheet.write("C2", 2.675, book.add_format({"num_format": "0.00"}))
        sheet.write("B3", 80, book.add_format({"font_strikeout": True}))
        sheet.write_url("C3", "https://example.org/", string="source")
        sheet.write_row("A4", ["South", 5, 6])
        sheet.set_row(3, options={"hidden": True})
        sheet.set_column("C:D", options={"hidden": True})
        sheet.write_comment("A4", "Late, again", {"author": "Ana"})
        chart = book.add_chart({"type": "column"})
        chart.add_series({"name": "Cost", "categories": "=S!$A$4:$A$4", "values": "=S!$C$4:$C$4"})
        chart.set_title({"name": "Costs"})
        sheet.insert_chart("F1", chart)
        sheet.insert_image("F20", "red.png", {"image_data": swatch(RED), "description": "Logo"})
        sheet.insert_textbox("F30", "Draft, not audited")
        sheet.set_footer("&LConfidential&R&P")
    text = read_document(tmp_path / "a.xlsx")
    assert list(filter(None, text.splitlines())) == [
        "--- Sheet: S (hidden columns: C-D) ---",
        *('Region,"Line', 'break _x0041_",Cost'),
        "North,10⁶,2.675",
        "North,~~80~~,source",
        "South,5,6,[hidden row]",
        "[image: Logo]",
        *("[chart: Costs]", ",Cost", "South,6"),
        '"Draft, not audited"',
        '"Comment by Ana on A4 (South): Late, again"',
        "Link on C3 (source): https://example.org/",
        "Printed footer: Confidential [page]",
        "--- A merged cell is repeated in each of its rows (columns: A) ---",
        "--- The sheet shows fewer decimals: 2.675 as 2.68 in column C ---",
    ]
    assert [len(table.rows) for table in outline_of(text, delimited=True).tables] == [4, 2]
    assert read_document(as_strict(tmp_path / "a.xlsx")) == text


def test_formulas_are_computed_for_scoring_and_nothing_else_is_lost(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([2, "=A1*3", "=A1-2"])
    book.active["B1"].number_format = '"$"0.00'
    book.active["A1"].comment = openpyxl.comments.Comment("Checked", "Ana")
    chart = BarChart()
    chart.add_data(Reference(book.active, 1, 1, 1, 1))
    book.active.add_chart(chart)
    book.save(tmp_path / "a.xlsx")
    text = read_document(tmp_path / "a.xlsx")
    assert all(part in text for part in ("2,=A1*3,=A1-2\n", "cells 'Sheet'!$A$1", "Checked"))
    assert text_of(tmp_path / "a.xlsx", 1000).strip() == text.replace("=A1*3,=A1-2", "$6.00,0")


def test_a_zero_that_no_program_computed_is_not_taken_for_a_result(tmp_path):
    with one_sheet(tmp_path / "a.xlsx") as (_, sheet):
        sheet.write_row("A1", [0, "=A1+7"])
    assert read_document(tmp_path / "a.xlsx").endswith("\n0,=A1+7")
    assert text_of(tmp_path / "a.xlsx", 1000).endswith("\n0,7\n")


def test_formulas_that_take_too_long_are_the_scorers_limit(tmp_path, monkeypatch):
    with one_sheet(tmp_path / "a.xlsx") as (_, sheet):
        sheet.write("A1", "=1+7")
    monkeypatch.setattr("evaluation.scoring.files._RECALCULATION_SECONDS", 0)
    assert text_of(tmp_path / "a.xlsx", 1000).endswith("=1+7\n")
    with pytest.raises(OverLimit, match="take longer"):
        text_of(tmp_path / "a.xlsx", 1000, must_compute=True)


async def test_each_row_is_parsed_once_however_many_parts_are_read(tmp_path, monkeypatch):
    def save(word):
        with one_sheet(tmp_path / "long.xlsx") as (_, sheet):
            sheet.write_column("A1", [f"{word} {number} {'x' * 900}" for number in range(200)])

    parsed, rows = [], Workbook.rows
    monkeypatch.setattr(Workbook, "rows", lambda *args: (parsed.append(row) or row for row in rows(*args)))
    save("old")
    async with connect(tmp_path) as tools:
        texts = [await tools.text("ReadXLSX", file="long", part=part) for part in (*range(1, 11), 2)]
        assert "last part is 10" in await tools.error("ReadXLSX", file="long", part=11)
        assert len(parsed) == 200
        assert "".join(texts[:10]).count("old ") == 200
        assert texts[10] == texts[1]
        save("new")
        assert await tools.text("ReadXLSX", file="long", part=2) == texts[1].replace("old", "new")
