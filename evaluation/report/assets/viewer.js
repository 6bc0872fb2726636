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
  const jump = (parting, n) =>
    isOfPrompts(parting)
      ? `Its prompts differ from those of ${other}${parted.length > 1 ? "" : ", but not its tool calls or last reply"}. `
      : [
          n ? "First acts differently at " : `Parts from ${other} at `,
          h("button.link", { onclick: () => onStep(parting.at) }, stepName(parting.name)),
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
  const marked = parted && [column, reference].every(isTraced) ? parted : [];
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
      timeline(trace, rows, marked, other, onStep, decisive),
    ],
  );
}

const focusOn = ({ cell, trial }) => ({
  harness: cell.harness,
  on: models.length > 1 && cell.model,
  repeat: trial.repeat || null,
  step: null,
});

/** A column's name in the address. It holds no model where one is shown, so that choices outlast a change of model. */
const columnName = (cell, place) => (place.all ? cellName(cell) : cell.harness);

/** What the address names that the task does not have, in words. */
function notFound(task, place) {
  const has = (name, value) => place[name] === undefined || place[name] === `${value}`;
  const isNamed = ({ cell, repeat }) => has("harness", cell.harness) && has("on", cell.model) && has("repeat", repeat);
  if ([...task.trials.values()].flat().some(isNamed)) return null;
  const words = [place.harness && ` by ${place.harness}`, place.on && ` on ${place.on}`, place.repeat && `, repeat ${place.repeat}`];
  return `This run has no trial of this task${words.join("")}.`;
}

/** The trials that an address asks for, with their traces. `others` has the columns whose repeat is not `repeat`. */
async function loadColumns(task, place) {
  const others = new URLSearchParams(place.others);
  const having = cells.filter((cell) => task.trials.has(cell));
  const model = models.includes(place.on) ? place.on : having[0].model;
  const shown = having.filter((cell) => place.all || cell.model === model);
  const ofModel = shown.filter((cell) => cell.model === model);
  const focused = ofModel.find((cell) => cell.harness === place.harness) ?? ofModel[0];
  const load = async (cell) => {
    const trials = task.trials.get(cell);
    const its = cell === focused ? null : (others.get(cellName(cell)) ?? others.get(cell.harness));
    const repeat = Number(its ?? place.repeat ?? 0);
    const trial = trials.find((each) => each.repeat === repeat) ?? trials[0];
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
  const notice = h("p.notice", { role: "alert" });
  const [opener, scrolled] = [document.activeElement, scrollY];
  let [task, drawn, inView, isLeaving, view, asked, followed] = [null, null, [], false, null, 0, null];

  const go = (changes) => {
    amendAddress(changes);
    followAddress();
  };
  /** The columns that the change is not about keep their trials. */
  const change = (changes) => {
    const [before, place] = [readAddress(), { ...readAddress(), ...changes }];
    const isFocused = ({ harness, model }) => harness === place.harness && (!before.all || model === place.on);
    const apart = inView.filter(({ cell, trial }) => !isFocused(cell) && trial.repeat !== Number(place.repeat ?? 0));
    const others = apart.map(({ cell, trial }) => [columnName(cell, before), trial.repeat]);
    go({ ...changes, others: `${new URLSearchParams(others)}` });
  };
  const neighbour = (by) => {
    const isOpen = (each) => each.id === task.id;
    const found = foundTasks.some(isOpen) ? foundTasks : tasks;
    return found[found.findIndex(isOpen) + by];
  };
  // A disabled button would lose the keyboard's focus.
  const move = (to) => to && go(soughtPlace(to) ?? { task: to.id, step: null });
  const stepButton = (by, label) => h("button", { onclick: () => move(neighbour(by)) }, label);
  const [previous, next] = [stepButton(-1, "Previous"), stepButton(1, "Next")];

  function draw(place, { model, columns, traces, focused }) {
    const against = columns.find(({ cell }) => cellName(cell) === place.against) ??
      columns.find(({ cell }) => cell.harness === place.against && cell.model === model);
    const reference = columns.length > 1 && (against ?? columns.find(({ trial }) => trial.solved) ?? columns[0]);
    const rows = levelled(traces.map((trace) => trace.steps));
    const articles = columns.map((column) => trialColumn(column, reference || null, rows, column === focused, change));
    const tab = (column) =>
      h(
        "button",
        { onclick: () => change(focusOn(column)) },
        `${sign(column.trial)} `,
        breakable(columnName(column.cell, place)),
      );
    const onModel = (choice) =>
      change(choice === null ? { all: 1 } : { on: choice, all: null, against: against?.cell.harness });
    const names = named(columns.map(({ cell }) => columnName(cell, place)));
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
        reference && chooser("Against", names, columnName(reference.cell, place), (against) => change({ against })),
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
    // As when an enlarged file is closed.
    if (followed === location.hash && inView.length) return;
    const [turn, isNew] = [++asked, wanted.id !== task?.id];
    [task, followed] = [wanted, location.hash];
    notice.textContent = task.trials ? (notFound(task, place) ?? "") : "This run has no trial of such a task.";
    title.replaceChildren(h("span", `Task ${task.id}`, task.scenario && h("small", task.scenario)));
    previous.ariaDisabled = !neighbour(-1);
    next.ariaDisabled = !neighbour(1);
    if (!task.trials) {
      [drawn, inView] = [null, []];
      return [controls, tabs, content].forEach((each) => each.replaceChildren());
    }
    // A drop-down may already show what is loading. If another move overtakes this one, that one must draw anew.
    const before = drawn;
    drawn = null;
    const loaded = await loadColumns(task, place);
    if (turn !== asked) return;
    inView = loaded.columns;
    // Moving to a step or to another column leaves open what the reader has opened.
    drawn = JSON.stringify([
      task.id,
      place.against,
      place.all,
      loaded.model,
      loaded.columns.map(({ trial }) => trial.number),
    ]);
    if (drawn !== before) view = draw(place, loaded);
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
    else go(NO_VIEWER);
  }
  const oncancel = (event) => {
    event.preventDefault();
    leave();
  };
  const dialog = h(
    "dialog.viewer",
    { "aria-labelledby": "viewer-title", oncancel, onclose: leave },
    h("div.bar", title, controls, h("span.controls", previous, next, h("button", { onclick: leave }, "Close"))),
    notice,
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
    // After this, the browser moves to the address's section. Under --watch the opener may have been drawn again.
    setTimeout(() => {
      const again = document.getElementById(opener.closest("tr[id]")?.id)?.querySelector("button");
      if (opener === document.body) return;
      (opener.isConnected ? opener : again)?.focus({ preventScroll: true });
      if (opener.isConnected) scrollTo({ top: scrolled, behavior: "instant" });
    });
  }
  return { show, close };
}

let viewer = null;
addressWatchers.push((place) => {
  const task = tasks.find((each) => each.id === place.task) ?? (place.task && { id: place.task });
  if (task) return (viewer ??= makeViewer()).show(task, place);
  viewer?.close();
  viewer = null;
});
