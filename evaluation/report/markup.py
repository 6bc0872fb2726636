"""Draws results as a tree of elements, for the report and the notebook. Text is never taken for markup.

An element is ("tag.class", attributes, *children). The page's scripts draw those of a tag in `WIDGETS`.
"""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from typing import Any

from evaluation.summary.blocks import (
    MODEL,
    Block,
    Card,
    Chart,
    Choice,
    Entry,
    Fold,
    Link,
    Names,
    Quantity,
    Sentence,
    Table,
    reach_of,
)
from evaluation.summary.columns import Column, Written, columns_of, typographic
from evaluation.summary.latex import as_latex
from evaluation.summary.typesetting import as_csv, as_markdown
from evaluation.summary.units import POINTS
from evaluation.words import counted

Node = tuple[Any, ...] | str
Scale = tuple[float, float]

WIDGETS = ("mark", "link", "filter", "saves", "chart", "choice")
FORMATS = {"CSV": ("csv", as_csv), "Markdown": ("md", as_markdown), "LaTeX": ("tex", as_latex)}
FIRST_LINKS, MOST_LINKS = 3, 100
LONG_TEXT = 30


def h(selector: str, /, *children: Node | None, **attributes: object) -> Node:
    return selector, attributes, *filter(None, children)


def as_html(blocks: Iterable[Block]) -> str:
    """With no scripts, so a widget is only its content."""

    def written(node: Node) -> str:
        if isinstance(node, str):
            return escape(node)
        tag, content = node[0].partition(".")[0], "".join(map(written, node[2:]))
        tag = "td" if node[1].get("scope") == "row" else tag  # A notebook would set a row's name in bold.
        return content if tag in WIDGETS else f"<{tag}>{content}</{tag}>"

    return "".join(map(written, drawn(blocks)))


def saves(table: Table) -> dict[str, object]:
    return {name: (suffix, write(table)) for name, (suffix, write) in FORMATS.items()}


def drawn(blocks: Iterable[Block], heading: str = "") -> Iterator[Node]:
    """`heading` is the one that they stand under, which a table's title need not repeat."""
    for kind, run in groupby(blocks, _container):
        nodes = [node for block in run for node in _block(block, heading)]
        yield from [h(kind, *nodes)] if kind else nodes


def _container(block: Block) -> str | None:
    match block:
        case Card():
            return "div.verdicts"
        case Chart() | Choice(options=[(_, [Chart()]), *_]):
            return "div.figures"
        case Sentence(tone="note"):
            return "ul.notes"
    return None


def _block(block: Block, heading: str) -> Iterator[Node]:
    match block:
        case Sentence(text, tone):
            tags = {"title": "h3", "note": "li", "plain": "p", "lead": "p.lead", "footnote": "p.footnote"}
            yield h(tags.get(tone, f"p.card.gate.{tone}"), text)
        case Card():
            yield _card(block)
        case Table():
            yield from [h("h3", block.title)] * (block.title != heading and bool(heading))
            yield from [h("p.lead", block.caption)] * bool(block.caption)
            yield from _table(block)
        case Chart():
            yield h("chart", chart=block)
        case Fold(title, blocks):
            yield h("details.more", h("summary", title), *drawn(blocks))
        case Choice(label, options):
            yield h("choice", label=label, options=[(name, list(drawn(each, heading))) for name, each in options])


def _card(card: Card) -> Node:
    below = (h("p.caveat", h("b", "! "), s.text) if s.tone == "warning" else h("p.advice", s.text) for s in card.below)
    evidence, scale = None, (-card.reach, card.reach)
    if figure := card.figure:
        size = h("b", typographic(figure.unit(figure.value)))
        evidence = h("div.evidence", h("p", size, f" {card.tally}"), _bar(figure, scale), _ruler(scale))
    words = h("div", h("p.finding", card.text), *below)
    kind = "verdict.decided" if card.winner else "verdict" if card.tally else "statement"
    return h(f"div.card.{kind}", words, evidence, series=card.winner)


def _table(table: Table) -> Iterator[Node]:
    columns = list(columns_of(table))
    models = columns.pop(0).texts() if columns[0].heading.text == MODEL else [""] * len(table.rows)
    scale = _scale([each for column in columns for each in column.entries if isinstance(each, Quantity) and each.bar])
    head, *rows = zip(
        *(cells for n, each in enumerate(columns) for cells in _cells(table, each, n, scale)), strict=True
    )
    bodies = []
    for model, own in groupby(zip(models, rows, strict=True), lambda pair: pair[0]):
        name = h("tr.group", h("th", h("span", model), colspan=len(head), scope="rowgroup")) if model else None
        bodies.append(h("tbody", name, *(h("tr", *row) for _, row in own)))
    yield h("saves", h("table", h("thead", h("tr", *head)), *bodies), title=table.title, formats=saves(table))
    if meanings := [(name, table.glossary[name]) for c in columns if (name := c.heading.text) in table.glossary]:
        yield h("p.footnote", *(h("span", h("b", f"{name}: "), f"{meaning}. ") for name, meaning in meanings))


