// The matrix of tasks against harnesses, and its filters.

const PAGE = 40;
const DISAGREEMENT = 0.1;

const sign = (trial) => (trial.score === null ? "?" : trial.solved === null ? "≈" : trial.solved ? "✓" : "✗");
const meanScore = (trials = []) => d3.mean(trials, (trial) => trial.score);
const spread = (values) => d3.max(values) - d3.min(values);

/** The cells of the first model on which harnesses differ in how often they solve the task, or by ten points. */
function disagreeing(task, shown) {
  return [...d3.group(shown, (cell) => cell.model).values()].find((group) => {
    const results = group.map((cell) => task.trials.get(cell) ?? []);
    const solved = results.map((trials) => d3.mean(trials, (trial) => trial.solved));
    return spread(solved) > 0 || spread(results.map(meanScore)) > DISAGREEMENT - 1e-9;
  });
}

/** The worst trial of the repeat in which these cells are furthest apart. */
function furthestApart(task, group) {
  const scored = group.flatMap((cell) => task.trials.get(cell) ?? []).filter((trial) => trial.score !== null);
  const merit = (trial) => trial.solved + trial.score;
  const repeats = d3.group(scored, (trial) => trial.repeat).values();
  const widest = d3.greatest(repeats, (trials) => spread(trials.map(merit)));
  return d3.least(widest, merit);
}

function outcome(task, trials) {
  if (!trials) return h("span.outcome.none", { title: "no trial" }, "·");
  const score = meanScore(trials);
  if (score === undefined) return h("span.outcome.none", { title: "unscored" }, MISSING);
  const scored = trials.filter((trial) => trial.score !== null);
  const solved = scored.filter((trial) => trial.solved).length;
  let text = trials.length > 4 ? `${solved}/${scored.length}` : trials.map(sign).join(" ");
  if (task.kind === "checkpoints") text = `${Math.round(100 * score)}${solved === scored.length ? " ✓" : ""}`;
  if (task.kind === "similarity") text = `≈${Math.round(100 * score)}`;
  const title = trials.map((trial) => (trial.solved === false && trial.patterns[0]?.did) || standing(trial)).join("; ");
  return h("span.outcome", { title, style: `--level:${score}` }, text);
}

function matrixHead(shown) {
  const groups = d3.groups(shown, (cell) => cell.model);
  return h(
    "thead",
    groups.length > 1 &&
      h(
        "tr",
        h("td"),
        groups.map(([model, group]) => h("th.model", { colspan: group.length, scope: "colgroup" }, shortModel(model))),
      ),
    h(
      "tr",
      h("th", { scope: "col" }, "Task"),
      shown.map((cell) => h("th", { scope: "col" }, harnessLabel(cell.harness))),
    ),
  );
}

/** The pattern that the filter asks for, if the trial shows it. */
const sighting = (trial, { pattern, among }) =>
  trial.patterns.find((each) => each.name === pattern && (among === null || each.among === among));
const shows = (task, cell, filter) =>
  (filter.of === null || cell.harness === filter.of) && task.trials.get(cell)?.some((trial) => sighting(trial, filter));

/** A cell opens on the repeat that there is most reason to look at. */
function cellPlace(task, cell, filter) {
  const trials = task.trials.get(cell) ?? [];
  const trial = trials.find((each) => sighting(each, filter)) ?? trials.find((each) => each.solved === false);
  return trialPlace(task, cell, trial, trial && sighting(trial, filter)?.step);
}

/** The trial for which the task passed the filters. Null if they ask for no trial. */
function placeSought(task, shown, filter) {
  const showing = filter.pattern && shown.find((cell) => shows(task, cell, filter));
  if (showing) return cellPlace(task, showing, filter);
  const group = filter.disagree && disagreeing(task, shown);
  const trial = group && furthestApart(task, group);
  return trial ? trialPlace(task, trial.cell, trial) : null;
}

function matrixRow(task, shown, filter) {
  const first = shown.find((cell) => task.trials.has(cell));
  const onclick = () => openTrial(placeSought(task, shown, filter) ?? trialPlace(task, first));
  const result = (cell) => {
    const mark = outcome(task, task.trials.get(cell));
    if (!task.trials.has(cell)) return mark;
    const link = inPageLink(cellPlace(task, cell, filter), openTrial, mark);
    return Object.assign(link, { ariaLabel: `${task.id}, ${cellName(cell)}: ${mark.title}` });
  };
  return h(
    "tr",
    { id: `task-${task.id}` },
    h(
      "th",
      { scope: "row" },
      h("button.task", { onclick, title: task.prompt }, h("b", task.id), h("span", task.prompt)),
    ),
    shown.map((cell) => h("td", result(cell))),
  );
}

/** The tasks that pass the filters, which Previous and Next go through, and where each opens. */
let [foundTasks, soughtPlace] = [tasks, () => null];

