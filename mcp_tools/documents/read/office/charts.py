"""A chart's titles and data."""

from itertools import zip_longest

from mcp_tools.documents.read.layout import mark
from mcp_tools.documents.read.office.number_formats import shown
from mcp_tools.documents.read.office.package import Element, is_on, value

_MAX_POINTS = 100_000


def heading(chart: Element) -> str:
    """`[chart: Sales; axes: Month, Units]`, with any words that were typed on the chart."""
    title = _words(chart.find("chart/title"))
    axes = ", ".join(filter(None, map(_words, chart.iterfind("chart/plotArea/*/title"))))
    labels = ", ".join(filter(None, map(_words, chart.iterfind(".//dLbl"))))
    return mark("chart", "; ".join(filter(None, (title, axes and f"axes: {axes}", labels and f"labels: {labels}"))))


def rows(chart: Element) -> list[list[str]]:
    """A column of categories, and one for each series."""
    from_1904 = is_on(value(chart, "date1904"))
    columns: list[list[str]] = []
    for series in chart.iter("ser"):
        labels = ["", *_points(series, "cat", from_1904), *_points(series, "xVal", from_1904)]
        if labels not in columns:
            columns.append(labels)
        name = _words(series.find("tx")) or series.findtext("tx//f", "")
        columns.append([name, *_points(series, "val", from_1904), *_points(series, "yVal", from_1904)])
        if sizes := _points(series, "bubbleSize", from_1904):
            columns.append([f"{name} (size)", *sizes])
    # Waterfalls, treemaps and the other types that came with Office 2016 keep their data apart from their series.
    for data in chart.iterfind("chartData/data"):
        name = _words(chart.find(f".//series/dataId[@val='{int(data.get('id'))}']/../tx"))
        for dimension in data.xpath("strDim | numDim"):
            columns.append([name * (dimension.tag == "numDim"), *_points(dimension, ".", from_1904)])
    return [list(row) for row in zip_longest(*columns, fillvalue="")]


def _words(element: Element | None) -> str:
    texts = (
        ()
        if element is None
        else ("".join(found.itertext("t", "v", with_tail=False)) for found in element.iter("p", "v"))
    )
    return " ".join(filter(None, texts))


def _points(series: Element, axis: str, from_1904: bool) -> list[str]:
    if (source := series.find(axis)) is None:
        return []
    inner, *outer = [_level(level, from_1904) for level in source.xpath(".//*[pt]")] or [{}]
    if not inner:
        # Programs other than Office save where the data is, and no copy of it.
        return [f"cells {cells}" for cells in source.xpath(".//f/text()")]
    texts, groups = [], [""] * len(outer)
    # An empty cell has no point, and a group of categories has one only where it starts.
    for index in range(min(max(inner) + 1, _MAX_POINTS)):
        groups = [level.get(index, group) for level, group in zip(outer, groups, strict=True)]
        texts.append(" ".join([*groups[::-1], inner.get(index, "")]).strip())
    return texts


def _level(level: Element, from_1904: bool) -> dict[int, str]:
    code = level.findtext("formatCode") or "General"
    points = {}
    for point in level.iterfind("pt"):
        text = point.findtext("v") or (point.text or "").strip()
        is_number = level.tag in ("numCache", "numLit")
        points[int(point.get("idx"))] = shown(text, point.get("formatCode", code), from_1904) if is_number else text
    return points
