// What stands behind the verdicts: the causes of a lead, cost verdicts, an early stop's looks, and ablations.

const pairLabel =
  (word) =>
  ({ a, b }) =>
    h("span.pair", harnessLabel(a), h("span.muted", word), harnessLabel(b));
const subsection = (title, lead, ...content) => [h("h3", title), h("p.lead", lead), content];
const ending = (cause) => own(data.endings, cause) ?? { answered: "answered", outage: "met an outage" }[cause] ?? cause;

function leadsPart(comparisons) {
  // A lead over trials that all answered needs no explaining.
  const rows = comparisons
    .filter((each) => each.lead_parts.some((part) => part.cause !== "answered"))
    .flatMap((each) => each.lead_parts.map((part) => ({ ...leaderFirst(each), part })));
  const columns = [
    ["Lead", pairLabel("over")],
    ["Comes from trials in which", ({ part }) => `${part.harness} ${ending(part.cause)}`, "words"],
    ["Trials", ({ part }) => whole(part.trials)],
    ["Points", ({ part }) => signed(part.diff), "strong"],
    ["Of the lead of", ({ diff }) => outOf100(diff)],
  ];
  const lead = "Each lead, split by how the trials of the harness that is behind ended. The parts add up to it.";
  return rows.length > 0 && subsection("What a lead rests on", lead, table("What a lead rests on", columns, rows));
}

function costVerdictsPart() {
  // The dearer comes first, as in the sentence.
  const dearerFirst = ({ a, b, model, cost }) =>
    cost.ratio >= 1 || !cost.ratio
      ? { a, b, model, cost }
      : { a: b, b: a, model, cost: { ...cost, ratio: 1 / cost.ratio, ci: cost.ci?.map((end) => 1 / end).reverse() } };
  const rows = summary.comparisons.filter((each) => each.cost).map(dearerFirst);
  const times = (ratio) => (Number.isFinite(ratio) ? ratio.toFixed(2) : MISSING);
  const [heading, showInterval] = intervalColumn(
    rows.map((each) => each.cost),
    times,
  );
  const columns = [
    ["Harnesses", pairLabel("over")],
    ["Ratio", ({ cost }) => times(cost.ratio), "strong"],
    [heading, ({ cost }) => showInterval(cost)],
    ["Verdict", ({ cost }) => cost.text, "words"],
  ];
  const lead = "What one spent over what the other spent on the same tasks: in dollars or, with no price, in tokens.";
  return rows.length > 0 && subsection("Cost verdicts", lead, table("Cost verdicts", columns, rows));
}

const OUTCOMES = {
  winner: "a winner",
  equal: "equal within the margin",
  futile: "little prospect of a verdict",
  undecided: "no verdict at the last look",
};

function looksFigure(stopped) {
  const name = ({ a, b, model }) => `${a} minus ${b}${models.length > 1 ? ` on ${shortModel(model)}` : ""}`;
  const caption = (each) =>
    `${name(each)}, at each look. The intervals allow for the looks, and a filled dot's leaves out zero.`;
  const options = (each) => {
    const looks = each.stop.looks.filter((look) => look.diff !== null);
    const at = { x: "tasks", y: (look) => 100 * look.diff };
    const ends = { x: "tasks", y1: (look) => 100 * look.ci[0], y2: (look) => 100 * look.ci[1] };
    const margin = summary.margin ? [-100 * summary.margin, 100 * summary.margin] : [];
    const title = (look) => `${counted(look.tasks, "task")}\n${signed(look.diff)} (${between(look.ci)})`;
    const fill = (look) => (look.ci[0] > 0 || look.ci[1] < 0 ? "var(--accent)" : "var(--card)");
    return {
      x: { label: "Tasks", domain: [0, each.stop.planned_tasks], ticks: 5, tickFormat: "d", tickSize: 0, inset: 8 },
      y: { label: "Difference (points)", grid: true, nice: true, ticks: 5, tickSize: 0 },
      marks: [
        Plot.ruleY([0], { stroke: "var(--muted)" }),
        Plot.ruleY(margin, { stroke: "var(--muted)", strokeDasharray: "3 4" }),
        Plot.ruleX(looks, { ...ends, stroke: "var(--accent)", strokeOpacity: 0.45, strokeWidth: 3 }),
        Plot.line(looks, { ...at, stroke: "var(--accent)" }),
        Plot.dot(looks, { ...at, r: 5, stroke: "var(--accent)", fill, title, tip: true }),
      ],
    };
  };
  const choices = stopped.map((each) => [each, name(each)]);
  return figureOf("Comparison", choices, "How the evidence grew", caption, options);
}

function stoppingSection() {
  const stopped = summary.comparisons.filter((each) => each.stop).map(leaderFirst);
  if (!stopped.length) return null;
  const looked = stopped.filter((each) => each.stop.looks.length);
  const columns = [
    ["Harnesses", pairLabel("minus")],
    ["Outcome", ({ stop }) => OUTCOMES[stop.outcome] ?? "awaits trials", "words"],
    ["Looks", ({ stop }) => whole(stop.looks.length)],
    ["Tasks used", (each) => whole(each.tasks), "strong"],
    ["Tasks planned", ({ stop }) => whole(stop.planned_tasks)],
  ];
  return section(
    "stopping",
    "Stopping early",
    summary.savings?.text,
    table("Stopping early", columns, stopped),
    looked.length > 0 && looksFigure(looked),
  );
}

function ablationSection() {
  if (!summary.ablations.length) return null;
  const signedTokens = (value) => `${value < 0 ? "−" : value > 0 ? "+" : ""}${tokens(Math.abs(value))}`;
  const ofHarness = ([harness, ablations]) => {
    const rows = ablations.flatMap(({ model, parts }) => parts.map((part) => ({ ...part, model })));
    const bar = (part) => differenceBar({ ...part, a: harness, winner: ["helps", "hurts"].includes(part.finding) });
    const columns = [
      ["Part", (part) => h("b", breakable(part.name))],
      ["Adds", (part) => signed(part.diff), "strong"],
      [differenceRuler(), bar, "plot"],
      intervalColumn(rows),
      ["Tasks", (part) => whole(part.tasks)],
      ["Adds tokens", (part) => (part.tokens ? signedTokens(part.tokens.diff) : MISSING)],
      ["Their interval", (part) => part.tokens?.ci?.map(signedTokens).join(" to ") ?? MISSING],
      ["Finding", (part) => part.finding, "words"],
    ];
    return [h("h3", harnessLabel(harness)), table(`Parts of ${harness}`, columns, rows)];
  };
  return section(
    "ablations",
    "What each part adds",
    "The whole harness less the same harness without that part, in points. Tokens are means of a trial.",
    d3.groups(summary.ablations, (each) => each.harness).map(ofHarness),
  );
}
