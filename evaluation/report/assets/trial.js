// One trial: its answer, checkpoints and deliverables, and the patterns that it shows.

function checkpoint(node, hidden) {
  const passed = node.score > run.scoring.threshold;
  const score = node.score === null ? MISSING : `${passed ? "✓" : "✗"} ${decimal(node.score)}`;
  const remarks = [node.weight !== 1 && `weight ${node.weight}`, hidden.includes(node.id) && "hidden from reviews"]
    .filter(Boolean)
    .join(", ");
  const children = node.sub_tasks?.map((child) => checkpoint(child, hidden));
  return h(
    "li",
    h(
      "div.checkpoint",
      h("span.outcome", { style: `--level:${(node.score ?? 0) / 10}` }, score),
      h(
        "div",
        h("p", node.requirements || node.id, remarks && h("span.muted", ` (${remarks})`)),
        node.reason && h("p.muted", node.reason),
      ),
    ),
    children?.length > 0 && h("ul", children),
  );
}

/** The text of each leaf, by its id. */
function requirementsIn(checkpoints) {
  const nodes = checkpoints ? d3.hierarchy(checkpoints, (node) => node.sub_tasks).leaves() : [];
  return new Map(nodes.map(({ data }) => [data.id, data.requirements]));
}

/** What a trial that did not solve its task shows, the highest ranked first. */
function patternsView(trial, trace, onStep) {
  const names = { input_unread: trace?.unread, reference_skipped: trace?.record.grade?.skipped };
  const item = ({ name, did, step }) =>
    h(
      "li",
      capital(did),
      names[name]?.length > 0 && ` (${names[name].join(", ")})`,
      step > 0 && [", at ", h("button.link", { onclick: () => onStep(`${step}`) }, stepName(`${step}`))],
    );
  return trial.solved === false && trial.patterns.length > 0 && h("ul.patterns", trial.patterns.map(item));
}

/** What `why --fork` found: its sentence, a link to the step, and the chance of success from each step. */
function decisiveView({ step, finding, chart }, onStep) {
  const link = step && h("button.link", { onclick: () => onStep(`${step}`) }, `Go to ${stepName(`${step}`)}`);
  return h("div.search", h("p.parts", finding, " ", link), figure(chart));
}

/** Each round's score, the leaves that it fixed and broke, and the work as it left it. */
function roundsView({ record, rounds, hidden, checkpoints, events, inFolder }) {
  const requirements = requirementsIn(checkpoints);
  const passes = (round, leaf) => round.leaves[leaf] > run.scoring.threshold;
  const item = (round, n) => {
    const before = record.rounds[n - 1] ?? round;
    const changed = Object.keys(round.leaves).filter((leaf) => passes(round, leaf) !== passes(before, leaf));
    const fixed = changed.filter((leaf) => passes(round, leaf)).length;
    const change = (leaf) =>
      h(
        "p",
        h("b", passes(round, leaf) ? "✓ Fixed: " : "✗ Broken: "),
        requirements.get(leaf) || leaf,
        hidden.includes(leaf) && h("span.muted", " (hidden from reviews)"),
      );
    const answer = events.find((event) => event.type === "round" && event.number === n + 1)?.answer;
    const work = ({ files, workspace }) => [
      answer?.trim() ? verbatim(answer, "prose") : h("p.muted", "No answer."),
      files.length ? files.map((file, at) => fileView(file, workspace, inFolder, at < 2)) : h("p.muted", "No files."),
    ];
    const facts = [
      fixed && `${fixed} fixed`,
      changed.length > fixed && `${changed.length - fixed} broken`,
      !record.unmetered_calls && round.tokens && `at ${tokens(round.tokens)} tokens`,
    ];
    return disclosure(
      [h("b", `Round ${n + 1}: ${Math.round(100 * round.score)} `), h("span.muted", facts.filter(Boolean).join(" · "))],
      () => [changed.map(change), rounds[n] ? work(rounds[n]) : h("p.muted", "Its answer and files are those below.")],
    );
  };
  return [h("h4", "Rounds"), h("div.rounds", record.rounds.map(item))];
}

/** What the user and the agent said, with the tool calls between the turns folded away. */
function conversationView(events) {
  const call = (event) =>
    disclosure([event.name, " ", event.error && h("span.flag.failed", `✗ ${event.error}`)], () => [
      argumentList(event.arguments),
      verbatim(event.text, event.error ? "error" : ""),
    ]);
  const entry = (event) => (event.type === "turn" ? messages(event) : event.type === "tool" && call(event));
  return [h("h4", "Conversation"), h("div.conversation", events.map(entry))];
}

function trialView(trace) {
  const { record, files, workspace, checkpoints, hidden, inFolder } = trace;
  const measured = record.model_calls > 0 || own(run.harnesses, record.harness)?.controlled;
  const facts = measured && [
    counted(record.model_calls, "model call"),
    record.replayed_calls > 0 && `${whole(record.replayed_calls)} replayed`,
    counted(record.tool_calls, "tool call"),
    !record.unmetered_calls && `${tokens(record.input_tokens + record.output_tokens)} tokens`,
    record.cost_usd > 0 && dollars(record.cost_usd),
    duration(record.seconds),
    record.conduct.reviews > 0 && counted(record.conduct.reviews, "review"),
  ];
  const unlisted = record.deliverables.length - files.length;
  return [
    facts && h("p.muted", facts.filter(Boolean).join(" · ")),
    record.error && verbatim(record.error, "error"),
    record.rounds.length > 1 && roundsView(trace),
    trace.events.some((event) => event.type === "turn")
      ? conversationView(trace.events)
      : [h("h4", "Answer"), record.answer.trim() ? verbatim(record.answer, "prose.answer") : h("p.muted", "None.")],
    record.grade?.reason && h("p.muted", `Graded by the ${record.grade.rule} rule: ${record.grade.reason}.`),
    files.length > 0 && [h("h4", "Deliverables"), files.map((file, n) => fileView(file, workspace, inFolder, n < 2))],
    unlisted > 0 && h("p.muted", `And ${counted(unlisted, "more file")} in ${workspace}.`),
    checkpoints && [
      h("h4", "Checkpoints, out of 10"),
      h("ul.tree", checkpoint({ ...checkpoints, requirements: "The whole task" }, hidden)),
    ],
    record.grade?.cut?.length > 0 && h("p.muted", `Not shown to the judge: ${record.grade.cut.join("; ")}`),
  ];
}
