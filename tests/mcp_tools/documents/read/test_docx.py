import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from mcp_tools.documents import read_document
from tests.support.documents import as_strict, rewrite

NS = nsdecls("w", "m", "r", "wp", "a", "c", "dgm")
UP, DOWN = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(code, result="", form=""):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{step}">{{}}</w:fldChar></w:r>' for step in ("begin", "separate", "end")
    )
    return (
        f"{begin.format(form)}<w:r><w:instrText>{code}</w:instrText></w:r>{separate.format('')}{result}{end.format('')}"
    )


def math(tag, **parts):
    inner = (f"<m:{name}>{x if x.startswith('<') else typed(x)}</m:{name}>" for name, x in parts.items())
    return f"<m:{tag}>{''.join(inner)}</m:{tag}>"


def typed(text):
    return f"<m:r><m:t>{text}</m:t></m:r>"


def attach(document, kind, xml):
    part = Part(PackURI(f"/word/{kind}.xml"), "application/xml", xml.encode(), document.part.package)
    return document.part.relate_to(part, RELATIONSHIP_TYPE.CHART.replace("chart", kind))


@pytest.fixture
def document():
    return docx.Document()


@pytest.fixture
def read(document, tmp_path):
    def with_paragraphs(*paragraphs):
        for inner in paragraphs:
            document.element.body.sectPr.addprevious(parse_xml(f"<w:p {NS}>{inner}</w:p>"))
        document.save(tmp_path / "a.docx")
        return read_document(tmp_path / "a.docx")

    return with_paragraphs


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        (run("10") + run("-", UP) + run("6", UP), "10⁻⁶"),
        (run("900") + run("1,2", UP) + run("."), "900¹,²."),
        (run("900") + run("1", '<w:position w:val="8"/>'), "900¹"),
        (run("900") + run("[3]", UP), "900[^3]"),
        (run("2") + run("n", UP) + run("+1", UP), "2^(n+1)"),
        (run("1") + run("st", UP) + run(" H") + run("2", DOWN) + run("O"), "1st H₂O"),
        (run("8", "<w:strike/>") + run("0 ", "<w:strike/>") + run("60", '<w:strike w:val="0"/>'), "~~80~~ 60"),
        (run("Total ") + run("900", "<w:vanish/>"), "Total [hidden: 900]"),
        (
            run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>' + run("a", '<w:rFonts w:ascii="Symbol"/>'),
            "5 ≥α",
        ),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/><w:sym w:font="Webdings" w:char="F021"/></w:r>', "✓[symbol]"),
        (field(' HYPERLINK "https://example.org" ', run("terms")) + run("."), "[terms](https://example.org)."),
        (field("IF ", run("yes")).replace("<w:r><w:instrText>", field("PAGE", run("7")) + "<w:r><w:instrText>"), "yes"),
        (
            field("FORMCHECKBOX", form="<w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData>") + run(" Paid"),
            "☒ Paid",
        ),
        (
            '<w:r><w:object><o:OLEObject xmlns:o="o" ProgID="Equation.3"/></w:object></w:r>',
            "[not read: embedded Equation.3]",
        ),
    ],
)
def test_a_line_says_what_the_page_shows(read, paragraph, text):
    assert read(paragraph) == text


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (typed(2) + math("f", num="3", den="4"), "2 3/4"),
        (math("f", num="1", den="2") + typed("x"), "(1/2)x"),
        (math("f", num="(a)+(b)", den="2a"), "((a)+(b))/(2a)"),
        (math("sSup", e="10", sup="6"), "10⁶"),
        (math("rad", deg="3", e=math("sSubSup", e="x", sub="i", sup="2")), "³√(x_(i)²)"),
        (math("nary", naryPr='<m:chr m:val="∑"/>', sub="k=1", sup="9", e="k"), "∑_(k=1)⁹ k"),
        ("<m:m>" + "<m:mr><m:e>{0}</m:e><m:e>{0}</m:e></m:mr>".format(typed(1)) * 2 + "</m:m>", "[1, 1; 1, 1]"),
        (f"<w:del>{typed(8)}</w:del><w:ins>{typed(9)}</w:ins>", "9"),
    ],
)
def test_equations(read, equation, text):
    assert read(f"<m:oMath>{equation}</m:oMath>") == text


def test_a_field_that_never_ends_hides_nothing_after_it(read):
    assert read('<w:r><w:fldChar w:fldCharType="begin"/><w:instrText>TOC</w:instrText></w:r>', run("Body")) == "Body"


def test_a_style_raises_its_runs(document, read):
    document.styles.add_style("Mark", docx.enum.style.WD_STYLE_TYPE.CHARACTER).font.superscript = True
    assert read(run("900") + run("1", '<w:rStyle w:val="Mark"/>')) == "900¹"


