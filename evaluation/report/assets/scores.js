// Tables with a row for each cell: scores, GTA's metrics, scenarios and failures.

const ifScored = (show) => (cell) => (hasScore(cell) ? show(cell) : MISSING);
const scoreBar = (mean, cell) => intervalBar(mean.score, mean.ci, { colour: colourOf(cell.harness) });

function scoresSection() {
  const ks = unique(cells.flatMap((cell) => cell.passes.map((passes) => passes.k)));
  const k = d3.max(ks);
  const passes = (name) => ifScored((cell) => outOf100(cell.passes.find((each) => each.k === k)?.[name]));
  const known = (heading, value, format) =>
    cells.some((cell) => value(cell) != null) && [heading, (cell) => format(value(cell))];
  const isRanked = harnesses.length > 2 && cells.some((cell) => cell.rank_group);
  const columns = [
    HARNESS_COLUMN,
    ["Score", ifScored((cell) => outOf100(cell.score)), "strong"],
    [ruler("0", "50", "100"), (cell) => hasScore(cell) && scoreBar(cell, cell), "plot"],
    [stopsEarly ? "Interval, 95% or wider" : "95% interval", ifScored((cell) => range(cell.ci))],
    isRanked && ["Rank group", (cell) => whole(cell.rank_group)],
    ["Tasks", (cell) => whole(cell.tasks)],
    cells.some((cell) => cell.spared) && ["Spared trials", (cell) => whole(cell.spared)],
    cells.some((cell) => cell.unscored) && ["Unscored trials", (cell) => whole(cell.unscored)],
    k && [`pass@${k}`, passes("pass_at_k")],
    k && [`pass^${k}`, passes("pass_all_k")],
    known("Model calls", (cell) => cell.spend.model_calls, decimal),
    known("Tool calls", (cell) => cell.spend.tool_calls, decimal),
    known("Tokens", (cell) => cell.spend.tokens, tokens),
    ["Cost", (cell) => dollars(cell.spend.cost_usd)],
    known("Time", (cell) => cell.spend.seconds, duration),
  ];
  const repeats = k ? ` pass@${k} is solving a task in any of ${k} attempts, and pass^${k} in all of them.` : "";
  const ranks = isRanked ? " Rank group 1 is the best on its model, and no verdict lies between two of one group." : "";
  const lead = `The mean over tasks, out of 100. Calls, tokens, cost and time are means of a trial.${ranks}${repeats}`;
  return section("scores", "Scores", lead, table("Scores", columns.filter(Boolean), cells));
}

function metricsSection() {
  const names = unique(cells.flatMap((cell) => Object.keys(cell.metrics)));
  if (!names.length) return null;
  const column = (name) => {
    const most = d3.max(cells, (cell) => cell.metric_tasks[name]);
    const show = (cell) => {
      const [value, over] = [cell.metrics[name], cell.metric_tasks[name]];
      if (value === undefined || mostlyUnscored(cell)) return MISSING;
      return [
        name === "Score/Cost" ? d3.format(".3~r")(value) : value.toFixed(2),
        over < most && h("small", counted(over, "task")),
      ];
    };
    return [[h("abbr", { title: own(data.glossary, name) }, name), h("small", counted(most, "task"))], show, "left"];
  };
  const lead =
    "By the paper's names and scales. They compare with published figures only when they are over the whole benchmark.";
  const explained = names.filter((name) => own(data.glossary, name));
  return section(
    "metrics",
    "GTA metrics",
    lead,
    table("GTA metrics", [HARNESS_COLUMN, ...names.map(column)], cells),
    h(
      "p.footnote",
      explained.map((name) => [h("b", `${name}: `), `${data.glossary[name]}. `]),
    ),
  );
}

function scenariosSection() {
  const names = unique(cells.flatMap((cell) => Object.keys(cell.scenarios))).sort();
  if (names.length < 2) return null;
  const column = (name) => [
    [
      name,
      h(
        "small",
        counted(
          d3.max(cells, (cell) => own(cell.scenarios, name)?.tasks),
          "task",
        ),
      ),
    ],
    ifScored((cell) => {
      const mean = own(cell.scenarios, name);
      return mean
        ? [h("b", outOf100(mean.score)), h("span.muted", ` ${range(mean.ci)}`), scoreBar(mean, cell)]
        : MISSING;
    }),
    "stacked",
  ];
  const lead = `Scores with ${cellIntervals}. No test is made within a scenario: a gap here is a hint, not a verdict.`;
  return section(
    "scenarios",
    "By scenario",
    lead,
    table("Scores by scenario", [HARNESS_COLUMN, ...names.map(column)], cells),
  );
}

const FAILURES = {
  "never started": "it failed before its first call",
  "context overflow": "its conversation outgrew the model's window",
  "reply cut": "the output limit cut its last reply",
  refused: "the provider refused or filtered it",
  "forced to answer": "it answered on its budget's last turn",
  "harness error": "the harness raised or crashed",
  "budget reached": "a budget or its own turn limit stopped it",
  "no deliverable": "it left no answer, or no file where one is needed",
  "repeated calls": "it made the same call again",
  "invalid arguments": "it called an unknown tool, or with arguments that do not fit",
  "tool errors": "a tool call failed",
  "wrong answer": "nothing went wrong but the result",
  unscored: "a provider, backend or judge failed; not held against the harness",
};

function endingsPart() {
  const causes = unique(cells.flatMap((cell) => Object.keys(cell.causes)));
  const columns = causes.map((cause) => [capital(ending(cause)), (cell) => whole(cell.causes[cause] ?? 0)]);
  const content = table("How trials ended", [HARNESS_COLUMN, ...columns], cells);
  return causes.length > 1 && subsection("How trials ended", "All trials, solved or not.", content);
}

function failuresSection() {
  const causes = Object.keys(FAILURES).filter((cause) => cells.some((cell) => cell.failures[cause]));
  if (!causes.length) return null;
  const most = d3.max(cells, (cell) => d3.max(Object.values(cell.failures)));
  const count = (cause) => (cell) => {
    const trials = cell.failures[cause] ?? 0;
    const bar = h("i", { style: `width:${(100 * trials) / most}%;background:${colourOf(cell.harness)}` });
    return h("span.count", h(trials ? "b" : "span.muted", whole(trials)), h("span", bar));
  };
  const columns = [
    HARNESS_COLUMN,
    ["Not solved", (cell) => whole(d3.sum(Object.values(cell.failures))), "strong"],
    ...causes.map((cause) => [capital(cause), count(cause), "stacked"]),
  ];
  return section(
    "failures",
    "Why trials failed",
    "A trial that did not solve its task counts once, under the first sign that its record shows.",
    table("Why trials failed", columns, cells),
    h(
      "p.footnote",
      causes.map((cause) => [h("b", `${capital(cause)}: `), `${FAILURES[cause]}. `]),
    ),
    endingsPart(),
  );
}
