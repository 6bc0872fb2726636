import pytest

from mcp_tools.documents import read_document


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>6</sup> H<sub>2</sub>O", "10⁶ H₂O"),
        ('900<sup><a href="#n1">[1]</a></sup> 900<sup><a href="#n2">2</a></sup>', "900[^1] 900²"),
        ('900<span style="vertical-align: super">1</span>', "900¹"),
        ('<strike>90</strike> <span style="text-decoration: line-through">80</span> 60', "~~90~~ ~~80~~ 60"),
        ('<ol type="a" start="2"><li>x<li value="5">y<ul><li>z</ul></ol>', "b. x\ne. y\n   - z"),
        ("<header>12</header><footer>34</footer>", "12\n\n34"),
        ('<svg><text x="1">10</text><text x="9">20</text></svg>', "[image] 10 20"),
        ("<math><mfrac><mn>3</mn><msup><mn>4</mn><mn>2</mn></msup></mfrac></math>", "(3)/(4^(2))"),
        ('<label><input type="checkbox" checked>Paid</label><input value="7">', "☒ Paid [field: 7]"),
        ("<select><option>1<option selected>2</select>", "[choice: 1, 2 (chosen)]"),
        ('<canvas></canvas><iframe src="map.html"></iframe>', "[not read: canvas] [not read: iframe map.html]"),
        ('<embed src="a.pdf"><h2>After</h2>', "[not read: embed a.pdf]\n\n## After"),
        (
            "<table><caption>Sales</caption><tr><th rowspan=2>Region<th colspan=2>2025<tr><th>Q1<th>Q2"
            "<tr><td rowspan=0>North<td>a|b<td>2<tr><td>3<td><table><tr><td>Inner</table></table>",
            "Sales\n\n| Region | 2025 | 2025 |\n| --- | --- | --- |\n| Region | Q1 | Q2 |\n| North | a\\|b | 2 |\n"
            "| North | 3 | [table below] |\n\n| Inner |\n| --- |",
        ),
    ],
)
def test_a_page_says_what_a_browser_shows(tmp_path, page, text):
    (tmp_path / "a.html").write_text(page, encoding="utf-8")
    assert read_document(tmp_path / "a.html") == text
