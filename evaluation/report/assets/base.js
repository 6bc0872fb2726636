// The data, and what every part of the page uses. Text reaches the page only through `h`, which never parses markup.

const data = JSON.parse(document.getElementById("data").textContent);
const { summary, run } = data;
const cells = summary.cells;
const unique = (values) => [...new Set(values)];
const harnesses = unique(cells.map((cell) => cell.harness));
const models = unique(cells.map((cell) => cell.model));
const tasks = data.tasks.map(([id, prompt, scenario, kind]) => ({ id, prompt, scenario, kind, trials: new Map() }));
data.trials.forEach(([task, cell, repeat, score, solved, failure], number) => {
  const byCell = tasks[task].trials;
  if (!byCell.has(cells[cell])) byCell.set(cells[cell], []);
  byCell.get(cells[cell]).push({ number, repeat, score, solved, failure });
  byCell.get(cells[cell]).sort((a, b) => a.repeat - b.repeat);
});

const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
const mostlyUnscored = (cell) => 2 * cell.unscored > cell.trials;
const hasScore = (cell) => cell.score !== null && !mostlyUnscored(cell);
const cellName = (cell) => (models.length > 1 ? `${cell.harness} on ${cell.model}` : cell.harness);

/** An element from "tag.class.class", optional attributes, and children. Children that are null or false are left out. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

const MISSING = "n/a";
const orMissing = (format) => (value) => (value == null ? MISSING : format(value));
const whole = orMissing((value) => Math.round(value).toLocaleString("en"));
const decimal = orMissing((value) => value.toFixed(1));
const outOf100 = orMissing((value) => (100 * value).toFixed(1));
const percent = orMissing((value) => `${Math.round(100 * value)}%`);
const tokens = orMissing((value) => (value < 1e4 ? whole(value) : d3.format(".3~s")(value)));
const dollars = orMissing((value) =>
  value >= 0.1 ? d3.format("$,.2f")(value) : value ? d3.format("$.2~r")(value) : "$0",
);
const duration = orMissing((value) => {
  if (value < 1) return value < 0.001 ? "<1 ms" : `${Math.round(1000 * value)} ms`;
  return value < 120 ? `${value.toFixed(1)} s` : `${(value / 60).toFixed(1)} min`;
});
const bytes = (size) => (size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`);
const range = orMissing(([low, high]) => `${Math.round(100 * low)}–${Math.round(100 * high)}`);
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
// What is not zero never rounds to zero, which would seem to change a verdict.
const signed = orMissing((value) =>
  Math.abs(value) < 1e-9 ? "0" : d3.format(Math.abs(value) < 0.001 ? "+.1r" : "+.1f")(100 * value),
);

// A harness has one colour and one shape throughout, so that either tells it from the others.
const SHAPES = ["circle", "square", "triangle", "diamond2", "star", "cross", "wye"];
const colourOf = (harness) => `var(--series-${harnesses.indexOf(harness) % 8})`;
const shapeOf = (harness) => SHAPES[harnesses.indexOf(harness) % SHAPES.length];

const marks = new Map();
function mark(harness) {
  if (!marks.has(harness)) {
    const dot = Plot.dot([0], { frameAnchor: "middle", r: 4.5, fill: colourOf(harness), symbol: shapeOf(harness) });
    marks.set(harness, dot.plot({ width: 16, height: 16, margin: 0, className: "mark" }));
    marks.get(harness).setAttribute("aria-hidden", "true");
  }
  return marks.get(harness).cloneNode(true);
}
const breakable = (label) => label.split(/(?<=,)/).map((piece) => [piece, h("wbr")]);
const harnessLabel = (harness) => h("span.harness", mark(harness), h("span", breakable(harness)));

/** A model's label without its provider, where that still tells it from the others. */
function shortModel(model) {
  const short = (label) => label.replace(/^[\w./-]*\/(?=.)/, "");
  return unique(models.map(short)).length === models.length ? short(model) : model;
}
const modelChoices = (labels) => labels.map((model) => [model, shortModel(model)]);

/** An estimate and its interval on a line from `from` to `to`, with a rule at zero when that is inside. */
function intervalBar(value, interval, { from = 0, to = 1, colour = "var(--ink)", hollow = false } = {}) {
  if (value == null) return "";
  const at = (x) => (100 * (x - from)) / (to - from);
  return h(
    "span.interval",
    { "aria-hidden": "true", style: `color:${colour}` },
    from < 0 && h("i.zero", { style: `left:${at(0)}%` }),
    h("i.span", { style: `left:${at(interval[0])}%;right:${100 - at(interval[1])}%` }),
    h(`i.dot.${hollow ? "hollow" : ""}`, { style: `left:${at(value)}%` }),
  );
}
const ruler = (...labels) =>
  h(
    "span.ruler",
    labels.map((label) => h("span", label)),
  );

function section(id, title, lead, ...content) {
  return h(
    "section",
    { id, "aria-labelledby": `${id}-title` },
    h("h2", { id: `${id}-title` }, title),
    lead && h("p.lead", lead),
    content,
  );
}

/** Columns are [heading, row => content, class]; the first heads its row. Rows that have a model are grouped by it. */
function table(label, columns, rows) {
  const line = (row) =>
    h(
      "tr",
      columns.map(([, show, kind = ""], n) => (n ? h(`td.${kind}`, show(row)) : h("th", { scope: "row" }, show(row)))),
    );
  const body = ([model, group]) =>
    h(
      "tbody",
      model !== undefined &&
        models.length > 1 &&
        h("tr.group", h("th", { colspan: columns.length, scope: "rowgroup" }, h("span", model))),
      group.map(line),
    );
  const head = h(
    "thead",
    h(
      "tr",
      columns.map(([heading, , kind = ""]) => h(`th.${kind}`, { scope: "col" }, heading)),
    ),
  );
  return scroller(label, h("table", head, d3.groups(rows, (row) => row.model).map(body)));
}
const scroller = (label, content) =>
  h("div.card.scroller", { role: "region", "aria-label": label, tabindex: 0 }, content);
const HARNESS_COLUMN = ["Harness", (cell) => harnessLabel(cell.harness)];

/** A labelled drop-down of [value, text] pairs; nothing when there is no choice. */
function chooser(label, choices, chosen, onChoose) {
  if (choices.length < 2) return null;
  const options = choices.map(([value, text]) => h("option", { selected: value === chosen }, text));
  const onchange = (event) => onChoose(choices[event.target.selectedIndex][0]);
  return h("label.field", h("span", label), h("select", { onchange, "aria-label": label }, options));
}
const named = (values) => values.map((value) => [value, value]);
