// Harnesses that work in rounds: what they gained, on which leaves, and how much of it a second attempt explains.

/** Columns of gains, as [heading, row => gain], drawn on one scale. A column that no row has is left out. */
function gainColumns(columns, rows) {
  const ends = rows.flatMap((row) => columns.flatMap(([, gainOf]) => gainOf(row)?.ci ?? []));
  const to = Math.max(0.1, ...ends.map(Math.abs));
  const show = (gain, harness) =>
    gain && [
      h("b", signed(gain.diff)),
      h("span.muted", ` (${gain.ci.map(signed).join(" to ")})`),
      intervalBar(gain.diff, gain.ci, {
        from: -to,
        to,
        colour: colourOf(harness),
        hollow: gain.ci[0] <= 0 && gain.ci[1] >= 0,
      }),
    ];
  return columns
    .filter(([, gainOf]) => rows.some(gainOf))
    .map(([heading, gainOf]) => [heading, (row) => show(gainOf(row), row.harness), "gain"]);
}

function gainsTable(arms) {
  const outOf = (part, all) => [h("b", whole(part)), h("span.muted", ` of ${whole(all)}`)];
  const gains = [
    ["Gain", (arm) => arm.gain],
    ["From a second attempt", (arm) => arm.gain && arm.second_attempt],
    ["Added by feedback", (arm) => arm.gain && arm.added],
  ];
  const columns = [
    HARNESS_COLUMN,
    ["First round", (arm) => outOf100(arm.rounds[0].score)],
    ["Last round", (arm) => outOf100(arm.rounds.at(-1).score), "strong"],
    ...gainColumns(gains, arms),
    ["Leaves fixed", ({ leaves }) => outOf(leaves.fixed, leaves.failing)],
    ["Leaves broken", ({ leaves }) => outOf(leaves.broken, leaves.passing)],
  ];
  return table("Gains", columns, arms);
}

function splitTable(share, arms) {
  const rows = arms.flatMap((arm) =>
    arm.splits.filter((split) => split.reveal === share).map((split) => ({ ...arm, ...split })),
  );
  const reviewedOn = ({ reviews }) => {
    if (!reviews) return "nothing";
    if (reviews.reveal === share) return h("b", "revealed leaves");
    return reviews.reveal < 1 ? `${percent(reviews.reveal)} of the leaves` : "all leaves";
  };
  const gains = [
    ["Gain on revealed", (row) => row.revealed],
    ["Gain on hidden", (row) => row.hidden],
    ["Added by feedback, revealed", (row) => row.revealed_added],
    ["Added by feedback, hidden", (row) => row.hidden_added],
  ];
  const over = counted(
    d3.max(rows, (row) => row.hidden.tasks),
    "task",
  );
  return [
    h("h3", `Revealed and hidden leaves, at reveal=${share}`),
    h(
      "p.lead",
      `The same two sets of leaves for every harness, whatever it was told, over ${over}. Where only revealed leaves were reviewed, what feedback adds on hidden ones is real improvement, and the excess on revealed ones may be teaching to the test.`,
    ),
    table(
      `Gains at reveal=${share}`,
      [HARNESS_COLUMN, ["Reviewed on", reviewedOn, "left"], ...gainColumns(gains, rows)],
      rows,
    ),
  ];
}

function roundCostTable(arms) {
  const ofReviews = (show) => (arm) => arm.reviews && show(arm.reviews);
  const priced = arms.some((arm) => arm.rounds[0].cost_usd || arm.reviews?.cost_usd);
  const reviewed = arms.some((arm) => arm.reviews);
  const columns = [
    HARNESS_COLUMN,
    ["Rounds", ({ rounds }) => decimal(d3.sum(rounds, (round) => round.trials) / rounds[0].trials)],
    ["Trials cut short", (arm) => whole(arm.cut_short)],
    ["Agent's tokens, first round", (arm) => tokens(arm.rounds[0].tokens)],
    ["Agent's tokens, in all", (arm) => tokens(arm.rounds.at(-1).tokens)],
    priced && ["Agent's cost", (arm) => dollars(arm.rounds.at(-1).cost_usd)],
    reviewed && ["Reviews", ofReviews((reviews) => decimal(reviews.count))],
    reviewed && ["Reviewer's tokens", ofReviews((reviews) => tokens(reviews.tokens))],
    reviewed && priced && ["Reviewer's cost", ofReviews((reviews) => dollars(reviews.cost_usd))],
  ];
  return [
    h("h3", "What the rounds took"),
    h("p.lead", "Means of a trial. Trials cut short are those that a budget or an error ended, in all."),
    table("What the rounds took", columns.filter(Boolean), arms),
  ];
}

