// The data, and what every part of the page uses. Text reaches the page only through `h`, which never parses markup.

const data = JSON.parse(document.getElementById("data").textContent);
const answers = JSON.parse(document.getElementById("answers").textContent);
const { summary, run } = data;
const cells = summary.cells;
const unique = (values) => [...new Set(values)];
const harnesses = unique(cells.map((cell) => cell.harness));
const models = unique(cells.map((cell) => cell.model));
const tasks = data.tasks.map(([id, prompt, scenario, kind]) => ({ id, prompt, scenario, kind, trials: new Map() }));
const trialsByNumber = data.trials.map(([task, cell, repeat, score, solved, failure, gain], number) => {
  const trial = { task: tasks[task], cell: cells[cell], number, repeat, score, solved, failure, gain };
  const byCell = trial.task.trials;
  byCell.set(
    trial.cell,
    d3.sort([...(byCell.get(trial.cell) ?? []), trial], (each) => each.repeat),
  );
  return trial;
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

const between = orMissing((ci) => ci.map(signed).join(" to "));
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

/** A level of confidence, with enough digits to stay below 100. */
const levelName = (level) =>
  `${+(100 * level).toFixed(Math.max(1, -Math.floor(Math.log10(100 * (1 - level)) + 1e-9)))}%`;

/** A column of the `ci` of these rows. Its heading names their level, or each does where they differ. */
function intervalColumn(rows, format = signed) {
  const level = (row) => levelName(row.ci_level ?? 0.95);
  const levels = unique(rows.filter((row) => row.ci).map(level));
  const show = (row) =>
    row.ci ? [row.ci.map(format).join(" to "), levels.length > 1 && h("small", level(row))] : MISSING;
  return [levels.length === 1 ? `${levels[0]} interval` : "Interval", show];
}
// After an early stop, a cell's interval is at the level of the look that stopped it.
const stopsEarly = summary.comparisons.some((each) => each.stop);
const cellIntervals = stopsEarly ? "intervals of at least 95%" : "95% intervals";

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
const breakable = (label) => label.split(/(?<=[,/])/).map((piece) => [piece, h("wbr")]);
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

const noteList = (notes) =>
  notes.some(Boolean) &&
  h(
    "ul.notes",
    notes.filter(Boolean).map((note) => h("li", note)),
  );

/** A disclosure whose content is made when it is first opened. */
function disclosure(title, content, open = false) {
  const details = h("details", { open }, h("summary", title));
  const fill = () => details.append(h("div", content()));
  if (open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

/** A labelled drop-down of [value, text] pairs; nothing when there is no choice. */
function chooser(label, choices, chosen, onChoose) {
  if (choices.length < 2) return null;
  const options = choices.map(([value, text]) => h("option", { selected: value === chosen }, text));
  const onchange = (event) => onChoose(choices[event.target.selectedIndex][0]);
  return h("label.field", h("span", label), h("select", { onchange, "aria-label": label }, options));
}
const named = (values) => values.map((value) => [value, value]);
