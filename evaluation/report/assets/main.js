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
        entries.map(([name, value]) => [h("dt", name), h("dd", describe(value))]),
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
    list("Versions", run.versions),
  ];
  return section("settings", "Settings", null, h("div.card.settings", lists));
}

function themeButton() {
  const root = document.documentElement;
  const isDark = () =>
    (root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark";
  const onclick = () => (root.dataset.theme = isDark() ? "light" : "dark");
  return h("button.theme", { onclick, "aria-label": "Switch between light and dark", title: "Light or dark" }, h("i"));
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
    summary.baseline && `baseline ${summary.baseline}`,
    data.name,
    run.created.slice(0, 10),
  ];
  const title = cells.length
    ? [
        harnesses.length > 1 ? names(harnesses, "harnesses") : harnesses[0],
        h("span.muted", ` on ${models.length > 1 ? names(models.map(shortModel), "models") : shortModel(models[0])}`),
      ]
    : "An empty run";
  return h("header.title", h("h1", title), h("p.muted", facts.filter(Boolean).join(" · ")));
}

const SECTIONS = {
  Verdicts: verdictsSection,
  Rounds: roundsSection,
  Scores: scoresSection,
  Metrics: metricsSection,
  Differences: differencesSection,
  Variance: varianceSection,
  Cost: costSection,
  Scenarios: scenariosSection,
  Failures: failuresSection,
  Tasks: tasksSection,
  Settings: settingsSection,
};
const sections = Object.entries(SECTIONS)
  .filter(([name]) => cells.length || ["Verdicts", "Settings"].includes(name))
  .map(([name, draw]) => [name, draw()])
  .filter(([, element]) => element);

document.title = `${data.name} · gta-harness`;
document.body.append(
  h(
    "nav",
    { "aria-label": "Sections" },
    h(
      "div",
      h("b", "gta-harness"),
      h(
        "div.links",
        sections.map(([name, { id }]) => h("a", { href: `#${id}` }, name)),
      ),
      themeButton(),
    ),
  ),
  h(
    "main",
    heading(),
    sections.map(([, element]) => element),
  ),
);
