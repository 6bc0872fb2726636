// Draws the results, which come from markup.py as nodes: text, or ["tag.class", attributes, ...children].

function drawn(node) {
  if (typeof node === "string") return node;
  const [selector, { series, ...attributes }, ...children] = node;
  const element = (own(WIDGETS, selector) ?? h.bind(null, selector))(attributes, children.map(drawn));
  if (series != null) element.style.setProperty("--edge", colourOf(series));
  return element;
}

const WIDGETS = {
  mark: ({ harness }) => harnessLabel(harness),
  link: ({ task, harness, model, repeat, step }) =>
    inPageLink(trialPlace({ id: task }, { harness, model }, { repeat }, step), openTrial, shortened(task, 24)),
  filter: (filters, content) => inPageLink({ section: "tasks", ...NO_FILTER, ...filters }, showTasks, content),
  saves: ({ title, formats }, content) => scroller(title, content, formats),
  chart: ({ chart }) => figure(chart),
  choice({ label, options }) {
    const holder = h("div.stack");
    const show = (nodes) => {
      const select = control?.contains(document.activeElement) && document.activeElement;
      holder.replaceChildren(...nodes.map(drawn));
      const bar = holder.querySelector("figure .bar");
      if (control) bar ? bar.append(control) : holder.prepend(control);
      if (select) select.focus();
    };
    const choices = options.map(([name, nodes]) => [nodes, name]);
    const control = chooser(label, choices, choices[0][0], show);
    show(choices[0][0]);
    return holder;
  },
};

/** A table in a box that scrolls sideways and says so. `isKept` tells by its number whether a row is saved. */
function scroller(label, content, formats, isKept = () => true) {
  const box = h("div.card.scroller", { role: "region", "aria-label": label, tabindex: 0 }, content);
  const hint = h("span.hint", { hidden: true }, "Scroll sideways for more columns →");
  new ResizeObserver(() => (hint.hidden = box.scrollWidth <= box.clientWidth + 1)).observe(box);
  const text = ([before, rows, after]) => {
    const kept = Object.entries(rows).flatMap(([number, line]) => (isKept(Number(number)) ? line : []));
    return kept.length || !Object.keys(rows).length ? before + kept.join("") + after : "";
  };
  const buttons = Object.entries(formats).map(([format, [suffix, pieces]]) =>
    saveButton(format, label, suffix, () => pieces.map(text).join("")),
  );
  return h("div.table", hint, box, h("p.save", buttons));
}

function saveButton(format, title, suffix, content) {
  const onclick = () => {
    const href = URL.createObjectURL(new Blob([content()]));
    h("a", { href, download: `${title.toLowerCase().replace(/[^a-z0-9]+/g, "-")}.${suffix}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return h("button.link", { onclick, title: `Download “${title}” as ${format}` }, format);
}
