// The dialog that shows a task's trials side by side. What it shows is in the address.

function standing(trial) {
  if (trial.score === null) return "Unscored";
  const score = `score ${Math.round(100 * trial.score)}`;
  if (trial.solved === null) return `Likeness ${score}`;
  return `${trial.solved ? "✓ Solved" : "✗ Not solved"}, ${score}`;
}

/** `column` is a cell, its trials of the task, the one that is shown, and that one's trace. */
function trialColumn(column, reference, rows, isFocused, change) {
  const { cell, trials, trial, trace } = column;
  const focus = (changes) => change({ ...focusOn(column), ...changes });
  const onStep = (step) => focus({ step });
  const parted =
    trace && reference?.trace && reference !== column ? partings(trace.steps, reference.trace.steps) : null;
  const other = reference && (reference.cell.model === cell.model ? reference.cell.harness : cellName(reference.cell));
  const jump = (parting, n) => [
    n ? "First acts differently at " : `Parts from ${other} at `,
    h("button.link", { onclick: () => onStep(parting.name) }, stepName(parting.name)),
    `: ${whatDiffers(parting, other)}. `,
  ];
  const repeats = trials.map((each) => [each, `${each.repeat} ${sign(each)}`]);
  const head = h(
    "header",
    h("h3", harnessLabel(cell.harness), models.length > 1 && h("small", shortModel(cell.model))),
    h("span.outcome", { style: `--level:${trial.score ?? 0}` }, standing(trial)),
    chooser("Repeat", repeats, trial, (chosen) => focus({ repeat: chosen.repeat, step: null })),
  );
  const lost =
    "The trace could not be loaded. Keep the report-traces folder beside this file, or run gta-harness report again.";
  const isTraced = (each) => each.trace.events.length > 0;
  const searches = data.decisive[trial.number] ?? [];
  const decisive = searches.map(({ step }) => `${step}`);
  const findings = [
    patternsView(trial, trace, onStep),
    searches.map((search) => decisiveView(search, onStep)),
    parted &&
      [column, reference].every(isTraced) &&
      h("p.parts", parted.length ? parted.map(jump) : `Every call is the same as in ${other}.`),
  ];
  return h(
    `article.card.trial.${isFocused ? "focused" : ""}`,
    { "aria-label": cellName(cell), style: `--edge:${colourOf(cell.harness)}` },
    head,
    h("div.body", trace ? [findings, trialView(trace)] : muted(lost)),
    trace && [
      h(
        "div.calls",
        h("h4", "Calls"),
        !trace.events.length && muted("None on record."),
        trace.cut && muted(`The last ones are only in ${trace.record.dir}/events.jsonl.`),
      ),
      timeline(trace, rows, parted && [column, reference].every(isTraced) ? parted : [], other, onStep, decisive),
    ],
  );
}

const focusOn = ({ cell, trial }) => ({
  harness: cell.harness,
  on: models.length > 1 && cell.model,
  repeat: trial.repeat || null,
  step: null,
});

/** The trials that an address asks for, with their traces. `repeats` holds the reader's choices for other columns. */
async function loadColumns(task, place, repeats) {
  const having = cells.filter((cell) => task.trials.has(cell));
  const model = models.includes(place.on) ? place.on : having[0].model;
  const shown = having.filter((cell) => place.all || cell.model === model);
  const ofModel = shown.filter((cell) => cell.model === model);
  const focused = ofModel.find((cell) => cell.harness === place.harness) ?? ofModel[0];
  const load = async (cell) => {
    const trials = task.trials.get(cell);
    const repeat = cell === focused || !repeats.has(cell) ? Number(place.repeat ?? 0) : repeats.get(cell);
    const trial = trials.find((each) => each.repeat === repeat) ?? trials[0];
    repeats.set(cell, trial.repeat);
    return { task, cell, trials, trial, trace: await loadTrace(trial.number).catch(() => null) };
  };
  const columns = await Promise.all(shown.map(load));
  const traces = columns.map((column) => column.trace).filter(Boolean);
  return { model, columns, traces, focused: columns.find((column) => column.cell === focused) };
}

