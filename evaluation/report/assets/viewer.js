// The dialog that shows a task's trials side by side, and the loading of their traces.

const packs = new Map(data.traces.inline.map((pack, number) => [number, Promise.resolve(pack)]));
window.receiveTraces = (pack) => (document.currentScript.pack = pack);

function loadPack(number) {
  const load = (resolve, reject) => {
    const src = data.traces.packs[number];
    const script = h("script", { src, onload: () => resolve(script.pack), onerror: () => reject(new Error(src)) });
    document.head.append(script);
  };
  if (!packs.has(number)) packs.set(number, new Promise(load));
  return packs.get(number);
}

/** Null for what is not JSON, such as a last line that a crash tore. */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

async function loadTrace(number) {
  const pack = await loadPack(Math.floor(number / data.traces.size));
  const packed = Uint8Array.from(atob(pack[number % data.traces.size]), (character) => character.charCodeAt(0));
  const text = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  const [record, beside, ...events] = text.split("\n").map(parsed);
  return { ...beside, record, checkpoints: parsed(beside.checkpoints), events: events.filter(Boolean) };
}

function standing(trial) {
  if (trial.score === null) return "Unscored";
  const score = `score ${Math.round(100 * trial.score)}`;
  if (trial.solved === null) return `Likeness ${score}`;
  return trial.solved ? `✓ Solved, ${score}` : `✗ ${capital(trial.failure)}, ${score}`;
}

function trialColumn(cell, trials, onTrace) {
  const badge = h("span.outcome");
  const body = h("div.body");
  let wanted;
  async function show(trial) {
    wanted = trial;
    badge.textContent = standing(trial);
    badge.style.setProperty("--level", trial.score ?? 0);
    const trace = await loadTrace(trial.number).catch(() => null);
    if (wanted !== trial) return;
    if (trace) onTrace(trace);
    const lost =
      "The trace could not be loaded. Keep the report-traces folder beside this file, or run gta-harness report again.";
    body.replaceChildren(h("div", trace ? trialView(trace) : h("p.muted", lost)));
  }
  show(trials[0]);
  const repeats = trials.map((trial) => [
    trial,
    `${trial.repeat + 1} ${trial.solved === null ? "" : trial.solved ? "✓" : "✗"}`,
  ]);
  const title = h("h3", harnessLabel(cell.harness), models.length > 1 && h("small", shortModel(cell.model)));
  const head = h("header", title, badge, chooser("Repeat", repeats, trials[0], show));
  return h(
    "article.card.trial",
    { "aria-label": cellName(cell), style: `--edge:${colourOf(cell.harness)}` },
    head,
    body,
  );
}

/** Opens on `task`, with the trials of the model of `cell`. `found` are the tasks that Previous and Next go through. */
function openViewer(found, task, cell) {
  let position = found.indexOf(task);
  let model = (cell ?? cells[0]).model;
  const title = h("h2", { id: "viewer-title" });
  const content = h("div.content");
  const step = (by, label) => h("button", { onclick: () => show((position += by)) }, label);
  const [previous, next] = [step(-1, "Previous"), step(1, "Next")];
  const choose = (choice) => show((model = choice));

  function show() {
    const { id, prompt, scenario, trials } = found[position];
    const request = h("div.request", requestView({ prompt }));
    const onTrace = (trace) => {
      // A harness may have changed or removed the task's pictures, so any one trial may lack them.
      if (trace.pictures.length >= request.querySelectorAll("img").length) request.replaceChildren(requestView(trace));
    };
    const shown = cells.filter((each) => trials.has(each) && (model === null || each.model === model));
    const columns = shown.map((each) => trialColumn(each, trials.get(each), onTrace));
    title.replaceChildren(h("span", `Task ${id}`, scenario && h("small", scenario)));
    previous.disabled = position === 0;
    next.disabled = position === found.length - 1;
    content.replaceChildren(
      request,
      columns.length ? h("div.columns", columns) : h("p.card.empty", "No trials of this task on this model."),
    );
    content.scrollTo(0, 0);
    return columns[shown.indexOf(cell)];
  }

  const choices = models.length > 1 && chooser("Model", [...modelChoices(models), [null, "All"]], model, choose);
  const close = h("button", { autofocus: true, onclick: () => dialog.close() }, "Close");
  const dialog = h(
    "dialog",
    { "aria-labelledby": "viewer-title", onclose: () => dialog.remove() },
    h("div.bar", title, choices, previous, next, close),
    content,
  );
  document.body.append(dialog);
  const clicked = show();
  dialog.showModal();
  if (content.scrollWidth > content.clientWidth) clicked?.scrollIntoView({ block: "nearest", inline: "nearest" });
}
