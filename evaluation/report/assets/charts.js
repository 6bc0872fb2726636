// The charts: harness against model, and score against what it cost.

const legend = () => h("p.legend", harnesses.map(harnessLabel));
const series = () => ({
  color: { domain: harnesses, range: harnesses.map(colourOf) },
  symbol: { domain: harnesses, range: harnesses.map(shapeOf) },
});
const scoreAxis = (label) => ({
  label,
  domain: [0, 1],
  ticks: 5,
  tickFormat: (value) => Math.round(100 * value),
  grid: true,
  tickSize: 0,
});
const whisker = {
  y1: (cell) => cell.ci[0],
  y2: (cell) => cell.ci[1],
  stroke: "harness",
  strokeOpacity: 0.45,
  strokeWidth: 2,
};
const point = { y: "score", fill: "harness", symbol: "harness", r: 6, stroke: "var(--card)", strokeWidth: 1 };
const describe = (cell) => `${cellName(cell)}\nscore ${outOf100(cell.score)} (${range(cell.ci)})`;

function varianceFigure() {
  const shares = Object.entries(summary.variance).map(([source, share]) => ({ source: capital(source), ...share }));
  const basis = summary.variance_basis;
  const caption = `Over ${basis.harnesses.length} harnesses, ${basis.models.length} models and the ${counted(basis.tasks, "task")} that all scored, with 95% intervals. The residual is how harnesses and models suit particular tasks, and chance.`;
  return figure("Where the variance comes from", caption, () => ({
    marginLeft: 80,
    marginRight: 96,
    x: {
      label: "Share of variance (%)",
      domain: [0, 1],
      ticks: 5,
      tickFormat: (value) => Math.round(100 * value),
      grid: true,
      tickSize: 0,
    },
    y: { label: null, domain: shares.map((each) => each.source), tickSize: 0, padding: 0.45 },
    marks: [
      Plot.barX(shares, { x: "share", y: "source", fill: "var(--accent)", fillOpacity: 0.55, rx: 2 }),
      Plot.ruleY(shares, {
        x1: (each) => each.ci[0],
        x2: (each) => each.ci[1],
        y: "source",
        strokeWidth: 1.5,
        marker: "tick",
      }),
      Plot.text(shares, {
        y: "source",
        frameAnchor: "right",
        textAnchor: "start",
        dx: 12,
        text: (each) => `${percent(each.share)} (${range(each.ci)})`,
      }),
    ],
  }));
}

function interactionFigure() {
  const scored = cells.filter(hasScore);
  const step = Math.min(0.07, 0.5 / harnesses.length);
  const x = (cell) =>
    models.indexOf(cell.model) + step * (harnesses.indexOf(cell.harness) - (harnesses.length - 1) / 2);
  return figure(
    "Score by model",
    `Scores with ${cellIntervals}. Lines cross where the order of harnesses changes with the model.`,
    (width) => ({
      ...series(),
      x: {
        label: null,
        domain: [-0.5, models.length - 0.5],
        ticks: d3.range(models.length),
        tickSize: 0,
        tickFormat: (n) => shortened(shortModel(models[n]), Math.floor(width / models.length / 8)),
      },
      y: scoreAxis("Score"),
      marks: [
        Plot.ruleX(scored, { x, ...whisker }),
        Plot.line(scored, { x, y: "score", stroke: "harness" }),
        Plot.dot(scored, { x, ...point, title: describe, tip: true }),
      ],
    }),
  );
}

function varianceSection() {
  if (models.length < 2) return null;
  const { harness, model } = summary.variance ?? {};
  return section(
    "variance",
    "Harness or model?",
    harness &&
      `The harness accounts for ${percent(harness.share)} of the variance in scores, and the model for ${percent(model.share)}. Both are of the ones tested, not of harnesses and models at large.`,
    summary.spread && h("p", summary.spread.text),
    legend(),
    h("div.figures", harness && varianceFigure(), interactionFigure()),
    noteList(summary.order_changes.map((change) => change.text)),
  );
}

const MEASURES = {
  tokens: ["Tokens", tokens],
  cost_usd: ["Dollars", dollars],
  seconds: ["Seconds", (value) => d3.format(",.3~r")(value)],
};
const spendAxis = (label, values, format) => {
  const [least, most] = d3.extent(values);
  const scale =
    least > 0 && most > 30 * least
      ? { type: "log", domain: [least / 1.3, most * 1.3] }
      : { domain: [0, 1.12 * most || 1] };
  return {
    label,
    ...scale,
    ticks: 5,
    tickSize: 0,
    tickFormat: scale.type ? "~g" : (value) => (value ? format(value) : "0"),
  };
};

