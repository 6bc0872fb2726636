// The data, and what every part of the page uses. Text reaches the page only through `h`, which never parses markup.

const answers = JSON.parse(document.getElementById("answers").textContent);
const unique = (values) => [...new Set(values)];
let data, cells, run, harnesses, models, tasks, trialsByNumber;

/** Under --watch it is called again whenever there is more. */
function takeData(given) {
  ({ cells, run } = data = given);
  harnesses = unique(cells.map((cell) => cell.harness));
  models = unique(cells.map((cell) => cell.model));
  tasks = data.tasks.map(([id, prompt, scenario, kind]) => ({ id, prompt, scenario, kind, trials: new Map() }));
  trialsByNumber = data.trials.map(([task, cell, repeat, score, solved, shown], number) => {
    const patterns = shown.map(([name, step, among]) => ({ name, step, among, did: data.patterns[name] }));
    const trial = { task: tasks[task], cell: cells[cell], number, repeat, score, solved, patterns };
    const byCell = trial.task.trials;
    byCell.set(
      trial.cell,
      d3.sort([...(byCell.get(trial.cell) ?? []), trial], (each) => each.repeat),
    );
    return trial;
  });
}
takeData(JSON.parse(document.getElementById("data").textContent));

const own = (object, key) => (Object.hasOwn(object, key) ? object[key] : undefined);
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

// Results come already written. These write the facts of one trial, in the forms of evaluation/summary/units.py.
const MISSING = "n/a";
const whole = (value) => Math.round(value).toLocaleString("en");
const decimal = (value) => value.toFixed(1);
const tokens = (value) =>
  value < 1e4 ? whole(value) : value < 999_950 ? `${decimal(value / 1e3)}k` : `${(value / 1e6).toFixed(2)}M`;
const dollars = (value) => (value < 0.0001 ? "<$.0001" : `$${value.toFixed(value >= 0.1 ? 2 : 4)}`);
const duration = (value) => {
  if (value < 1) return value < 0.001 ? "<1ms" : `${whole(1000 * value)}ms`;
  return value < 120 ? `${decimal(value)}s` : `${decimal(value / 60)}min`;
};
const bytes = (size) => (size < 1e6 ? `${(size / 1e3).toFixed(1)} kB` : `${(size / 1e6).toFixed(1)} MB`);
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const shortened = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

// A harness has one colour and one shape throughout, so that either tells it from the others.
const SHAPES = ["circle", "square", "triangle", "diamond2", "star", "cross", "wye"];
const colourOf = (harness) => `var(--series-${harnesses.indexOf(harness) % 8})`;
const shapeOf = (harness) => SHAPES[harnesses.indexOf(harness) % SHAPES.length];

const marks = new Map();
function mark(harness) {
  const number = harnesses.indexOf(harness);
  if (!marks.has(number)) {
    const dot = Plot.dot([0], { frameAnchor: "middle", r: 4.5, fill: colourOf(harness), symbol: shapeOf(harness) });
    marks.set(number, dot.plot({ width: 16, height: 16, margin: 0, className: "mark" }));
    marks.get(number).setAttribute("aria-hidden", "true");
  }
  return marks.get(number).cloneNode(true);
}
const breakable = (label) => label.split(/(?<=[,/])/).map((piece) => [piece, h("wbr")]);
const harnessLabel = (harness) => h("span.harness", mark(harness), h("span", breakable(harness)));

const shortModel = (model) => data.shortModels[models.indexOf(model)];
const modelChoices = (labels) => labels.map((model) => [model, shortModel(model)]);

function section(id, title, lead, ...content) {
  return h(
    "section",
    { id, "aria-labelledby": `${id}-title` },
    h("h2", { id: `${id}-title` }, title),
    lead && h("p.lead", lead),
    content,
  );
}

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