function roundFigures(arms) {
  const points = arms.flatMap(({ harness, rounds }, n) => {
    const aside = Math.min(0.05, 0.3 / arms.length) * (n - (arms.length - 1) / 2);
    return rounds
      .map((round, before) => ({ ...round, harness, number: before + 1, place: before + 1 + aside }))
      .filter((round) => round.trials);
  });
  const title = (round) =>
    `${round.harness}, round ${round.number}\nscore ${outOf100(round.score)} (${range(round.ci)})\n` +
    `${tokens(round.tokens)} tokens so far\nrun by ${counted(round.trials, "trial")}`;
  const top = Math.min(1, Math.ceil(10 * d3.max(points, (round) => round.ci[1])) / 10);
  const lines = (shown, x, axis) => () => ({
    ...series(),
    x: axis,
    y: { ...scoreAxis("Score"), domain: [0, top] },
    marks: [
      Plot.ruleX(shown, { x, ...whisker, strokeOpacity: 0.25 }),
      Plot.line(shown, { x, y: "score", stroke: "harness", strokeWidth: 2 }),
      Plot.dot(shown, { x, ...point, r: 5, title, tip: true }),
    ],
  });
  const last = arms[0].rounds.length;
  const numbers = { label: "Round", domain: [0.7, last + 0.3], ticks: d3.ticks(1, last, Math.min(last - 1, 8)) };
  const metered = points.filter((round) => round.tokens);
  const spent = metered.map((round) => round.tokens);
  return h(
    "div.figures",
    figure(
      "Score by round",
      `On ${shortModel(arms[0].model)}, with ${cellIntervals}. A trial that has stopped keeps its last score, and a line ends when all have.`,
      lines(points, "place", { ...numbers, tickSize: 0, tickFormat: "d" }),
    ),
    metered.length > 0 &&
      figure(
        "Score by tokens",
        `Each round on ${shortModel(arms[0].model)}, at the agent's tokens so far. Reviews against the rubric are not in them.`,
        lines(metered, "tokens", spendAxis("Tokens for a trial", spent, tokens)),
      ),
  );
}

/** Links to the trials that changed most between their first round and their last. */
function roundTrialsTable(arms) {
  const links = (chosen) => (arm) => {
    const found = trialsByNumber.filter(
      ({ cell, gain }) => cell.harness === arm.harness && cell.model === arm.model && gain !== null && chosen(gain),
    );
    const byTask = d3.rollups(
      d3.sort(found, (trial) => -Math.abs(trial.gain)),
      ([first]) => first,
      (trial) => trial.task,
    );
    const link = ([task, trial]) => [
      trialLink(task, trial.cell, trial, shortened(task.id, 24)),
      trial.gain ? ` ${signed(trial.gain)}` : "",
    ];
    const more = byTask.length > 3 && `, and ${counted(byTask.length - 3, "more task")}`;
    return found.length
      ? [byTask.slice(0, 3).map((each, n) => [n > 0 && ", ", link(each)]), more]
      : h("span.muted", "none");
  };
  const columns = [
    HARNESS_COLUMN,
    ["Gained most", links((gain) => gain > 0), "words"],
    ["Lost most", links((gain) => gain < 0), "words"],
    ["Unchanged", links((gain) => gain === 0), "words"],
  ];
  const lead = "Trials that had a second round, by task. Each opens with the work of every round.";
  return subsection("Trials to look at", lead, table("Trials to look at", columns, arms));
}

function roundsOfModel(arms) {
  const findings = arms.filter((arm) => arm.text).map((arm) => h("li", mark(arm.harness), h("span", arm.text)));
  const shares = d3.sort(unique(arms.flatMap((arm) => arm.splits.map((split) => split.reveal))));
  if (!findings.length) return [h("p.card.empty", "No trial went on to a second round."), roundCostTable(arms)];
  return [
    h("ul.card.gains", findings),
    gainsTable(arms),
    h(
      "p.footnote",
      "A filled dot's interval leaves out zero. What feedback adds to the score is a verdict, and has its interval; no other interval here allows for the number of comparisons. Leaves are counted over all trials, out of those that failed, or passed, in the first round.",
    ),
    h(
      "p.legend",
      arms.map((arm) => harnessLabel(arm.harness)),
    ),
    roundFigures(arms),
    shares.map((share) => splitTable(share, arms)),
    roundTrialsTable(arms),
    roundCostTable(arms),
  ];
}

function roundsSection() {
  const byModel = d3.group(summary.rounds, (arm) => arm.model);
  if (!byModel.size) return null;
  const [first] = byModel.keys();
  const holder = h("div.stack");
  const show = (model) => holder.replaceChildren(...roundsOfModel(byModel.get(model)).flat(Infinity));
  show(first);
  return section(
    "rounds",
    "Round by round",
    "Points gained from the first round to the last, on the same tasks, with 95% intervals.",
    chooser("Model", modelChoices([...byModel.keys()]), first, show),
    holder,
  );
}