function makeViewer() {
  const title = h("h2", { id: "viewer-title" });
  const [controls, tabs] = [h("span.controls"), h("div.tabs")];
  const content = h("div.content", { tabindex: 0, autofocus: true, role: "region", "aria-label": "Trials" });
  let [task, drawn, repeats, isLeaving, view, asked] = [null, null, new Map(), false, null, 0];

  const change = (changes) => {
    amendAddress(changes);
    followAddress();
  };
  const neighbour = (by) => {
    const found = foundTasks.includes(task) ? foundTasks : tasks;
    return found[found.indexOf(task) + by];
  };
  // A disabled button would lose the keyboard's focus.
  const stepButton = (by, label) =>
    h("button", { onclick: () => neighbour(by) && change({ task: neighbour(by).id, step: null }) }, label);
  const [previous, next] = [stepButton(-1, "Previous"), stepButton(1, "Next")];

  function draw(place, { model, columns, traces, focused }) {
    const against = columns.find(({ cell }) => cellName(cell) === place.against);
    const reference = columns.length > 1 && (against ?? columns.find(({ trial }) => trial.solved) ?? columns[0]);
    const rows = rowsOf(...traces.map((trace) => trace.steps));
    const articles = columns.map((column) => trialColumn(column, reference || null, rows, column === focused, change));
    const tab = (column) =>
      h(
        "button",
        { onclick: () => change(focusOn(column)) },
        `${sign(column.trial)} `,
        breakable(place.all ? cellName(column.cell) : column.cell.harness),
      );
    const onModel = (choice) => change(choice === null ? { all: 1 } : { on: choice, all: null });
    const names = columns.map(({ cell }) => [cellName(cell), place.all ? cellName(cell) : cell.harness]);
    // A harness may have changed or removed the task's files, so any one trial may lack them.
    const request = requestView(task, d3.greatest(traces, (trace) => trace.inputs.length) ?? {});
    const active = document.activeElement;
    const refocus = active.matches("select") && [
      active.ariaLabel,
      active.closest("article") ? ".focused" : ".controls",
    ];
    controls.replaceChildren(
      ...[
        models.length > 1 &&
          chooser("Model", [...modelChoices(models), [null, "All"]], place.all ? null : model, onModel),
        reference && chooser("Against", names, cellName(reference.cell), (against) => change({ against })),
      ].filter(Boolean),
    );
    tabs.replaceChildren(...(columns.length > 1 ? columns.map(tab) : []));
    content.replaceChildren(
      h("div.request", request),
      columns.length
        ? h("div.columns", { style: `--rows:${rows.length || 1}` }, articles)
        : h("p.card.empty", "No trials of this task on this model."),
    );
    const control = refocus && dialog.querySelector(`${refocus[1]} select[aria-label="${refocus[0]}"]`);
    if (!active.isConnected) (control || content).focus({ preventScroll: true });
    return articles;
  }

  async function show(wanted, place) {
    const turn = ++asked;
    const isNew = wanted !== task;
    if (isNew) [task, repeats] = [wanted, new Map()];
    title.replaceChildren(h("span", `Task ${task.id}`, task.scenario && h("small", task.scenario)));
    previous.ariaDisabled = !neighbour(-1);
    next.ariaDisabled = !neighbour(1);
    const loaded = await loadColumns(task, place, repeats);
    if (turn !== asked) return;
    // Moving to a step or to another column leaves open what the reader has opened.
    const key = JSON.stringify([
      task.id,
      place.against,
      place.all,
      loaded.model,
      loaded.columns.map(({ trial }) => trial.number),
    ]);
    if (key !== drawn) [drawn, view] = [key, draw(place, loaded)];
    if (isNew) content.scrollTo(0, 0);
    const at = loaded.columns.indexOf(loaded.focused);
    view.forEach((article, n) => {
      article.classList.toggle("focused", n === at);
      tabs.children[n]?.setAttribute("aria-pressed", n === at);
    });
    content.querySelector(".current")?.classList.remove("current");
    if (at < 0) return;
    const [box, frame] = [view[at], content].map((element) => element.getBoundingClientRect());
    if (box.left < frame.left || box.right > frame.right) content.scrollLeft += box.left - frame.left - 18;
    const step = [...view[at].querySelectorAll("[data-step]")].find((each) => each.dataset.step === place.step);
    step?.classList.add("current");
    step?.scrollIntoView({ block: step.offsetHeight > frame.height / 2 ? "start" : "center" });
  }

  function leave() {
    if (isLeaving) return;
    isLeaving = true;
    if (history.state?.viewer) history.back();
    else change(NO_VIEWER);
  }
  const oncancel = (event) => {
    event.preventDefault();
    leave();
  };
  const dialog = h(
    "dialog.viewer",
    { "aria-labelledby": "viewer-title", oncancel, onclose: leave },
    h("div.bar", title, controls, h("span.controls", previous, next, h("button", { onclick: leave }, "Close"))),
    tabs,
    content,
  );
  document.body.append(dialog);
  dialog.showModal();

  function close() {
    isLeaving = true;
    for (const each of [...document.querySelectorAll("dialog")].reverse()) {
      each.close();
      each.remove();
    }
  }
  return { show, close };
}

let viewer = null;
addressWatchers.push((place) => {
  const task = tasks.find((each) => each.id === place.task);
  if (task) return (viewer ??= makeViewer()).show(task, place);
  viewer?.close();
  viewer = null;
});
