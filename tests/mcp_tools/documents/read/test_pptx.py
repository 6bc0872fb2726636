import pptx
from pptx.chart.data import BubbleChartData, CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls

from mcp_tools.documents import read_document
from tests.support.documents import as_strict

NS = nsdecls("a", "p", "m") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def shape(*paragraphs, settings=""):
    body = "".join(f"<a:p>{inner}</a:p>" for inner in paragraphs)
    return f'<p:sp {NS}><p:nvSpPr><p:cNvPr id="9" name="" {settings}/></p:nvSpPr><p:txBody>{body}</p:txBody></p:sp>'


def run(text, settings=""):
    return f"<a:r><a:rPr {settings}/><a:t>{text}</a:t></a:r>"


def test_all_that_a_slide_shows(tmp_path):
    deck = pptx.Presentation()
    slide, _ = (deck.slides.add_slide(deck.slide_layouts[6]) for _ in range(2))
    numbered = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>'
    fraction = (
        "<m:oMath><m:f><m:num><m:r><m:t>3</m:t></m:r></m:num><m:den><m:r><m:t>4</m:t></m:r></m:den></m:f></m:oMath>"
    )
    choices = f"<mc:Choice>{shape(fraction)}</mc:Choice><mc:Fallback>{shape(run('Old'))}</mc:Fallback>"
    for xml in (
        shape(numbered + run("10") + run("6", 'baseline="30000"'), numbered + run("80", 'strike="sngStrike"')),
        f"<mc:AlternateContent {NS}>{choices}</mc:AlternateContent>",
        shape(run("Spare"), settings='hidden="1"'),
    ):
        slide.shapes._spTree.append(parse_xml(xml))
    table = slide.shapes.add_table(2, 2, 0, 0, 9, 9).table
    table.cell(0, 0).merge(table.cell(1, 0))
    for cell, text in zip(table.iter_cells(), ("North", "Q1", "", "Q2"), strict=True):
        cell.text = text
    deck.slide_master.shapes._spTree.append(parse_xml(shape(run("Confidential"))))
    body = "<p:txBody><a:p>{}</a:p></p:txBody>".format
    reply = f"<p:replyLst><p:reply>{body(run('Yes'))}</p:reply></p:replyLst>"
    thread = f"<p:cmLst {NS}><p:cm>{reply}{body(run('Sure?'))}</p:cm></p:cmLst>"
    slide.part.relate_to(
        Part(PackURI("/ppt/comments/a.xml"), "application/xml", deck.part.package, thread.encode()),
        RELATIONSHIP_TYPE.COMMENTS,
    )
    deck.save(tmp_path / "a.pptx")
    text = read_document(tmp_path / "a.pptx")
    assert text.splitlines() == [
        "--- Slide 1 of 2 ---",
        *("b) 10⁶", "c) ~~80~~", "3/4", "[hidden: Spare]"),
        *("| North | Q1 |", "| --- | --- |", "| North | Q2 |"),
        *("Confidential", "Comment: Sure?", "Comment: Yes", ""),
        "--- Slide 2 of 2 ---",
    ]
    assert read_document(as_strict(tmp_path / "a.pptx")) == text


def test_charts_with_groups_of_categories_and_with_sizes(tmp_path):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    grouped, bubbles = CategoryChartData(), BubbleChartData()
    year = grouped.add_category("2025")
    for quarter in ("Q1", "Q2"):
        year.add_sub_category(quarter)
    grouped.add_series("Units", [3, 4])
    bubbles.add_series("Shops").add_data_point(1, 2, 30)
    shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 9, 9, grouped).chart.value_axis.axis_title.text_frame.text = "Tonnes"
    shapes.add_chart(XL_CHART_TYPE.BUBBLE, 0, 0, 9, 9, bubbles)
    deck.save(tmp_path / "a.pptx")
    assert [line for line in read_document(tmp_path / "a.pptx").splitlines() if "---" not in line] == [
        *("[chart: axes: Tonnes]", "|  | Units |", "| 2025 Q1 | 3 |", "| 2025 Q2 | 4 |"),
        *("[chart]", "|  | Shops | Shops (size) |", "| 1 | 2 | 30 |"),
    ]