def test_numbering_is_as_word_shows_it(document, read):
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (form, text) in enumerate([("upperRoman", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")])
    )
    numbering = document.part.numbering_part.element
    numbering.insert(0, parse_xml(f'<w:abstractNum {NS} w:abstractNumId="90">{levels}</w:abstractNum>'))
    for number, more in (
        (90, ""),
        (91, ""),
        (92, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'),
    ):
        numbering.append(parse_xml(f'<w:num {NS} w:numId="{number}"><w:abstractNumId w:val="90"/>{more}</w:num>'))

    def item(number, level, style="Normal"):
        listed = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
        return f'<w:pPr><w:pStyle w:val="{style}"/>{listed}</w:pPr>{run("x")}'

    text = read(
        item(90, 0, "Heading1"),
        item(90, 1),
        item(90, 2),
        item(90, 2),
        item(91, 0),
        item(90, 1),
        item(92, 0),
        item(92, 0),
    )
    assert text == "# I. x\n\n  I.1 x\n    (a) x\n    (b) x\nII. x\n  II.1 x\nIX. x\nX. x"


def test_paragraphs_that_the_page_shows_as_one(read):
    drop_cap, deleted = '<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>', "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>"
    assert read(drop_cap + run("W"), run("inter"), deleted + run("with"), run("in")) == "Winter\n\nwithin"


def test_notes_are_numbered_as_on_the_page(document, read):
    for kind in ("footnote", "endnote"):
        attach(
            document, f"{kind}s", f'<w:{kind}s {NS}><w:{kind} w:id="5"><w:p>{run(kind)}</w:p></w:{kind}></w:{kind}s>'
        )
    marks = f'<w:r><w:rPr>{UP}</w:rPr><w:footnoteReference w:id="5"/><w:endnoteReference w:id="5"/></w:r>'
    assert read(run("900") + marks).split("\n\n") == [
        "900[^1][^i]",
        "--- Footnotes ---\n[^1]: footnote",
        "--- Endnotes ---\n[^i]: endnote",
    ]


def test_merged_cells_deleted_rows_and_inner_tables(document, read):
    table = document.add_table(5, 3)
    rows = [("Region", "2025", ""), ("", "Q1", "Q2"), ("North", "1", "2"), ("", "3", ""), ("Gone", "", "")]
    table.cell(0, 1).merge(table.cell(0, 2))
    for top in (0, 2):
        table.cell(top, 0).merge(table.cell(top + 1, 0))
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            table.cell(y, x).paragraphs[0].add_run(text)
    table.cell(3, 2).add_table(1, 1).cell(0, 0).text = "Inner"
    table.rows[4]._tr.get_or_add_trPr().append(parse_xml(f"<w:del {NS}/>"))
    assert read().splitlines() == [
        "| Region | 2025 | 2025 |",
        "| --- | --- | --- |",
        "| Region | Q1 | Q2 |",
        "| North | 1 | 2 |",
        "| North | 3 | [table below] |",
        "",
        "| Inner |",
        "| --- |",
    ]


def test_charts_and_diagrams(document, read):
    data = CategoryChartData(number_format="0%")
    data.categories = ["Harbour"]
    data.add_series("Share", [0.41])
    chart = attach(document, "chart", data.xml_bytes(XL_CHART_TYPE.PIE).decode())
    boxes = "".join(
        f'<dgm:pt modelId="{t}"><dgm:t><a:p><a:r><a:t>{t}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for t in ("Clerk", "Chief")
    )
    lines = '<dgm:cxnLst><dgm:cxn srcId="Chief" destId="Clerk"/></dgm:cxnLst>'
    diagram = attach(
        document, "diagramData", f"<dgm:dataModel {NS}><dgm:ptLst>{boxes}</dgm:ptLst>{lines}</dgm:dataModel>"
    )
    graphic = '<a:graphic><a:graphicData uri="x/{}">{}</a:graphicData></a:graphic>'
    frame = f"<w:r><w:drawing><wp:inline>{graphic}</wp:inline></w:drawing></w:r>"
    frames = (
        ("chart", f'<c:chart r:id="{chart}"/>'),
        ("diagram", f'<dgm:relIds r:dm="{diagram}"/>'),
        ("chart", '<c:chart r:id="gone"/>'),
    )
    assert read(*(frame.format(*each) for each in frames)).split("\n\n") == [
        "[chart]\n|  | Share |\n| --- | --- |\n| Harbour | 41% |",
        "[diagram]\n- Chief\n  - Clerk",
        "[not read: embedded chart]",
    ]


def test_a_strict_file_with_macros_and_a_dead_link_reads_the_same(read, tmp_path):
    text, path = read(run("10") + run("6", UP)), tmp_path / "a.docx"
    rewrite(path, "[Content_Types].xml", lambda xml: xml.replace("document.main", "document.macroEnabled.main"))
    rewrite(path, "word/_rels/document.xml.rels", lambda xml: xml.replace("fontTable.xml", "NULL"))
    assert read_document(as_strict(path)) == text == "10⁶"