def _cells(table: Table, column: Column, number: int, scale: Scale) -> Iterator[list[Node]]:
    """The heading and the cells of a column. The main column's bars are a second column, and the others' are below."""
    name, entries = column.heading.text, column.entries or [None] * len(column.cells)
    bars = [_bar(each, scale) if isinstance(each, Quantity) else None for each in entries]
    is_main, has_links = name == table.main, any(isinstance(each, Quantity) and each.trials for each in entries)
    kind = (
        ".words" if has_links or (number > 0 and not column.has_figures) else ".stacked" * (any(bars) and not is_main)
    )
    kind += ".long" * (number > 0 and any(len(each.text) > LONG_TEXT for each in column.cells))
    title = h("abbr", name, title=table.glossary[name]) if name in table.glossary else name
    cells = [h(f"th{kind}", title, _small(column.heading.remark), scope="col")]
    for entry, written, bar in zip(entries, column.cells, bars, strict=True):
        content = *_entry(entry, written, column.has_figures), None if is_main else bar
        cells.append(h(f"td{kind}{'.strong' * is_main}", *content) if number else h("th", *content, scope="row"))
    yield cells
    if is_main and any(bars):
        yield [h("th.plot", _ruler(scale), scope="col"), *(h("td.plot", bar) for bar in bars)]


def _entry(entry: Entry, written: Written, is_figure: bool) -> Iterator[Node | None]:
    if isinstance(entry, Names):
        first, second = (h("mark", name, harness=name) if name else None for name in (entry.first, entry.second))
        yield h("span.pair", first, h("span.muted", f" {entry.joint} "), second) if second else first
    elif isinstance(entry, Link):
        yield _link(entry)
    elif isinstance(entry, Quantity) and entry.filters:
        yield h("filter", written.text, **entry.filters)
    else:
        yield typographic(written.text) if is_figure else written.text
        yield h("span.muted", f" ({typographic(written.interval)})") if written.interval else None
        yield _small(written.remark)
    if isinstance(entry, Quantity) and entry.trials:
        first_of_task = {link.trial.task: link for link in reversed(entry.trials)}
        links = [link for link in entry.trials if first_of_task[link.trial.task] is link]
        yield h("span.trials", *map(_link, links[:FIRST_LINKS]))
        if rest := links[FIRST_LINKS:]:
            more = h("span.trials", *map(_link, rest[:MOST_LINKS]), "…" * (len(rest) > MOST_LINKS))
            yield h("details", h("summary.muted", counted(len(rest), "more task")), more)


def _link(link: Link) -> Node:
    name = h("link", link.trial.task, **link.trial._asdict(), step=link.step or None)
    return h("span", name, typographic(f" {link.remark}"))


def _small(text: str) -> Node | None:
    return h("small", f" {text}") if text else None


def _scale(barred: Sequence[Quantity]) -> Scale:
    """One scale for all the bars of a table."""
    if any(each.unit.name == POINTS.name for each in barred):
        return -(reach := reach_of(each.ci for each in barred)), reach
    return 0, max([1, *(each.value or 0 for each in barred)])


def _bar(quantity: Quantity, scale: Scale) -> Node | None:
    """An estimate and its interval on a line, with a rule at zero when that is inside. A count is a plain bar."""
    if quantity.bar is None or quantity.value is None:
        return None

    def at(value: float) -> float:
        return round(100 * (value - scale[0]) / (scale[1] - scale[0]), 2)

    low, high = quantity.ci or (0, quantity.value)
    return h(
        f"span.interval{'.hollow' * quantity.hollow}",
        h("i.zero", style=f"left:{at(0)}%") if scale[0] < 0 else None,
        h("i.span", style=f"left:{at(low)}%;right:{100 - at(high):g}%"),
        h("i.dot", style=f"left:{at(quantity.value)}%") if quantity.ci else None,
        series=quantity.bar,
    )


def _ruler(scale: Scale) -> Node:
    places = (f"{100 * each:{'+' if scale[0] and each else ''}.0f}" for each in (scale[0], sum(scale) / 2, scale[1]))
    return h("span.ruler", *(h("span", typographic(place)) for place in places))