function matrixView(shown, found, filter, count) {
  const body = h("tbody");
  const more = h("button.more", { onclick: () => addRows(PAGE)?.querySelector("button").focus() });
  function addRows(count) {
    const rows = found.slice(body.rows.length, body.rows.length + count).map((task) => matrixRow(task, shown, filter));
    body.append(...rows);
    more.hidden = body.rows.length === found.length;
    more.textContent = `Show ${Math.min(PAGE, found.length - body.rows.length)} more`;
    return rows[0];
  }
  addRows(count);
  window.onbeforeprint = () => addRows(found.length);
  const kept = new Set(found);
  const table = h("table.matrix", matrixHead(shown), body);
  return [scroller("Tasks against harnesses", table, data.taskScores, (number) => kept.has(tasks[number])), more];
}

/** The section, and the function that draws it again when there are more trials. */
function tasksSection() {
  const choicesNow = () => ({
    model: models,
    scenario: unique(tasks.map((task) => task.scenario).filter(Boolean)).sort(),
    pattern: Object.keys(data.patterns),
    of: harnesses,
    among: ["lost", "won"],
  });
  let choices = choicesNow();
  // With many cells, only the first model's are shown until the address has every=1.
  const filterOf = (place) => {
    const chosen = (name) => (choices[name].includes(place[name]) ? place[name] : null);
    return {
      search: place.search ?? "",
      model: chosen("model") ?? (cells.length > 12 && !place.every ? models[0] : null),
      scenario: chosen("scenario"),
      pattern: chosen("pattern"),
      of: chosen("of"),
      among: chosen("among"),
      disagree: Boolean(place.disagree),
    };
  };
  const [controls, results] = [h("div.filters"), h("div")];
  const count = h("span.muted", { role: "status" });
  let filter;

  function draw(rows = PAGE) {
    const shown = cells.filter((cell) => filter.model === null || cell.model === filter.model);
    foundTasks = tasks.filter(
      (task) =>
        (filter.scenario === null || task.scenario === filter.scenario) &&
        `${task.id} ${task.prompt}`.toLowerCase().includes(filter.search.toLowerCase()) &&
        (filter.pattern === null || shown.some((cell) => shows(task, cell, filter))) &&
        (!filter.disagree || disagreeing(task, shown)),
    );
    soughtPlace = (task) => placeSought(task, shown, filter);
    count.textContent = `${whole(foundTasks.length)} of ${counted(tasks.length, "task")}`;
    const none = [h("p.card.empty", "No task passes these filters.")];
    results.replaceChildren(...(foundTasks.length ? matrixView(shown, foundTasks, filter, rows) : none));
  }

  const set = (name) => (value) => {
    const every = name === "model" ? { every: value === null && cells.length > 12 && 1 } : {};
    amendAddress({ section: "tasks", [name]: value, ...every });
    filter = filterOf(readAddress());
    if (name === "pattern") drawControls("Pattern");
    draw();
  };
  const pick = (label, name, texts = named) =>
    choices[name].length > 1 && chooser(label, [[null, "All"], ...texts(choices[name])], filter[name], set(name));
  const oninput = (event) => set("search")(event.target.value.trim());
  const onchange = (event) => set("disagree")(event.target.checked && 1);
  function drawControls(focused) {
    const search = { type: "search", placeholder: "Search tasks", "aria-label": "Search tasks", value: filter.search };
    const onlyDisagreeing = h("input", { type: "checkbox", checked: filter.disagree, onchange });
    const fields = [
      h("input", { ...search, oninput }),
      pick("Model", "model", modelChoices),
      pick("Scenario", "scenario"),
      pick("Pattern", "pattern", (names) => names.map((name) => [name, capital(name.replaceAll("_", " "))])),
      filter.pattern && pick("Shown by", "of"),
      filter.pattern && pick("On tasks", "among"),
      harnesses.length > 1 && h("label.field", onlyDisagreeing, "Only where harnesses disagree"),
      count,
    ];
    controls.replaceChildren(...fields.filter(Boolean));
    controls.querySelector(`select[aria-label="${focused}"]`)?.focus();
  }
  addressWatchers.unshift((place) => {
    if (JSON.stringify(filterOf(place)) === JSON.stringify(filter)) return;
    filter = filterOf(place);
    drawControls();
    draw();
  });
  const element = section(
    "tasks",
    "Task by task",
    "Choose a task to see its trials side by side. ✓ is solved, ✗ is not, ? has no score, a number is a score out of 100, and ≈ marks likeness to a reference.",
    controls,
    results,
  );
  element.hidden = !cells.length;
  function redraw() {
    const before = JSON.stringify(choices);
    [choices, element.hidden] = [choicesNow(), !cells.length];
    filter = filterOf(readAddress());
    if (JSON.stringify(choices) !== before) drawControls();
    draw(Math.max(PAGE, results.querySelectorAll("tbody tr").length));
  }
  return { element, redraw };
}