function frontierFigure(measures) {
  const options = (measure) => {
    const [name, format] = MEASURES[measure];
    const x = (cell) => cell.spend[measure];
    const points = cells.filter((cell) => hasScore(cell) && x(cell) !== null);
    const frontier = d3.sort(
      points.filter((cell) => cell.frontier.includes(measure)),
      x,
    );
    return {
      ...series(),
      x: spendAxis(`${name} for a trial`, points.map(x), format),
      y: scoreAxis("Score"),
      marks: [
        Plot.line(frontier, { x, y: "score", stroke: "var(--muted)", strokeDasharray: "3 4", strokeWidth: 1.2 }),
        Plot.ruleX(points, { x, ...whisker }),
        Plot.dot(frontier, { x, y: "score", r: 11, stroke: "var(--muted)", strokeWidth: 1 }),
        Plot.dot(points, {
          x,
          ...point,
          title: (cell) => `${describe(cell)}\n${name.toLowerCase()} ${format(x(cell))}`,
          tip: true,
        }),
        models.length > 1 &&
          Plot.text(points, {
            x,
            y: "score",
            text: (cell) => String(models.indexOf(cell.model) + 1),
            dx: 15,
            dy: 9,
            fill: "var(--muted)",
          }),
      ].filter(Boolean),
    };
  };
  const numbers =
    models.length > 1 ? ` Models: ${models.map((model, n) => `${n + 1} is ${shortModel(model)}`).join(", ")}.` : "";
  const caption = () =>
    `Scores with ${cellIntervals}. Ringed points are the Pareto frontier: nothing else scores as much for less.${numbers}`;
  const choices = measures.map((each) => [each, MEASURES[each][0]]);
  return figureOf("Measure", choices, "Score against cost", caption, options);
}

function budgetFigure(curves) {
  const choices = unique(curves.map((cell) => cell.model));
  const options = (model) => {
    const shown = curves.filter((cell) => cell.model === model);
    const x = spendAxis(
      "Tokens for a trial",
      shown.flatMap((cell) => cell.solved_within.map(([spent]) => spent)),
      tokens,
    );
    const steps = (pairs) =>
      shown.flatMap((cell) =>
        pairs(cell.solved_within).map(([spent, share]) => ({ harness: cell.harness, spent, share })),
      );
    const title = (step) => `${step.harness}\n${percent(step.share)} solved within ${whole(step.spent)} tokens`;
    return {
      ...series(),
      x,
      y: scoreAxis("Tasks solved (%)"),
      marks: [
        Plot.line(
          steps((curve) => [[x.domain[0], 0], ...curve, [x.domain[1], curve.at(-1)[1]]]),
          { x: "spent", y: "share", stroke: "harness", strokeWidth: 2, curve: "step-after" },
        ),
        Plot.dot(
          steps((curve) => curve.slice(-1)),
          { ...point, x: "spent", y: "share" },
        ),
        Plot.tip(
          steps((curve) => curve),
          Plot.pointer({ x: "spent", y: "share", title }),
        ),
      ],
    };
  };
  const caption = (model) =>
    `The share of tasks solved within a number of tokens on ${shortModel(model)}; the mark is the costliest trial. A harness that only spends more is no higher at the same tokens.`;
  return figureOf("Model", modelChoices(choices), "Score against budget", caption, options);
}

function costSection() {
  const scored = cells.filter(hasScore);
  const measures = Object.keys(MEASURES).filter((measure) => scored.some((cell) => cell.spend[measure]));
  const curves = scored.filter((cell) => cell.solved_within.at(-1)?.[0]);
  if (!measures.length) return null;
  const totals = [
    ["The agents", "total_cost_usd"],
    ["judging", "judge_cost_usd"],
    ["reviews", "review_cost_usd"],
    ["the simulated user", "user_cost_usd"],
    ["the simulated user", "user_cost_usd"],
  ]
    .filter(([, key]) => cells.every((cell) => cell.total_cost_usd !== null) && cells.some((cell) => cell[key]))
    .map(([name, key]) => `${name} cost ${dollars(d3.sum(cells, (cell) => cell[key]))}`);
  const lead = totals.length ? `${capital(totals.join(", "))} in all.` : null;
  return section(
    "cost",
    "What it cost",
    lead,
    legend(),
    h("div.figures", frontierFigure(measures), curves.length > 0 && budgetFigure(curves)),
    costVerdictsPart(),
  );
}
