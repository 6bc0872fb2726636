// Under --watch: follows the run, and renews the page around the reader.

/** After the change, what the reader had chosen, opened, scrolled and focused in the element is so again. */
function keepingState(selector, change) {
  const all = (kind) => [...document.querySelectorAll(`${selector} ${kind}`)];
  const [values, open] = [all("select").map((each) => each.value), all("details").map((each) => each.open)];
  const lefts = all(".scroller").map((each) => each.scrollLeft);
  const active = document.activeElement;
  const row = active.closest(`${selector} tr[id]`)?.id;
  const alike = () => all(`${row ? `#${CSS.escape(row)} ` : ""}${active.localName}`);
  const focused = alike().indexOf(active);
  change();
  all(":is(figure, .stack) select").forEach((select, n) => {
    if (select.value === values[n] || ![...select.options].some((option) => option.value === values[n])) return;
    select.value = values[n];
    select.dispatchEvent(new Event("change"));
  });
  all("details").forEach((each, n) => (each.open = open[n] ?? each.open));
  all(".scroller").forEach((each, n) => (each.scrollLeft = lefts[n] ?? 0));
  alike()[focused]?.focus({ preventScroll: true });
}

/** Draws again only what has changed. A task that is open stays as it is. */
function redraw(fresh) {
  const [before, byId] = [data, (id) => document.getElementById(id)];
  const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
  if (same(before, fresh)) return;
  const wereDrawn = new Map(before.sections.map((each) => [each.id, each]));
  takeData(fresh);
  document.querySelector("header.title").replaceWith(heading());
  for (const id of wereDrawn.keys()) if (!data.sections.some((each) => each.id === id)) byId(id).remove();
  data.sections.reduce((above, each) => {
    if (!wereDrawn.has(each.id)) above.after(resultsSection(each));
    else if (!same(wereDrawn.get(each.id), each) || !same(before.cells, cells))
      keepingState(`#${each.id}`, () => byId(each.id).replaceWith(resultsSection(each)));
    return byId(each.id);
  }, byId("live"));
  keepingState("#tasks", matrix.redraw);
  if (!same(before.run, run)) byId("settings").replaceWith(settingsSection());
  const names = ({ sections, cells }) => [sections.map((each) => each.name), cells.length > 0];
  if (!same(names(before), names(data))) {
    const listed = data.sections.map((each) => [each.name, each]);
    document.querySelector("nav").replaceWith(navigation([...listed, ...sections.slice(-2)]));
  }
  if (!document.querySelector("dialog .trial")) followAddress();
}

/** What is at the top of the window stays there, though what is above it grows. */
function keepingPlace(change) {
  const places = [...document.querySelectorAll("main > section, .in-flight, .matrix tbody tr")].filter((each) => {
    const { top, bottom } = each.getBoundingClientRect();
    return scrollY > 0 && bottom > 80 && (top <= 80 || each.matches("section"));
  });
  const { id } = places.findLast((each) => each.getBoundingClientRect().top <= 80) ?? places[0] ?? {};
  const top = () => document.getElementById(id)?.getBoundingClientRect().top;
  const before = top();
  change();
  if (top() !== undefined) scrollBy({ top: top() - before, behavior: "instant" });
}

/** A trial in flight. While it is open, its new calls are added below those that are there. */
function flightView({ id, task, harness, model, repeat }) {
  const [calls, ending] = [h("ol.timeline"), h("p.muted")];
  const facts = [task, run.repeats > 1 && `repeat ${repeat}`, Object.keys(run.models).length > 1 && model];
  const title = h("summary", h("b", harness), ` on ${facts.filter(Boolean).join(" · ")}`);
  const element = h("details.card.in-flight", { id: `in-flight-${id}`, ontoggle: () => show() }, title, calls, ending);
  let [size, shown] = [0, -1];
  async function show() {
    if (!element.open || [shown, null].includes(size)) return;
    shown = size;
    const [packed] = await (await fetch(`live/in-flight/${id}`)).json();
    const [lined, ...events] = await unpacked(packed);
    const steps = stepsOf(lined, events);
    const items = [...timeline({ record: {}, events, steps }, levelled([steps]), [], null, () => {}, []).children];
    const had = new Set([...calls.children].map((item) => item.dataset.step));
    calls.append(...items.filter((item) => !had.has(item.dataset.step)));
    if (size !== null) ending.textContent = calls.children.length ? "" : "No call has ended yet.";
  }
  function update(now) {
    size = now?.size ?? null;
    if (now) return show();
    if (!element.open) return element.remove();
    const isIt = ({ cell, ...each }) => cell.harness === harness && cell.model === model && each.repeat === repeat;
    const trial = trialsByNumber.find((each) => each.task.id === task && isIt(each));
    const link = trial && inPageLink(trialPlace(trial.task, trial.cell, trial), openTrial, standing(trial));
    if (!ending.querySelector("a")) ending.replaceChildren("It has ended. ", link ?? "");
  }
  return { element, update };
}

function progressText({ stage, done, asked, spent, inFlight, folder, last }) {
  const facts = [
    { running: "Running", stopped: "Stopped before its end", ended: "Ended" }[stage],
    `${whole(done)} of ${counted(Math.max(done, asked), "trial")}`,
    stage === "running" && `${whole(inFlight.length)} in flight`,
    spent > 0 && `${dollars(spent)} spent`,
  ];
  const after = stage === "ended" ? `The whole report is ${folder}/report.html.` : `The run is in ${folder}.`;
  return facts.filter(Boolean).join(" · ") + (last ? `. This page is no longer served. ${after}` : "");
}

async function followRun() {
  const [status, list, flights] = [h("p.card.statement", { role: "status" }), h("div.flights"), new Map()];
  document.querySelector("header.title").after(section("live", "Progress", null, status, list));
  document.documentElement.style.overflowAnchor = "none";
  for (let query = { now: 1 }; ; ) {
    const reply = await fetch(`live/news?${new URLSearchParams(query)}`).catch(() => null);
    const [news, fresh] = (reply?.ok && (await reply.json().catch(() => null))) || [];
    if (!news) {
      status.textContent = "The run cannot be reached, so this is how it last stood. Trying again…";
      await new Promise((resolve) => setTimeout(resolve, 3000));
      continue;
    }
    // An open menu would close under the reader's hand.
    const isChoosing = !news.last && CSS.supports("selector(:open)") && document.querySelector("main select:open");
    keepingPlace(() => {
      if (fresh && !isChoosing) redraw(fresh);
      // What is below stays still while trials come and go.
      list.style.minHeight = news.stage === "running" ? `${Math.min(200, list.offsetHeight)}px` : "";
      if (status.textContent !== progressText(news)) status.textContent = progressText(news);
      const now = new Map(news.inFlight.map((each) => [each.id, each]));
      for (const each of news.inFlight.filter(({ id }) => !flights.has(id))) {
        flights.set(each.id, flightView(each));
        list.append(flights.get(each.id).element);
      }
      for (const [id, { element, update }] of flights) element.isConnected ? update(now.get(id)) : flights.delete(id);
    });
    if (news.last) return;
    query = { version: isChoosing ? (query.version ?? "") : news.version };
  }
}

followRun();
