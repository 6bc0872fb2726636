// The matrix of tasks against harnesses, and its filters.

const PAGE = 40;
const DISAGREEMENT = 0.1;

const meanScore = (trials = []) => d3.mean(trials, (trial) => trial.score);
const spread = (values) => d3.max(values) - d3.min(values);

/** Whether, on one model, two harnesses differ in how often they solve the task, or by ten points of score. */
function disagree(task, shown) {
  return d3
    .groups(shown, (cell) => cell.model)
    .some(([, group]) => {
      const results = group.map((cell) => task.trials.get(cell) ?? []);
      const solved = results.map((trials) => d3.mean(trials, (trial) => trial.solved));
      return spread(solved) > 0 || spread(results.map(meanScore)) > DISAGREEMENT - 1e-9;
    });
}

function outcome(task, trials) {
  if (!trials) return h("span.outcome.none", { title: "no trial" }, "·");
  const score = meanScore(trials);
  if (score === undefined) return h("span.outcome.none", { title: "unscored" }, MISSING);
  const sign = (trial) => (trial.score === null ? "?" : trial.solved ? "✓" : "✗");
  const scored = trials.filter((trial) => trial.score !== null);
  const solved = scored.filter((trial) => trial.solved).length;
  let text = trials.length > 4 ? `${solved}/${scored.length}` : trials.map(sign).join(" ");
  if (task.kind === "checkpoints") text = `${Math.round(100 * score)}${solved === scored.length ? " ✓" : ""}`;
  if (task.kind === "similarity") text = `≈${Math.round(100 * score)}`;
  const title = trials.map((trial) => trial.failure ?? (trial.solved ? "solved" : "scored by likeness")).join(", ");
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

function matrixRow(task, shown, found) {
  const open = (cell) => () => openViewer(found, task, cell);
  const first = shown.find((cell) => task.trials.has(cell));
  return h(
    "tr",
    h(
      "th",
      { scope: "row" },
      h("button.task", { onclick: open(first), title: task.prompt }, h("b", task.id), h("span", task.prompt)),
    ),
    shown.map((cell) => h("td", { onclick: open(cell) }, outcome(task, task.trials.get(cell)))),
  );
}

function tasksSection() {
  const filter = {
    text: "",
    model: cells.length > 12 ? models[0] : null,
    scenario: null,
    failure: null,
    disagree: false,
  };
  const results = h("div");
  const count = h("span.muted", { role: "status" });

  function draw() {
    const shown = cells.filter((cell) => filter.model === null || cell.model === filter.model);
    const failed = (task) =>
      shown.some((cell) => task.trials.get(cell)?.some((trial) => trial.failure === filter.failure));
    const found = tasks.filter(
      (task) =>
        (filter.scenario === null || task.scenario === filter.scenario) &&
        `${task.id} ${task.prompt}`.toLowerCase().includes(filter.text) &&
        (filter.failure === null || failed(task)) &&
        (!filter.disagree || disagree(task, shown)),
    );
    const body = h("tbody");
    const more = h("button.more", { onclick: () => addPage()?.querySelector("button").focus() });
    function addPage() {
      const rows = found.slice(body.rows.length, body.rows.length + PAGE).map((task) => matrixRow(task, shown, found));
      body.append(...rows);
      more.hidden = body.rows.length === found.length;
      more.textContent = `Show ${Math.min(PAGE, found.length - body.rows.length)} more`;
      return rows[0];
    }
    addPage();
    count.textContent = `${whole(found.length)} of ${counted(tasks.length, "task")}`;
    const matrix = scroller("Tasks against harnesses", h("table.matrix", matrixHead(shown), body));
    results.replaceChildren(found.length ? matrix : h("p.card.empty", "No task passes these filters."), more);
  }

  const set = (name) => (value) => {
    filter[name] = value;
    draw();
  };
  const pick = (label, name, values, choices = named) =>
    values.length > 1 && chooser(label, [[null, "All"], ...choices(values)], filter[name], set(name));
  const search = (event) => set("text")(event.target.value.trim().toLowerCase());
  draw();
  return section(
    "tasks",
    "Task by task",
    "Choose a task to see its trials side by side. ✓ is solved, ✗ is not, a number is a score out of 100, and ≈ marks likeness to a reference.",
    h(
      "div.filters",
      h("input", { type: "search", placeholder: "Search tasks", "aria-label": "Search tasks", oninput: search }),
      pick("Model", "model", models, modelChoices),
      pick("Scenario", "scenario", unique(tasks.map((task) => task.scenario).filter(Boolean)).sort()),
      pick(
        "Failure",
        "failure",
        Object.keys(FAILURES).filter((cause) => cells.some((cell) => cell.failures[cause])),
      ),
      harnesses.length > 1 &&
        h(
          "label.field",
          h("input", { type: "checkbox", onchange: (event) => set("disagree")(event.target.checked) }),
          "Only where harnesses disagree",
        ),
      count,
    ),
    results,
  );
}
