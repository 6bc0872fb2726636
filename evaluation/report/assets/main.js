// The page as a whole: its heading, the order of its sections, and the run's settings.

function settingsSection() {
  const pairs = (object) =>
    Object.entries(object ?? {})
      .filter(([, value]) => value !== null)
      .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`)
      .join(", ");
  const list = (title, object, describe = String) => {
    const entries = Object.entries(object);
    const items = () =>
      h(
        "dl",
        entries.map(([name, value]) => [h("dt", breakable(name)), h("dd", describe(value))]),
      );
    return (
      entries.length > 0 && disclosure(`${title} (${entries.length})`, items, ["Harnesses", "Models"].includes(title))
    );
  };
  const joined = (...parts) => parts.filter(Boolean).join(" · ");
  const model = (entry) => joined(entry.name, pairs(entry.settings));
  const harness = (entry) =>
    joined(entry.name, entry.version, pairs(entry.options), pairs(entry.budget), !entry.controlled && "ran elsewhere");
  const role = (name) => run.scoring[name] && { [`(${name})`]: run.scoring[name] };
  const lists = [
    list("Harnesses", run.harnesses, harness),
    list("Models", { ...run.models, ...role("judge"), ...role("reviewer") }, model),
    list("Tools", run.tools),
    list("Tools that were not available", run.missing_tools),
    list("Tasks that could not run", run.left_out),
    list("Command", run.command ? { latest: run.command } : {}),
    list("Versions", run.versions),
  ];
  return section("settings", "Settings", null, h("div.card.settings", lists));
}

function themeButton() {
  const root = document.documentElement;
  const KEY = "gta-harness-theme";
  // A browser may refuse a page from a file any storage.
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  };
  const kept = withStorage((storage) => storage.getItem(KEY));
  if (kept) root.dataset.theme = kept;
  const isDark = () =>
    (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  const onclick = () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem(KEY, root.dataset.theme));
  };
  return h("button.theme", { onclick, "aria-label": "Switch between light and dark", title: "Light or dark" }, h("i"));
}

/** The links stand in a row where they fit, and behind a button where they do not. */
function navigation(sections) {
  const follow = (changes) => {
    history.pushState(null, "", addressWith(changes));
    menu.ariaExpanded = false;
    const target = document.getElementById(changes.section);
    Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
    target.scrollIntoView();
  };
  const links = h(
    "div.links",
    sections.map(([name, { id, hidden }]) => !hidden && inPageLink({ section: id }, follow, name)),
  );
  const onclick = () => (menu.ariaExpanded = menu.ariaExpanded !== "true");
  const menu = h("button.menu", { onclick, "aria-expanded": "false" }, "Sections");
  const nav = h("nav", { "aria-label": "Sections" }, h("div", h("b", "gta-harness"), menu, links, themeButton()));
  new ResizeObserver(() => {
    nav.classList.remove("folded");
    nav.classList.toggle("folded", links.scrollWidth > links.clientWidth);
  }).observe(nav);
  return nav;
}

function heading() {
  const names = (values, plural) =>
    values.length <= 3 && values.join().length < 60
      ? new Intl.ListFormat("en-GB").format(values)
      : `${values.length} ${plural}`;
  const facts = [
    counted(tasks.length, "task"),
    run.repeats > 1 && `${run.repeats} repeats`,
    counted(data.trials.length, "trial"),
    run.mode === "step" && "step by step",
    data.baseline && `baseline ${data.baseline}`,
    data.name,
    run.created.slice(0, 10),
  ];
  const title = cells.length
    ? [
        harnesses.length > 1 ? names(harnesses, "harnesses") : harnesses[0],
        h("span.muted", ` on ${models.length > 1 ? names(models.map(shortModel), "models") : shortModel(models[0])}`),
      ]
    : "No trial has finished";
  return h("header.title", h("h1", title), h("p.muted", facts.filter(Boolean).join(" · ")));
}

const resultsSection = ({ id, title, nodes }) => section(id, title, null, nodes.map(drawn));
const matrix = tasksSection();
const sections = [
  ...data.sections.map((each) => [each.name, resultsSection(each)]),
  ["Tasks", matrix.element],
  ["Settings", settingsSection()],
];

document.title = `${data.name} · gta-harness`;
document.body.append(
  navigation(sections),
  h(
    "main",
    heading(),
    sections.map(([, element]) => element),
  ),
);

const opened = readAddress();
// A link to a trial arrives with no entry behind it for Back to return to.
if (opened.task && !history.state?.viewer) {
  amendAddress(NO_VIEWER);
  openTrial(opened);
} else followAddress();
if (performance.getEntriesByType("navigation")[0]?.type === "navigate")
  document.getElementById(opened.section)?.scrollIntoView();
addEventListener("beforeprint", () => document.querySelectorAll("details.more").forEach((each) => (each.open = true)));
